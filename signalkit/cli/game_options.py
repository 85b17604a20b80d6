"""Options shared by the commands that rank entries."""

import enum
from pathlib import Path
from typing import Annotated

import typer


class RankBy(enum.StrEnum):
    SCORE = "score"
    PLATFORM = "platform"
    TRIP_DELAY = "trip-delay"


Suite = Annotated[
    str | None,
    typer.Option(metavar="NAME|FILE", help="A suite of scenarios from conf/suites.  [default: platform-like]"),
]
Scenarios = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME|FILE", help="A scenario or a .sumocfg instead of a suite. Repeat it to play several."),
]
Signal = Annotated[str | None, typer.Option(metavar="ID", help="The signal to control, if a .sumocfg has several.")]
Games = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Games for each scenario.  [default: enough for 24 in all]")
]
Seed = Annotated[int, typer.Option(metavar="S", help="The first game's seed; the others count up from it.")]
Ranking = Annotated[RankBy, typer.Option(help="What decides the order.")]
Json = Annotated[Path | None, typer.Option(dir_okay=False, help="Write the results as JSON.")]
Csv = Annotated[Path | None, typer.Option(dir_okay=False, help="Write every game's result as CSV.")]
Cores = Annotated[int | None, typer.Option(min=1, metavar="N", help="Games played at once.  [default: every core]")]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Play on the Dask scheduler at this address.")]
Debug = Annotated[bool, typer.Option("--debug", help="Run in one process, so that print() and breakpoint() work.")]
