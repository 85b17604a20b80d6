"""The default recipe and the contest's junction, for code that is imported outside a run. This file is in no zip."""

from signalkit.training.source import default_settings

SETTINGS = default_settings()
