"""A planner that knows a game's true physics, but sees only the vehicles in its frames."""

from signalkit.planner.planner import Advice, Planner, play_planned
from signalkit.planner.search import Effort

__all__ = ["Advice", "Effort", "Planner", "play_planned"]
