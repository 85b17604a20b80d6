import enum
from pathlib import Path
from typing import Annotated

import typer

from signalkit.cli.game_options import Cluster, Cores, Scenarios, Signal


class Objective(enum.StrEnum):
    SCORES = "scores"
    SCORE = "score"
    PLATFORM = "platform"
    TRIP_DELAY = "trip-delay"


def tune(
    space: Annotated[str, typer.Argument(help="A name in conf/spaces, or a YAML file like those.")],
    start: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE", help="Start from this recipe or baseline instead."),
    ] = None,
    suite: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="The scenarios to tune on.  [default: training]")
    ] = None,
    scenario: Scenarios = None,
    signal: Signal = None,
    objective: Annotated[
        Objective | None,
        typer.Option(
            help="What to improve. `scores` is the mean of both scores.  "
            "[default: the recipe's; platform for a baseline]"
        ),
    ] = None,
    trials: Annotated[
        int | None, typer.Option(metavar="N", help="The total number of trials, including finished ones.")
    ] = None,
    games: Annotated[int | None, typer.Option(metavar="N", help="Games of each scenario for a trial.")] = None,
    confirm_games: Annotated[
        int | None, typer.Option(metavar="N", help="Fresh games of each scenario for the winner.")
    ] = None,
    confirm_seeds: Annotated[
        int | None, typer.Option(metavar="N", help="New training seeds for a recipe's winner.")
    ] = None,
    training_games: Annotated[int | None, typer.Option(metavar="N", help="Games that a recipe trains for.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="S", help="Another seed plays other games.")] = None,
    out: Annotated[
        Path | None, typer.Option(dir_okay=False, help="The winner's file.  [default: in runs/tuning]")
    ] = None,
    at_once: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Trials run together.  [default: 1; for a recipe, the cores]")
    ] = None,
    cores: Cores = None,
    cluster: Cluster = None,
) -> None:
    """Search a recipe's or a baseline's settings. The same command resumes a search that was stopped."""
    from signalkit.tuning import session
    from signalkit.tuning.space import load_space

    sizes = {"trials": trials, "games": games, "confirm_games": confirm_games, "training_games": training_games}
    sizes["confirm_seeds"] = confirm_seeds
    path, loaded = load_space(space, start, objective=objective and objective.value, seed=seed, **sizes)
    session.tune(
        path,
        loaded,
        suite=suite,
        scenario_names=scenario,
        signal=signal,
        out=out,
        at_once=at_once,
        cores=cores,
        cluster=cluster,
    )
