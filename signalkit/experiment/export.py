"""The files that an experiment writes."""

import csv
import io
import json
import re
from pathlib import Path

import yaml

from signalkit.experiment.figures import MARK, curves_picture, page
from signalkit.experiment.findings import Findings
from signalkit.experiment.summary import Summary
from signalkit.leaderboard.export import inert
from signalkit.leaderboard.report.wording import load_words
from signalkit.outputs import Kind, check_outputs, json_with, starts_with, write_output
from signalkit.training.recipe import Recipe

RESULTS = Kind("the JSON file of an experiment", json_with("objective", "seeds", "training_games", "variants"))
TABLE = Kind("the table of an experiment", starts_with("name,mean,base_mean,gain,margin,verdict"))
_MARKS = r'(#|%|<!--) From MARK\b|<!doctype html>.*content="MARK"|<\?xml.*<title>MARK<|.PNG.*Title.MARK'
MARKED = Kind("a file from `experiment`", starts_with(_MARKS.replace("MARK", MARK)))
PAGE, WINNER = "report.html", "winner.yaml"
FILES = {"results.json": RESULTS, "table.csv": TABLE} | dict.fromkeys(
    (PAGE, WINNER, "table.md", "table.tex", "curves.svg", "curves.png"), MARKED
)
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "±": r"$\pm$"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
_LATEX |= {special: f"\\{special}" for special in "&%$#_{}"}


def check_files(folder: Path, json_path: Path | None) -> None:
    outputs = [("--out", folder / name, kind) for name, kind in FILES.items() if folder / name != json_path]
    check_outputs(*outputs, ("--json", json_path, RESULTS))


def write_recipe(folder: Path, recipe: Recipe) -> Path:
    settings = yaml.safe_dump(recipe.model_dump(mode="json"), sort_keys=False, allow_unicode=True)
    return write_output(folder / WINNER, MARKED, f"# From {MARK}\n{settings}")


def write_files(findings: Findings, folder: Path, json_path: Path | None, language: str, command: str | None) -> None:
    """`command` trains the winner."""
    results = json.dumps(findings.to_json(), indent=1) + "\n"
    if json_path:
        write_output(json_path, RESULTS, results)
    summary, english = Summary(findings, load_words(language)), Summary(findings, load_words("en"))
    contents: dict[str, str | bytes] = {
        "results.json": results,
        "table.csv": _csv(findings).encode("utf-8-sig"),  # Excel needs the mark to read Chinese
        "table.md": _markdown(summary),
        "table.tex": _latex(summary),
        "curves.svg": curves_picture(summary, "svg"),
        "curves.png": curves_picture(english, "png"),  # matplotlib has no Chinese font
        PAGE: page(summary, command),
    }
    for name, content in contents.items():
        write_output(folder / name, FILES[name], content)


def _csv(findings: Findings) -> str:
    columns = "name", "mean", "base_mean", "gain", "margin", "verdict"
    rows = ([inert(variant[column]) for column in columns] for variant in findings.to_json()["variants"])
    csv.writer(text := io.StringIO()).writerows([columns, *rows])
    return text.getvalue()


def _caption(summary: Summary) -> str:
    return summary.words.sentences(summary.interval, summary.size)


def _markdown(summary: Summary) -> str:
    def line(name: str, *others: str) -> str:
        return "| " + " | ".join([re.sub(r"[\\|*_`\[\]<>&$~]", r"\\\g<0>", " ".join(name.split())), *others]) + " |"

    table = [line(*summary.headings), "|---|--:|--:|--:|---|", *(line(*cells) for cells in summary.table)]
    return "\n".join([f"<!-- From {MARK} -->", "", *table, "", _caption(summary), ""])


def _latex(summary: Summary) -> str:
    def line(name: str, *others: str) -> str:
        figures = (re.sub(r"^[+-]", r"$\g<0>$", cell) for cell in others)
        return " & ".join([" ".join(name.split()).translate(str.maketrans(_LATEX)), *figures]) + r" \\"

    caption = _caption(summary).translate(str.maketrans(_LATEX))
    table = [r"\hline", line(*summary.headings), r"\hline", *(line(*cells) for cells in summary.table), r"\hline"]
    opening = [f"% From {MARK}", r"\begin{table}", r"\centering", rf"\caption{{{caption}}}", r"\begin{tabular}{lrrrl}"]
    return "\n".join([*opening, *table, r"\end{tabular}", r"\end{table}", ""])
