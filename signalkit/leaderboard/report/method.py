"""How a model was made, in sentences. It is read from the model's own recipe and code, without running either."""

import ast
import contextlib
from dataclasses import dataclass, field
from typing import Any

import yaml

from signalkit.leaderboard.entries import Entry
from signalkit.leaderboard.report.wording import Words
from signalkit.training.trained import Trained

Recipe = dict[str, Any]


@dataclass(frozen=True)
class Part:
    name: str
    meaning: str
    setting: str = ""


@dataclass(frozen=True)
class Topic:
    title: str
    text: str
    parts: list[Part] = field(default_factory=list)


@dataclass(frozen=True)
class Method:
    name: str
    topics: list[Topic]
    recipe: str


class Glossary:
    """The kit's own parts are described in both languages. A contestant's are described by their docstrings."""

    def __init__(self, trained: Trained, words: Words) -> None:
        self._words = words
        self._docstrings: dict[tuple[str, str], str] = {}
        for file, code in trained.source.items():
            with contextlib.suppress(SyntaxError, ValueError):
                for each in ast.parse(code).body if file.endswith(".py") else ():
                    if isinstance(each, ast.FunctionDef | ast.ClassDef):
                        self._note(each)

    def _note(self, definition: ast.FunctionDef | ast.ClassDef) -> None:
        """By decorator, such as @term, @feature("lane") or @network("mine")."""
        summary = " ".join((ast.get_docstring(definition) or "").partition("\n\n")[0].split())
        for decorator in definition.decorator_list:
            call = decorator if isinstance(decorator, ast.Call) else None
            named = call and call.args and isinstance(definition, ast.ClassDef) and getattr(call.args[0], "value", None)
            self._docstrings[ast.unparse(call.func if call else decorator), named or definition.name] = summary

    def __call__(self, kind: str, name: str) -> str:
        return self._words.get(f"{kind}.{name}") or self._docstrings.get((kind, name)) or self._words["undescribed"]


def method_of(name: str, entry: Entry, words: Words) -> Method:
    trained = entry.trained
    assert trained
    recipe, describe = trained.model.recipe, Glossary(trained, words)
    features = [Part(each, describe("feature", each)) for each in recipe["features"]]
    topics = [
        Topic(words["method.decisions"], _decisions(recipe, trained.model.members, words)),
        Topic(words["method.training"], _training(entry, recipe, words)),
        Topic(words["method.network"], _network(trained, describe, words)),
        Topic(words["method.learner"], _learner(recipe, describe, words)),
        Topic(words["method.features"], words["features_intro"], features),
        _reward(recipe, describe, words),
    ]
    return Method(name, topics, yaml.safe_dump(recipe, sort_keys=False, default_flow_style=None, allow_unicode=True))


def _decisions(recipe: Recipe, members: int, words: Words) -> str:
    durations = words["comma"].join(map(str, recipe["durations"]))
    return words.sentences(
        words("choice", durations=durations),
        words("vote", members=members) if members > 1 else "",
        words("red_cap", seconds=f"{recipe['longest_red']:g}") if recipe.get("longest_red") else "",
    )


def _training(entry: Entry, recipe: Recipe, words: Words) -> str:
    if entry.run and (start := entry.run.plan.started_from):
        return words("started_from", name=start)
    teacher = recipe.get("teacher", {}).get("name")
    return words("imitated", teacher=teacher) if teacher else words["from_scratch"]


def _network(trained: Trained, describe: Glossary, words: Words) -> str:
    settings = trained.model.recipe["network"]
    parameters = sum(array[0].size for array in trained.model.weights.values())
    return words.sentences(
        words("network_is", name=settings["name"], parameters=f"{parameters:,}"),
        describe("network", settings["name"]),
        words["dueling"] if settings["dueling"] and trained.model.recipe["learner"]["name"] == "dqn" else "",
    )


def _learner(recipe: Recipe, describe: Glossary, words: Words) -> str:
    settings = recipe["learner"]
    return words.sentences(words("learner_is", name=settings["name"]), describe("learner", settings["name"]))


def _reward(recipe: Recipe, describe: Glossary, words: Words) -> Topic:
    terms = recipe["reward"]["terms"]
    parts = [Part(name, describe("term", name), f"× {weight}") for name, weight in terms.items() if weight]
    return Topic(words["method.reward"], words["reward_intro"], parts)
