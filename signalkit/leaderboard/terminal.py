from signalkit.console import progress_bar, say, table, wrapped

__all__ = ["progress_bar", "say", "table", "wrapped"]
