"""The `logger` and `monitor` that the platform hands to a package."""

import collections
import functools
import logging
import sys
import time
import traceback
from collections.abc import Callable
from typing import Any, Self, TextIO

FALLBACK = "signalkit-fallback"  # starts the error that our agent logs when it hides a failure from the platform
LONGEST_MESSAGE = 1024 - len("aisrv ")  # the platform puts the name of its process first
MESSAGES_A_MINUTE = 60  # for each level


class Log:
    """Writes to `stream` from `level` up, and remembers its latest lines and problems.

    Like the platform's logger, it has only these methods, and fills in `{}` and not `%s`.
    """

    def __init__(self, stream: TextIO | None = None, level: int = logging.INFO) -> None:
        self._stream, self.level = stream, level
        self._minute, self._calls = 0, collections.Counter[int]()
        self.clock: Callable[[], float] | None = None  # a task's, which turns on the limit for each minute
        self.lines: collections.deque[str] = collections.deque(maxlen=1000)
        self.warnings: collections.deque[str] = collections.deque(maxlen=100)
        self.errors: collections.deque[str] = collections.deque(maxlen=100)

    def log(self, level: int | str, msg: object, *args: Any, **kwargs: Any) -> None:
        level = logging.getLevelNamesMapping()[level] if isinstance(level, str) else level
        self._write(level, str(msg).format(*args, **kwargs) if args or kwargs else str(msg))

    debug = functools.partialmethod(log, logging.DEBUG)
    info = functools.partialmethod(log, logging.INFO)
    warning = functools.partialmethod(log, logging.WARNING)
    error = functools.partialmethod(log, logging.ERROR)
    critical = functools.partialmethod(log, logging.CRITICAL)

    def exception(self, msg: object, *args: Any, **kwargs: Any) -> None:
        self.error(msg, *args, **kwargs)
        traceback.print_exc(file=self._stream)

    def warn_once(self, problem: str) -> None:
        """For what the stand-ins themselves notice."""
        if problem not in self.warnings:
            self.warnings.append(problem)
            self._print(logging.WARNING, problem)

    def _write(self, level: int, line: str) -> None:
        if level >= logging.ERROR and line.startswith(FALLBACK):
            raise sys.exception() or RuntimeError(line)  # here, no bug may hide behind the fallback
        if level < logging.INFO or self._over_limit(level):
            return
        if len(line) > LONGEST_MESSAGE:
            self.warn_once(f"the platform cuts a log message after {LONGEST_MESSAGE} characters; write shorter ones")
            line = line[:LONGEST_MESSAGE] + "..."
        self.lines.append(line)
        problems = self.errors if level >= logging.ERROR else self.warnings
        if level >= logging.WARNING and line not in problems:
            problems.append(line)
        self._print(level, line)

    def _over_limit(self, level: int) -> bool:
        if self.clock is None:
            return False
        if (minute := int(self.clock() // 60)) != self._minute:
            self._minute = minute
            self._calls.clear()
        self._calls[level] += 1
        if over := self._calls[level] > MESSAGES_A_MINUTE:
            self.warn_once(f"the platform drops log messages after {MESSAGES_A_MINUTE} in a minute; log less often")
        return over

    def _print(self, level: int, line: str) -> None:
        if level >= self.level:
            print(
                time.strftime("%Y-%m-%d %H:%M:%S"),
                logging.getLevelName(level),
                line,
                file=self._stream or sys.stderr,
                flush=True,
            )


class Monitor:
    def put_data(self, data: dict[int, dict[str, Any]]) -> None:
        """There is no dashboard here."""


class MonitorConfigBuilder:
    def __init__(self) -> None:
        self._config: dict[str, Any] = {"title": "", "groups": []}

    def title(self, title: str) -> Self:
        self._config["title"] = title
        return self

    def add_group(self, group_name: str, group_name_en: str) -> Self:
        self._config["groups"].append({"name": group_name_en, "panels": []})
        return self

    def add_panel(self, name: str, name_en: str = "", **looks: Any) -> Self:
        self._config["groups"][-1]["panels"].append({"name": name_en, "metrics": {}})
        return self

    def add_metric(self, metrics_name: str, expr: str) -> Self:
        self._config["groups"][-1]["panels"][-1]["metrics"][metrics_name] = expr
        return self

    def end_panel(self) -> Self:
        return self

    end_group = end_panel

    def build(self) -> dict[str, Any]:
        return self._config
