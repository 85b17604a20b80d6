"""One game, played again by the entries that the report shows side by side."""

import dataclasses
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from signalkit.arena.metrics import ScoreWeights
from signalkit.arena.site import GREEN
from signalkit.leaderboard.entries import Entry
from signalkit.leaderboard.games import PlayOptions, ScheduledGame, submit_game
from signalkit.leaderboard.probe import Explanation
from signalkit.leaderboard.report.costs import CostlyMoment, costly_moments, points_lost
from signalkit.leaderboard.report.naming import names_of
from signalkit.leaderboard.report.recording import Recording, record
from signalkit.leaderboard.report.wording import Words
from signalkit.leaderboard.standings import SCORES, Board, sign
from signalkit.workers import CallFailed

MOST_FEATURES = 4


@dataclass(frozen=True)
class Side:
    name: str
    command: str  # `signalkit explain` for this game, without the step
    recording: Recording | None  # none if the entry never made a move, or hung


@dataclass(frozen=True)
class Replay:
    game: ScheduledGame
    chosen: bool  # by the user
    sides: list[Side]

    @property
    def steps(self) -> int:
        """The two games can differ in length."""
        return max(len(recording.measured["queue"]) for recording in self.recordings)

    @property
    def long_queue(self) -> int:
        """The darkest shade of the timeline. Light traffic needs a shorter scale."""
        return min(
            10, max(3, *(queue for recording in self.recordings for frame in recording.frames for queue in frame[3]))
        )

    @property
    def time_ticks(self) -> range:
        """Round times in seconds, for an axis."""
        seconds = int(self.steps * self.recordings[0].step_seconds)
        apart = next((each for each in (10, 30, 60, 120, 300, 600, 1800, 3600) if seconds < 7 * each), 18_000)
        return range(0, seconds - apart // 4, apart)

    @property
    def recordings(self) -> list[Recording]:
        return [side.recording for side in self.sides if side.recording]

    def costs(self, recording: Recording, weights: ScoreWeights) -> dict[str, list[CostlyMoment]]:
        """For each score, where `recording` lost most to the other side."""
        return {
            score: costly_moments(
                points_lost(recording.measured, rival.measured, score, weights), recording.step_seconds
            )
            for rival in self.recordings
            if rival is not recording
            for score in SCORES
        }

    def to_json(self, words: Words) -> list[dict[str, Any]]:
        """What replay.js plays."""
        return [_recording_json(side.recording, side.command, words) for side in self.sides if side.recording]


def record_replay(
    board: Board,
    entries: Sequence[Entry],
    games: Sequence[ScheduledGame],
    chosen: ScheduledGame | None,
    executor: Executor,
    play_options: PlayOptions,
    options: Mapping[str, str | None],
    files: Mapping[str, str],
) -> Replay:
    """The first two on the board, in the `chosen` game or the leader's worst.

    For the `explain` command, `options` are those that were typed, and `files` is what was typed for each scenario.
    """
    scenario, seed = game = chosen or _worst_game(board, games)
    given = {**options, "--scenario": files.get(scenario.name, scenario.name), "--seed": str(seed)}
    arguments = [each for key, value in given.items() if value for each in (key, value)]
    arguments += ["--every-step"] * play_options.every_step
    playing = {standing.entry.name: entries[standing.index] for standing in board.standings[:2]}
    futures = {name: submit_game(executor, record, entry, game, play_options) for name, entry in playing.items()}
    sides = [Side(name, _command(entry, arguments), _recording(futures[name])) for name, entry in playing.items()]
    return Replay(game, bool(chosen), sides)


def _worst_game(board: Board, games: Sequence[ScheduledGame]) -> ScheduledGame:
    values = [row[board.measure] for row in board.standings[0].rows]
    worst = None if None in values else min(values, key=lambda value: sign(board.measure) * value)
    return games[values.index(worst)]


def _command(entry: Entry, arguments: Sequence[str]) -> str:
    """For this system's shell. cmd.exe knows only double quotes."""
    parts = ["signalkit", "explain", entry.source.removeprefix(f"{Path.cwd()}{os.sep}"), *arguments]
    if os.name == "nt":
        return " ".join(part if re.fullmatch(r"[\w.\\/:-]+", part) else f'"{part}"' for part in parts)
    return shlex.join(parts)


def _recording(future: Future[Recording]) -> Recording | None:
    try:
        return future.result()
    except CallFailed:
        return None


def _recording_json(recording: Recording, command: str, words: Words) -> dict[str, Any]:
    site, names = recording.site, names_of(recording.site, recording.arms, words)
    sumo_names = {lane.id: lane.name for lane in site.lanes.values()}
    return recording.scenery | {
        **{key: getattr(recording, key) for key in ("step_seconds", "frames", "counts", "vehicles")},
        "command": command,
        "greens": [[light in GREEN for light in state] for state in site.greens],
        "entries": [
            {"id": lane, "name": sumo_names[lane], "arm": names.arms[lane], "phase": recording.main_phase(lane)}
            for lane in site.junction.lanes
        ],
        "incidents": [dataclasses.asdict(each) for each in recording.incidents],
        "decisions": [_decision_json(each, names.phases, words) for each in recording.decisions],
    }


def _decision_json(decision: Explanation, phases: list[str], words: Words) -> dict[str, Any]:
    return {
        **{key: getattr(decision, key) for key in ("step", "previous_phase", "phase", "votes")},
        "action": words.action(decision, phases),
        "reason": words.reason(decision),
        "q_values": None if decision.q_values is None else decision.q_values.round(3).tolist(),
        "importance": [(name, round(effect, 3)) for name, effect in decision.importance.items()][:MOST_FEATURES],
    }
