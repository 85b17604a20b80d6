"""A planner that knows a game's true physics, but sees only the vehicles in its frames."""

from signalkit.planner.planner import Advice, Planner

__all__ = ["Advice", "Planner"]
