import contextlib
import enum
from pathlib import Path
from typing import Annotated

import typer

from signalkit.cli.game_options import (
    Cluster,
    Cores,
    Csv,
    Debug,
    Games,
    Json,
    RankBy,
    Ranking,
    Scenarios,
    Seed,
    Signal,
    Suite,
)
from signalkit.console import say
from signalkit.errors import UserError


class Language(enum.StrEnum):
    ENGLISH = "en"
    CHINESE = "zh"


def evaluate(
    names: Annotated[list[str] | None, typer.Argument(metavar="ENTRY", show_default=False)] = None,
    suite: Suite = None,
    scenario: Scenarios = None,
    signal: Signal = None,
    games: Games = None,
    seed: Seed = 1,
    rank_by: Ranking = RankBy.SCORE,
    json: Json = None,
    csv: Csv = None,
    report: Annotated[Path | None, typer.Option(dir_okay=False, help="Write an HTML report with a replay.")] = None,
    language: Annotated[Language, typer.Option(help="The report's language.")] = Language.ENGLISH,
    replay: Annotated[
        str | None, typer.Option(metavar="SCENARIO:SEED", help="The game that --report or --gui shows.")
    ] = None,
    gui: Annotated[bool, typer.Option("--gui", help="Play just one game, live in sumo-gui.")] = False,
    slot: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A package's slot; by default the one trained, or diy. PATH#SLOT sets one."),
    ] = None,
    every_step: Annotated[bool, typer.Option("--every-step", help="Ask for an action between gates too.")] = False,
    time_limit: Annotated[
        float, typer.Option(min=1, max=86400, metavar="SECONDS", help="A game slower than this per 1000 steps is lost.")
    ] = 120,
    no_store: Annotated[bool, typer.Option("--no-store", help="Neither reuse nor keep results.")] = False,
    cores: Cores = None,
    cluster: Cluster = None,
    debug: Debug = False,
) -> None:
    """Rank entries on the same traffic.

    An ENTRY is a baseline, `shipped`, a run, one member of a run (RUN#1), or a contest package's zip or folder, whose
    code is run with no sandbox. With none, the newest run, `shipped` and the baselines play.
    """
    from signalkit.arena.game import junction_of
    from signalkit.arena.network import describe_networks
    from signalkit.arena.selection import select_scenarios
    from signalkit.leaderboard import evaluation, export, tables
    from signalkit.leaderboard.entries import default_entries, load_entries
    from signalkit.leaderboard.games import PlayOptions, pick_game, schedule
    from signalkit.leaderboard.report.page import write_report
    from signalkit.leaderboard.report.replay import record_replay
    from signalkit.leaderboard.standings import MEASURES
    from signalkit.leaderboard.store import PATH, open_store
    from signalkit.outputs import REPORT, RESULTS_CSV, RESULTS_JSON, check_outputs
    from signalkit.workers import open_executor

    if replay and not (report or gui):
        raise UserError("--replay chooses the game that --report FILE or --gui shows; add one of them")
    if gui and (cluster or not names):
        raise UserError("--gui shows named entries on this machine, such as: --gui shipped")
    check_outputs(
        ("--json", json, RESULTS_JSON), ("--csv", csv, RESULTS_CSV), ("--report", report, REPORT), inputs=[PATH]
    )
    scenarios = select_scenarios(suite, scenario, signal)
    scheduled, junction = schedule(scenarios, games, seed), junction_of(scenarios[0])
    chosen = pick_game(replay, scenarios) if replay else None
    entries, notes = (load_entries(names, junction, slot), []) if names else default_entries(junction)
    for note in describe_networks(scenarios) + notes:
        say(note)
    play_options, measure = PlayOptions(every_step, time_limit), MEASURES[rank_by]
    with (
        contextlib.nullcontext() if no_store or gui else open_store() as store,
        open_executor(cores, cluster, debug) as executor,
    ):
        if gui:
            scheduled = [chosen or scheduled[0]]
            board = evaluation.evaluate_live(entries, scheduled[0], executor, measure, every_step)
        else:
            board = evaluation.evaluate(entries, scheduled, executor, store, measure, play_options)
        export.write_files(board, json, csv)
        if report:
            options = {"--suite": suite, "--signal": signal, "--slot": slot}
            files = {each.name: typed for each, typed in zip(scenarios, dict.fromkeys(scenario or ()), strict=False)}
            recorded = record_replay(board, entries, scheduled, chosen, executor, play_options, options, files)
            report = write_report(board, entries, recorded, report, language)
    tables.show(board)  # last, so that a closed pipe costs no file
    evaluation.tell_failures(board)
    if report:
        say(f"\nReport: {report}")
