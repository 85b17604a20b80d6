"""Watching a game live in sumo-gui, from a worker process."""

import contextlib
import os
import sys
from typing import TYPE_CHECKING

from signalkit.arena.game import Game
from signalkit.arena.scenario import Scenario
from signalkit.errors import UserError
from signalkit.leaderboard.outcome import Outcome, play_outcome

if TYPE_CHECKING:
    from signalkit.baselines import Baseline


def show_live(baseline: "Baseline | None", scenario: Scenario, seed: int, every_step: bool) -> Outcome:
    from traci import FatalTraCIError, TraCIException

    if sys.platform != "win32" and not os.getenv("DISPLAY"):  # traci would try for a minute
        raise UserError("--gui needs an X display, and DISPLAY is not set. For a replay, use --report FILE")

    def aim(game: Game) -> None:
        if game.steps == 1:
            (x, y), view, reach = game.stage.site.centre, "View #0", 60
            game.simulation.gui.setSchema(view, "real world")
            game.simulation.gui.setBoundary(view, x - reach, y - reach, x + reach, y + reach)

    with contextlib.suppress(FatalTraCIError, TraCIException):
        return play_outcome(baseline, scenario, seed, every_step, gui=True, watch=aim)
    raise UserError("sumo-gui was closed before the game ended, or could not open a window")
