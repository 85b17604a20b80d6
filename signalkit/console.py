"""All that commands show in the terminal goes through here. Names are the user's, so nothing is read as markup.

rich is imported only for a table or a progress bar, so that --help and worker processes start quickly.
"""

import contextlib
import re
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table


def say(content: "str | Table" = "") -> None:
    if isinstance(content, str):
        print(_printable(content, sys.stdout), flush=True)
    else:
        _console().print(content)


def say_to_stderr(text: str) -> None:
    print(_printable(text, sys.stderr), file=sys.stderr)


def warn(text: str) -> None:
    say_to_stderr(f"warning: {text}")


def is_terminal() -> bool:
    return _console().is_terminal


def wrapped(text: str) -> str:
    """Names such as max-pressure stay whole."""
    return textwrap.fill(text, 80, break_long_words=False, break_on_hyphens=False)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], texts: int = 1) -> "Table":
    """The first `texts` columns are text, which folds if it must; the rest are figures, which never do."""
    from rich import box
    from rich.table import Table

    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    for number, heading in enumerate(headings):
        figure, title = number >= texts, _printable(heading, sys.stdout)
        grid.add_column(title, justify="right" if figure else "left", no_wrap=figure, overflow="fold")
    for row in rows:
        grid.add_row(*(" " * bool(number) + _printable(cell, sys.stdout) for number, cell in enumerate(row)))
    return grid


@contextlib.contextmanager
def progress_bar(text: str = "Playing", hidden: bool = False) -> Iterator[Callable[..., None]]:
    """Yields `show(done, total, text)`. Only `done` is needed, as a fraction. With a total, the count is shown too."""
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    console = _console(stderr=True)
    columns = BarColumn(12), TextColumn("{task.description}", markup=False), TimeRemainingColumn(), "left"
    hidden = hidden or not console.is_terminal
    with Progress(*columns, console=console, transient=True, disable=hidden, redirect_stdout=is_terminal()) as bar:
        task = bar.add_task(text, total=None)

        def show(done: float, total: int | None = None, text: str = text) -> None:
            bar.update(task, completed=done, total=total or 1, description=f"{text} {done}/{total}" if total else text)

        yield show


def _console(stderr: bool = False) -> "Console":
    from rich.console import Console

    # rich takes a pipe or a file on Windows for an old console, and then folds tables that are 80 columns wide.
    legacy = None if (sys.stderr if stderr else sys.stdout).isatty() else False
    return Console(markup=False, highlight=False, emoji=False, stderr=stderr, soft_wrap=stderr, legacy_windows=legacy)


def _printable(text: str, stream: TextIO) -> str:
    """Escapes control characters, and whatever the stream cannot encode, such as Chinese in a pipe on Windows."""
    encoding = stream.encoding or "utf-8"
    escaped = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda control: repr(control[0])[1:-1], text)
    return escaped.encode(encoding, "backslashreplace").decode(encoding)
