"""A local platform for the Kaiwu traffic-signal contest."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from signalkit.leaderboard.moments import moment

__all__ = ["moment"]


def __getattr__(name: str) -> Any:
    """`moment` needs SUMO and numpy, so it is imported only when it is used."""
    if name != "moment":
        raise AttributeError(f"module 'signalkit' has no attribute '{name}'")
    from signalkit.leaderboard.moments import moment

    return moment
