from typing import Annotated

import typer

from signalkit.cli.game_options import Signal


def explain(
    entry: Annotated[str, typer.Argument(metavar="ENTRY", show_default=False)],
    scenario: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="A scenario, by its name in a suite or as a file.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="S", help="The game's seed.")] = 1,
    step: Annotated[int, typer.Option(metavar="N", help="Show the last decision at or before this step.")] = 0,
    feature: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Print all the values of this feature. It can be repeated.")
    ] = None,
    suite: Annotated[str | None, typer.Option(metavar="NAME|FILE", help="The suite that has the scenario.")] = None,
    signal: Signal = None,
    slot: Annotated[str | None, typer.Option(metavar="NAME", help="The slot of a package that plays.")] = None,
    every_step: Annotated[bool, typer.Option("--every-step", help="Ask for an action between gates too.")] = False,
) -> None:
    """Show what an entry saw at one decision, and why it chose its action.

    An ENTRY is anything that `evaluate` can rank. The report's replay gives this command for each decision.
    """
    from signalkit.leaderboard.explaining import show_moment
    from signalkit.leaderboard.moments import moment

    found = moment(
        entry, scenario=scenario, seed=seed, step=step, suite=suite, signal=signal, slot=slot, every_step=every_step
    )
    show_moment(found, feature or ())
