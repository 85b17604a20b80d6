"""A few log lines about each game on the platform. `signalkit calibrate` fits the local arena to them."""

import base64
import json
import math
import zlib
from collections.abc import Sequence
from typing import Any

from agent.workflow.log_driving import Driving
from agent.workflow.log_fields import FieldSurvey
from agent.workflow.log_signal import SignalLog
from agent.workflow.log_trips import Record, TripLog

VERSION = 2
LINE_LENGTH = 900  # the platform cuts a message at 1,024 characters
MOST_SAMPLE_LINES = 20  # and it drops all but 60 messages a minute
SCORE_INFO = ("score", "junction_queue_length", "junction_delay", "junction_waiting_time", "phase_change_punish_cnt")


class GameLog:
    """Make one for each game. Odd data never raises an error here: it is written to the log instead."""

    sample_is_logged = False  # only the first game of a task logs a real frame

    def __init__(self, lanes: Sequence[int]) -> None:
        self._trips, self._signal = TripLog(lanes), SignalLog()
        self._survey = None if GameLog.sample_is_logged else FieldSurvey()
        self._score_info: Record = {}
        self._error = ""

    def see(self, observation: Record, extra_info: Record | None, action: Sequence[Any] | None) -> None:
        """Call on every step, with the action sent in answer to the observation; None for the last one."""
        if self._survey:
            self._survey.see(observation, extra_info, last=action is None)
        if self._error:
            return
        try:
            extra_info = extra_info or {}
            self._score_info = extra_info.get("score_info") or self._score_info
            self._trips.see(observation["frame_state"], extra_info.get("init_state") or {})
            self._signal.see(observation, action)
        except Exception as error:
            self._error = repr(error)

    def lines(self) -> list[str]:
        lines = []
        if self._survey and self._survey.steps:
            GameLog.sample_is_logged = True
            samples = (f"sample:{_packed(self._survey.sample(items))}" for items in (300, 50, 10, 2, 0))
            lines += _as_lines(next((text for text in samples if len(text) <= MOST_SAMPLE_LINES * LINE_LENGTH), ""))
        if not self._error and self._trips.step > 0:
            try:
                lines += _as_lines(self._figures())
            except Exception as error:
                self._error = repr(error)
        if self._error:
            lines += _as_lines(f"error:{_packed(self._error[:300])}")
        return lines

    def _figures(self) -> str:
        trips, signal = self._trips, self._signal
        figures = trips.figures() | signal.figures(trips.step_seconds) | Driving(trips, signal.switches()).figures()
        figures["theirs"] = [self._score_info.get(name if name == "score" else f"avg_{name}", 0) for name in SCORE_INFO]
        if odd := [name for name, values in figures.items() if not all(map(math.isfinite, values))]:
            raise ValueError(f"not a number: {odd}")
        return "|".join(
            f"{name}:{'/'.join(f'{round(value, 3):g}' for value in values)}"
            for name, values in figures.items()
            if values
        )


def _packed(content: Any) -> str:
    return base64.urlsafe_b64encode(zlib.compress(json.dumps(content).encode())).decode().rstrip("=")


def _as_lines(text: str) -> list[str]:
    """The lines have no spaces, quotes or commas, which log viewers rewrite. A checksum shows if one was cut."""
    pieces = [text[start : start + LINE_LENGTH] for start in range(0, len(text), LINE_LENGTH)]
    bodies = [f"{number}/{len(pieces)}|{piece}" for number, piece in enumerate(pieces, start=1)]
    name = _checksum(text)
    return [f"signalkit-game|{VERSION}|{name}|{body}|{_checksum(name + body)}" for body in bodies]


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"
