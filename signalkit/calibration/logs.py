"""Finding the lines of agent/workflow/game_log.py in a log."""

import base64
import json
import math
import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import ConfigDict, model_validator

from signalkit.arena.scenario import STEP_SECONDS
from signalkit.errors import UserError
from signalkit.files import Format, Settings, validate

MARK = b"signalkit-game|"
LARGEST_LOG = 500_000_000  # bytes
SHORTEST_GAME = 100  # steps; a shorter one was a smoke test, or was stopped by an error
_LINE = re.compile(rb"(\d{1,4})\|([0-9a-f]{8})\|([\w:/|.+-]{1,4000}?)\|([0-9a-f]{8})")
_PIECE = re.compile(r"(\d+)/(\d+)\|(.*)")
# The lines are ASCII and hold none of these, so dropping them undoes wrapping, JSON's escapes and UTF-16 alike.
_NEVER_OURS = b" \t\r\n\\\0"


class Mean(NamedTuple):
    value: float
    samples: int
    deviation: float = 0  # the standard deviation of one sample

    @property
    def error(self) -> float:
        """The standard error of the mean."""
        return self.deviation / math.sqrt(self.samples or 1)


class Request(NamedTuple):
    seconds: float  # that the player asked for
    steps: float  # until the next gate


class ScoreInfo(NamedTuple):
    score: float
    queue: float
    delay: float
    wait: float
    short_switches: float


NOT_SEEN = Mean(0, 0)


class LoggedGame(Settings):
    """The code in agent/workflow/log_*.py defines each figure. A figure with no samples is not logged."""

    model_config = ConfigDict(extra="ignore")  # a contestant may log more

    duration: tuple[int, float]  # steps, seconds
    # One number for each lane.
    lanes: list[int]
    length: list[float]  # how far from the stop line vehicles appear
    stated_length: list[float] = []  # in init_state
    arrivals: list[int]
    arrivals_by_part: list[int] = []  # for each lane, one number for each part of the game
    left: list[int]
    stopped: list[int]
    junction_speed: list[float] = []
    lane_phases: list[int] = []
    # Numbers of vehicles.
    types: tuple[int, int, int, int, int]
    statuses: tuple[int, int, int]
    bunched: tuple[int]
    blocked: tuple[int] = (0,)
    lane_changes: tuple[int]
    most_listed: tuple[int, int] = (0, 0)  # in one frame, and the number of frames with so many
    # Driving.
    entry_speed: Mean = NOT_SEEN
    top_speed: Mean = NOT_SEEN
    start_loss: Mean = NOT_SEEN
    cruise_loss: Mean = NOT_SEEN
    stop_loss: Mean = NOT_SEEN
    hardest_braking: Mean = NOT_SEEN
    launch: Mean = NOT_SEEN
    spacing: Mean = NOT_SEEN
    headway_1: Mean = NOT_SEEN  # between the first and the second car of a queue
    headway_2: Mean = NOT_SEEN
    headway_3: Mean = NOT_SEEN
    cut_rising: Mean = NOT_SEEN  # the true speed minus the field `speed`, while a car speeds up
    cut_falling: Mean = NOT_SEEN
    discharge: Mean = NOT_SEEN  # format 1 has this one headway for the whole queue
    went_on: list[float] = []
    pulled_up: list[float] = []
    patience: Mean = NOT_SEEN
    longest_wait: tuple[float]
    # The signal.
    yellow_steps: Mean = NOT_SEEN
    extension_steps: Mean = NOT_SEEN
    zero_steps: Mean = NOT_SEEN
    shortest_switch: Request | None = None
    shortest_extension: Request | None = None
    lights_late: Mean = NOT_SEEN
    lights_yellow: Mean = NOT_SEEN
    green_rolling: Mean = NOT_SEEN
    green_standing: Mean = NOT_SEEN
    # For checking units and rules.
    pace: Mean = NOT_SEEN
    wait_rate: Mean = NOT_SEEN
    delay_rate: Mean = NOT_SEEN
    short_switches: tuple[int, int]  # without extensions, and with them
    ours: tuple[float, float, float]  # queue, delay, wait
    theirs: ScoreInfo

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        sizes = {len(each) for each in (self.length, self.arrivals, self.left, self.stopped)}
        sizes |= {len(each) for each in (self.stated_length, self.junction_speed, self.lane_phases) if each}
        if sizes != {len(self.lanes)} or len(self.arrivals_by_part) % len(self.lanes):
            raise ValueError("each lane needs one of each figure")
        if self.duration[0] <= 0:
            raise ValueError("duration: the game has no steps")
        return self


class Field(Settings):
    types: dict[str, int]  # how often each Python type was seen
    largest: Any  # in absolute value


class Sample(Settings):
    """What the platform's data looks like. A task logs it once."""

    fields: dict[str, Field]  # by path
    observation: Any
    init_state: Any


@dataclass
class Log:
    games: list[LoggedGame] = field(default_factory=list)
    sample: Sample | None = None
    errors: list[str] = field(default_factory=list)  # why games could not be measured on the platform
    incomplete: int = 0  # records with a line cut or missing


def _from_format_1(figures: dict[str, Any]) -> dict[str, Any]:
    """It had the speed on a clear road, and timed each crossing at the end of its step."""
    game = validate(_Format1, figures, "game log")
    top_speed = game.cruise_speed.value / max(0.01, 1 - game.cruise_loss.value)
    return figures | {
        "top_speed": Mean(top_speed, game.start_loss.samples if game.cruise_speed.samples else 0),
        "launch": game.launch._replace(value=game.launch.value - STEP_SECONDS / 2),
    }


class _Format1(LoggedGame):
    cruise_speed: Mean


FORMAT = Format("game log", 2, "Download the log again", migrations={1: _from_format_1})


def pooled(games: Sequence[LoggedGame], *names: str) -> Mean:
    means: list[Mean] = [getattr(game, name) for game in games for name in names]
    if not (samples := sum(mean.samples for mean in means)):
        return NOT_SEEN
    value = sum(mean.value * mean.samples for mean in means) / samples
    squares = sum(mean.samples * (mean.deviation**2 + (mean.value - value) ** 2) for mean in means)
    return Mean(value, samples, math.sqrt(squares / samples))


def step_seconds(games: Sequence[LoggedGame]) -> float:
    return sum(game.duration[1] for game in games) / sum(game.duration[0] for game in games)


def parse(text: bytes, source: object) -> Log:
    """Each record counts once, however often and in whatever order its lines appear."""
    bodies: dict[tuple[str, int], set[str]] = defaultdict(set)
    for piece in text.translate(None, _NEVER_OURS).split(MARK)[1:]:
        if line := _LINE.match(piece):
            version, name, body, checksum = line.groups()
            if int(checksum, 16) == zlib.crc32(name + body):
                bodies[name.decode(), int(version)].add(body.decode())
    log = Log()
    for (name, version), lines in sorted(bodies.items()):
        record = _joined(lines, FORMAT.check(version, source))
        kind, _, packed = record.partition(":")
        if not record:
            log.incomplete += 1
        elif kind == "sample":
            sample = validate(Sample, _unpacked(packed, source), source)
            log.sample = max(sample, log.sample or sample, key=lambda each: len(each.fields))
        elif kind == "error":
            log.errors.append(_unpacked(packed, source))
        else:
            pairs = (figure.partition(":") for figure in record.split("|"))
            figures = FORMAT.migrate({key: values.split("/") for key, _, values in pairs} | {"format": version}, source)
            game = validate(LoggedGame, figures, f"{source}: game {name}")
            log.games += [game] if game.duration[0] >= SHORTEST_GAME else []
    return log


def _joined(lines: set[str], version: int) -> str:
    """Empty if a line is missing. Format 1 had three lines for a game; now each line says which piece it is."""
    if version == 1:
        return "|".join(lines) if len(lines) == 3 else ""
    pieces = sorted((int(piece[1]), int(piece[2]), piece[3]) for piece in map(_PIECE.match, lines) if piece)
    return "".join(text for _, _, text in pieces) if pieces and len(pieces) == pieces[0][1] else ""


def _unpacked(packed: str, source: object) -> Any:
    try:
        return json.loads(zlib.decompress(base64.urlsafe_b64decode(packed + "==")))
    except (ValueError, zlib.error):
        raise FORMAT.damaged(source) from None


def read_logs(paths: Sequence[Path]) -> Log:
    source = ", ".join(map(str, paths))
    if sum(path.stat().st_size for path in paths) > LARGEST_LOG:
        raise UserError(f"{source}: over {LARGEST_LOG // 10**6} MB. Keep only the lines that contain 'signalkit-game'")
    text = b"\n".join(path.read_bytes() for path in paths)
    log = parse(text, source)
    if log.games or log.sample or log.errors:
        return log
    if log.incomplete or MARK in text:
        raise UserError(f"{source}: every game has a line that is cut or missing. Download or copy the whole log")
    raise UserError(
        f"{source}: no line contains 'signalkit-game'. Give the log of a training task that finished a game. "
        "It must be text: unpack an archive first, and save a spreadsheet as CSV"
    )
