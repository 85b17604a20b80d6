from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from signalkit.cli.game_options import Cluster, Json, Scenarios, Signal, Suite
from signalkit.errors import UserError

VARIANT = (
    'Changes to the recipe (features+=speed, or several in quotes: "learner.rate=0.001 features-=slack"), '
    "a recipe, a run's folder, or . for today's code."
)


def experiment(
    variants: Annotated[list[str], Argument(metavar="VARIANT...", help=VARIANT)],
    base: Annotated[
        str | None, Option(metavar="RECIPE|RUN", help="What to compare with.  [default: today's code and recipe]")
    ] = None,
    from_: Annotated[
        str | None, Option("--from", metavar="RUN", help="Start every training from its weights and recipe.")
    ] = None,
    set_: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change the base and every variant.")
    ] = None,
    objective: Annotated[
        Literal["platform", "score", "scores", "trip-delay"] | None,
        Option(help="What to train for and to measure.  [default: the base's]"),
    ] = None,
    minutes: Annotated[float | None, Option(metavar="M", help="About how long the whole experiment may take.")] = None,
    seeds: Annotated[int | None, Option(min=2, metavar="N", help="Trainings of each side.  [default: 10]")] = None,
    games: Annotated[int | None, Option(min=1, metavar="N", help="Games in one training.  [default: 36]")] = None,
    seed: Annotated[int, Option(min=0, metavar="S", help="The first seed; the others count up from it.")] = 0,
    suite: Suite = None,
    scenario: Scenarios = None,
    signal: Signal = None,
    out: Annotated[
        Path | None, Option(help="The folder for the page, tables and curves.  [default: in runs/experiments]")
    ] = None,
    json: Json = None,
    language: Annotated[Literal["en", "zh"], Option(help="The language of the page and the tables.")] = "en",
    cores: Annotated[int | None, Option(min=1, metavar="N", help="Trainings at once.  [default: every core]")] = None,
    cluster: Cluster = None,
) -> None:
    """Did my idea help? Train the base and each variant from several seeds, and compare them on the same games."""
    if minutes is not None and not 0 < minutes < float("inf"):
        raise UserError(f"--minutes {minutes:g}: give a number above 0")
    if minutes and seeds and games:
        raise UserError("give at most two of --minutes, --seeds and --games, because any two decide the third")

    from signalkit.experiment import session
    from signalkit.experiment.request import Request

    changes = (*(set_ or []), *[f"objective={objective}"] * bool(objective))
    request = Request(variants, base, changes, from_, suite, scenario, signal, seeds, games, seed)
    session.experiment(
        request, minutes=minutes, out=out, json_path=json, language=language, cores=cores, cluster=cluster
    )
