"""Mistakes that the user can fix."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType


class UserError(Exception):
    """Shown as a line or two, with exit status 2 and no traceback. Name the cause and the remedy."""


def suggest(name: str, known: Iterable[str]) -> str:
    choices = sorted(known)
    close = difflib.get_close_matches(name, choices, n=1)
    return f"did you mean '{close[0]}'?" if close else f"choose from: {', '.join(choices)}"


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        package = module.partition(".")[0]  # by its own name, which works however signalkit was installed
        raise UserError(
            f"{package} is not installed (the signalkit[{extra}] extra). Run: pip install {package}"
        ) from None
