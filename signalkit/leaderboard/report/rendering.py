"""Templates as one HTML page that needs nothing else. A page extends assets/base.html.j2 for its style and figures."""

from pathlib import Path
from typing import Any

import jinja2

from signalkit.leaderboard.report.wording import Words
from signalkit.leaderboard.standings import FORMATS
from signalkit.leaderboard.statistics import figure

COLOURS = ["#2563eb", "#0f766e", "#c2410c", "#9333ea", "#be185d", "#4d7c0f", "#475569", "#0891b2"]


def colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def render(template: str, words: Words, **content: Any) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("assets")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "figure": lambda value, spec: figure(value, spec).replace("-", "−"),
        "percent": lambda share: f"{share:.2%}",
        "clock": lambda seconds: f"{int(seconds // 60)}:{int(seconds % 60):02}",
        "sentence_case": lambda text: text[:1].upper() + text[1:],
        "colour": colour,
    }
    templates.globals |= {"words": words, "formats": FORMATS, "colours": COLOURS}
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return templates.get_template(template).render(content)
