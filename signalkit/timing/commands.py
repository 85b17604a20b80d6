"""The three jobs of `signalkit timing`, and what each prints."""

import dataclasses
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from signalkit.console import say
from signalkit.errors import UserError
from signalkit.outputs import (
    TIMING_JSON,
    TIMING_LIBRARY,
    TIMING_NETWORK,
    TIMING_PICTURE,
    TIMING_PROGRAMME,
    check_outputs,
    write_output,
)
from signalkit.timing.counts import read_counts
from signalkit.timing.learning import learn
from signalkit.timing.library import library_for, library_of, library_path
from signalkit.timing.plans import Plan, choose_plan
from signalkit.timing.schedule import make_schedule
from signalkit.timing.settings import VARIANTS, TimingSettings, Variant
from signalkit.timing.times import clock


def learn_tables(settings: TimingSettings, out: Path, json_file: Path | None) -> None:
    from signalkit.timing.pictures import draw_all, picture_paths

    check_outputs(
        *(("--out", library_path(out, variant), TIMING_LIBRARY) for variant in VARIANTS),
        *(("--out", path, TIMING_PICTURE) for path in picture_paths(out)),
        ("--json", json_file, TIMING_JSON),
    )
    say(f"{'variant':16} {'actions':>7} {'sweeps':>7} {'Q - exact':>10} {'largest other gap':>18} {'plans kept':>11}")
    tables = []
    for variant in VARIANTS:
        tables.append(table := learn(settings, variant))
        library = library_of(settings, table)
        library.save(out)
        say(
            f"{variant.name:16} {table.q.shape[1]:7} {len(table.history) - 1:7} {table.offset:+10.3f} "
            f"{table.error:18.4f} {sum(map(len, library.plans.values())):11}"
        )
    pictures = draw_all(settings, tables, out)
    _write_json(json_file, {each.variant.name: {"q": each.q.tolist(), "exact": each.exact.tolist()} for each in tables})
    say(f"Wrote the four libraries to {out}, with {', '.join(path.name for path in pictures)}")


def plan_flows(
    settings: TimingSettings,
    variant: Variant,
    flows: Sequence[float],
    near_cycle: int | None,
    out: Path,
    json_file: Path | None,
) -> None:
    given = f"--flows {flows[0]:g} {flows[1]:g}"
    if not all(0 <= flow < float("inf") for flow in flows):
        raise UserError(f"{given}: each flow must be a number of pcu per hour, 0 or more")
    check_outputs(("--json", json_file, TIMING_JSON))
    plan = choose_plan(library_for(settings, variant, out), flows, near_cycle)
    if plan.fault:
        raise UserError(f"{given}: {_explain_fault(settings, variant, plan)}")
    say(f"greens       {_pair(plan.greens, 'd')} s\ncycle        {plan.cycle} s")
    say(f"saturations  {_pair(plan.saturations, '.2f')}")
    if plan.shown_greens != plan.greens:
        say(
            f"With the yellows taken out, the greens are {_pair(plan.shown_greens, 'd')} s "
            f"and the saturations {_pair(plan.shown_saturations, '.2f')}."
        )
    if remark := _remark(settings, plan):
        say(f"Note: {remark}.")
    _write_json(json_file, dataclasses.asdict(plan))


def plan_day(
    settings: TimingSettings,
    variant: Variant,
    counts: Path,
    phases: Sequence[str],
    near_cycle: int | None,
    net: Path | None,
    signal_name: str | None,
    out: Path,
    json_file: Path | None,
) -> list[str]:
    """Returns a warning for each kind of fault in the schedule."""
    from signalkit.timing.programme import programme_xml, read_signal

    if len(phases) not in (0, 2):
        raise UserError("--phase: give it twice, once for each phase, such as --phase north,south --phase east,west")
    own_net, programme = out / "two-phase.net.xml", out / "schedule.add.xml"
    check_outputs(
        ("--out", None if net else own_net, TIMING_NETWORK),
        ("--out", programme, TIMING_PROGRAMME),
        ("--json", json_file, TIMING_JSON),
        inputs=[counts, net],
    )
    columns, intervals = read_counts(counts, [[name.strip() for name in lanes.split(",")] for lanes in phases])
    network = net or _write_own_network(own_net)
    signal = read_signal(network, signal_name)
    if not phases and _named_roads(columns) == [set(roads) for roads in reversed(signal.roads)]:
        columns, intervals = read_counts(counts, columns[::-1])
    schedule = make_schedule(library_for(settings, variant, out), intervals, near_cycle)
    programme = write_output(programme, TIMING_PROGRAMME, programme_xml(schedule, signal, settings.yellow))
    rows = [{"start": clock(start), "end": clock(end), **dataclasses.asdict(plan)} for start, end, plan in schedule]
    _write_json(json_file, {"schedule": rows})

    if net:
        say("\n".join(signal.description))
    say(f"{'time':11}  {'flows (pcu/h)':>13}  {'greens (s)':>10}  cycle  saturations")
    for start, end, plan in schedule:
        say(
            f"{clock(start)}-{clock(end)}  {_pair(plan.flows, '4.0f'):>13}  {_pair(plan.shown_greens, '2d'):>10}  "
            f"{plan.cycle:5}  {_pair(plan.shown_saturations, '.2f'):>11}  {_remark(settings, plan)}".rstrip()
        )
    for number, (names, roads) in enumerate(zip(columns, signal.roads, strict=True), start=1):
        say(f"Phase {number} takes its counts from {', '.join(map(repr, names))}, and serves {', '.join(roads)}.")
    say("To simulate the day, add your routes to:")
    say(f'sumo -n "{network}" -a "{programme}" --begin {schedule[0].start} --end {schedule[-1].end}')
    warnings = []
    for fault in dict.fromkeys(period.plan.fault for period in schedule if period.plan.fault):
        faulty = [period for period in schedule if period.plan.fault == fault]
        worst = max(faulty, key=lambda period: max(period.plan.flows))
        where = f"{len(faulty)} of {len(schedule)} intervals, such as {clock(worst.start)}"
        warnings.append(f"{counts}: {where}: {_explain_fault(settings, variant, worst.plan)}")
    return warnings


def _named_roads(columns: list[list[str]]) -> list[set[str]]:
    return [set(re.findall(r"\w+", " ".join(names).lower())) for names in columns]


def _write_own_network(path: Path) -> Path:
    from signalkit.arena.crossroads import network_of
    from signalkit.arena.scenario import load_scenario

    return write_output(path, TIMING_NETWORK, network_of(load_scenario("two-phase").junction))


def _explain_fault(settings: TimingSettings, variant: Variant, plan: Plan) -> str:
    if plan.fault == "over capacity":
        remedy = "Try --cycle variable, or check" if variant.cycle == "fixed" else "Check"
        return (
            f"over capacity. Even the best plan has a saturation of {max(plan.shown_saturations):.3g}, so queues grow. "
            f"{remedy} that each flow is for one lane, and that saturation_flow ({settings.saturation_flow:g}) is right"
        )
    return (
        f"beyond the learned range of 0 to {settings.most_flow:g} pcu/h. "
        f"Learn a wider range with --set most_flow={(max(plan.flows) // 100 + 1) * 100:g}"
    )


def _remark(settings: TimingSettings, plan: Plan) -> str:
    if plan.fault:
        return plan.fault.upper()
    remarks = {
        "near capacity": max(plan.shown_saturations) > settings.reward.band[1],
        "found by trying all plans, because no plan in the library can serve these flows": not plan.from_library,
    }
    return "; ".join(remark for remark, applies in remarks.items() if applies)


def _pair(values: Sequence[float], form: str) -> str:
    return ", ".join(format(value, form) for value in values)


def _write_json(path: Path | None, content: dict[str, Any]) -> None:
    if path:
        write_output(path, TIMING_JSON, json.dumps(content, indent=1) + "\n")
