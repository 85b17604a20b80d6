"""Finding the lines of agent/workflow/game_log.py in a log."""

import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import ConfigDict, model_validator

from signalkit.errors import UserError
from signalkit.files import Settings, validate

VERSION = 1
MARK = b"signalkit-game|"
LINES_PER_GAME = 3
LARGEST_LOG = 500_000_000  # bytes
_LINE = re.compile(rb"(\d{1,4})\|([0-9a-f]{8})\|([\w:/|.+-]{1,4000}?)\|([0-9a-f]{8})")
# The lines are ASCII and hold none of these, so dropping them undoes wrapping, JSON's escapes and UTF-16 alike.
_NEVER_OURS = b" \t\r\n\\\0"


class Mean(NamedTuple):
    value: float
    samples: int


class ScoreInfo(NamedTuple):
    score: float
    queue: float
    delay: float
    wait: float
    short_switches: float


class LoggedGame(Settings):
    """docs/calibration.md describes each field."""

    model_config = ConfigDict(extra="ignore")  # a contestant may log more

    lanes: list[int]
    length: list[float]
    arrivals: list[int]
    left: list[int]
    stopped: list[int]
    types: tuple[int, int, int, int, int]
    statuses: tuple[int, int, int]
    bunched: tuple[int]
    lane_changes: tuple[int]
    start_loss: Mean
    cruise_speed: Mean
    cruise_loss: Mean
    stop_loss: Mean
    launch: Mean
    discharge: Mean
    patience: Mean
    longest_wait: tuple[float]
    duration: tuple[int, float]  # steps, seconds
    yellow_steps: Mean
    extension_steps: Mean
    zero_steps: Mean = Mean(0, 0)
    short_switches: tuple[int, int]  # without extensions, and with them
    ours: tuple[float, float, float]  # queue, delay, wait
    theirs: ScoreInfo

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if {len(each) for each in (self.length, self.arrivals, self.left, self.stopped)} != {len(self.lanes)}:
            raise ValueError("each lane needs one of each figure")
        if min(self.duration) <= 0:
            raise ValueError("duration: no time passed")
        return self


def pooled(games: Sequence[LoggedGame], name: str) -> Mean:
    means: list[Mean] = [getattr(game, name) for game in games]
    samples = sum(mean.samples for mean in means)
    return Mean(sum(mean.value * mean.samples for mean in means) / (samples or 1), samples)


def parse(log: bytes, source: object) -> tuple[list[LoggedGame], int]:
    """The whole games, each once, and the number that had a line cut or missing."""
    bodies: dict[bytes, set[str]] = defaultdict(set)
    for piece in log.translate(None, _NEVER_OURS).split(MARK)[1:]:
        if line := _LINE.match(piece):
            version, game, body, checksum = line.groups()
            if int(checksum, 16) == zlib.crc32(game + body):
                if int(version) > VERSION:
                    raise UserError(f"{source}: written by a newer signalkit (log format {int(version)}); upgrade it")
                bodies[game].add(body.decode())
    games = []
    for game, lines in sorted(bodies.items()):
        if len(lines) == LINES_PER_GAME:
            fields = (field.partition(":") for line in lines for field in line.split("|"))
            content = {name: values.split("/") for name, _, values in fields}
            games.append(validate(LoggedGame, content, f"{source}: game {game.decode()}"))
    return games, len(bodies) - len(games)


def read_logs(paths: Sequence[Path]) -> tuple[list[LoggedGame], int]:
    source = ", ".join(map(str, paths))
    if sum(path.stat().st_size for path in paths) > LARGEST_LOG:
        raise UserError(f"{source}: over {LARGEST_LOG // 10**6} MB; keep only the lines that hold 'signalkit-game'")
    log = b"\n".join(path.read_bytes() for path in paths)
    games, broken = parse(log, source)
    if not games and (broken or MARK in log):
        raise UserError(f"{source}: no game has all its {LINES_PER_GAME} lines whole; download the log, or copy it all")
    if not games:
        raise UserError(
            f"{source}: no line holds 'signalkit-game'. Give the log of a training task that finished a game, "
            "as text: unpack an archive, and save a spreadsheet as CSV"
        )
    return games, broken
