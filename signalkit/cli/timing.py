from pathlib import Path
from typing import Annotated, Literal

import typer

from signalkit.console import warn
from signalkit.errors import UserError


def timing(
    flows: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="A B", help="Print a plan for the two phases' critical flows, in pcu/h."),
    ] = None,
    counts: Annotated[
        Path | None,
        typer.Option(
            exists=True, dir_okay=False, help="Turn a day's counts (CSV) into a schedule and a SUMO programme."
        ),
    ] = None,
    cycle: Annotated[Literal["fixed", "variable"], typer.Option(help="The kind of cycle.")] = "variable",
    reward: Annotated[Literal["plain", "graded"], typer.Option(help="The reward that ranks plans.")] = "graded",
    near_cycle: Annotated[
        int | None,
        typer.Option(
            min=1, max=1000, metavar="SECONDS", help="The previous plan's cycle, or a neighbouring junction's."
        ),
    ] = None,
    phase: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN,...", help="A phase's columns in the counts; give it twice.")
    ] = None,
    net: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="Your SUMO network.  [default: the kit's two-phase junction]"),
    ] = None,
    signal: Annotated[str | None, typer.Option(metavar="ID", help="Its traffic light, if it has several.")] = None,
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting of conf/timing.yaml.")
    ] = None,
    json: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write the plan, schedule or tables as JSON.")
    ] = None,
    out: Annotated[Path, typer.Option(file_okay=False, help="Where files go.")] = Path("dist", "timing"),
) -> None:
    """Fixed-time plans for a two-phase junction.

    With neither --flows nor --counts, learns the four tables, and writes their libraries of plans and their pictures.
    """
    from signalkit.files import parse_assignments
    from signalkit.timing import commands
    from signalkit.timing.settings import Variant, load_settings

    if flows and counts:
        raise UserError("give --flows or --counts, not both")
    if not counts and (phase or net or signal):
        raise UserError("--phase, --net and --signal go with --counts FILE")
    settings, variant = load_settings(parse_assignments(changes or [])), Variant(cycle, reward)
    if flows:
        commands.plan_flows(settings, variant, flows, near_cycle, out, json)
    elif not counts:
        commands.learn_tables(settings, out, json)
    elif warnings := commands.plan_day(settings, variant, counts, phase or [], near_cycle, net, signal, out, json):
        for warning in warnings:
            warn(warning)
        raise typer.Exit(1)
