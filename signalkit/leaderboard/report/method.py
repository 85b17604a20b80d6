"""How a model was made, in sentences. It is read from the model's own recipe and code, without running either."""

import ast
import contextlib
import math
from dataclasses import dataclass, field

import yaml

from signalkit.leaderboard.report.wording import Words
from signalkit.training.model_file import Model
from signalkit.training.recipe import Recipe
from signalkit.training.run import Run
from signalkit.training.trained import Trained

PLANNERS = ("planner", "lookahead")
OPTIMIZERS = {"soap": "SOAP", "adam": "Adam", "rmsprop": "RMSprop"}
OBJECTIVE_TERMS = {  # the other terms count for nothing if their weight is `auto`
    "platform": {"queue", "delay", "wait", "short_switch"},
    "score": {"queue", "delay", "speed"},
    "scores": {"queue", "delay", "wait", "short_switch", "speed"},
    "trip-delay": {"time_loss"},
}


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
                        self._note(file, each)

    def _note(self, file: str, definition: ast.FunctionDef | ast.ClassDef) -> None:
        summary = " ".join((ast.get_docstring(definition) or "").partition("\n\n")[0].split())
        if "/algorithm/" in file and isinstance(definition, ast.ClassDef):
            self._docstrings["learner", _plain(definition.name)] = summary
        for decorator in map(ast.unparse, definition.decorator_list):  # @term, @feature("lane") or @network("mine")
            kind, _, arguments = decorator.partition("(")
            name = arguments.partition(",")[0] if kind == "network" else definition.name
            self._docstrings[kind, _plain(name)] = summary

    def __call__(self, kind: str, name: str) -> str:
        own = self._docstrings.get((kind, _plain(name)))
        return self._words.get(f"{kind}.{name}") or own or self._words["undescribed"]


def _plain(name: str) -> str:
    """So that `my-learner` finds MyLearner."""
    return "".join(filter(str.isalnum, name)).lower()


def method_of(name: str, trained: Trained, run: Run | None, words: Words) -> Method:
    model, recipe, describe = trained.model, trained.model.settings, Glossary(trained, words)
    features = [Part(each, describe("feature", each)) for each in recipe.features]
    topics = [
        Topic(words["method.decisions"], _decisions(recipe, model.members, words)),
        Topic(words["method.training"], _training(model, run, words)),
        Topic(words["method.network"], _network(model, recipe, describe, words)),
        Topic(words["method.learner"], _learner(recipe, describe, words)),
        Topic(words["method.features"], words["features_intro"], features),
        _reward(recipe, describe, words),
    ]
    settings = yaml.safe_dump(
        model.recipe, sort_keys=False, default_flow_style=None, allow_unicode=True, width=math.inf
    )
    return Method(name, topics, settings)


def _decisions(recipe: Recipe, members: int, words: Words) -> str:
    return words.sentences(
        words("choice", durations=words["comma"].join(map(str, recipe.durations))),
        words("vote", members=members) if members > 1 else "",
        words("red_cap", seconds=f"{recipe.longest_red:g}") if recipe.longest_red else "",
    )


def _training(model: Model, run: Run | None, words: Words) -> str:
    """Every training that led to these weights, the earliest first."""
    if model.format == 1 and run and run.plan.started_from:  # release 0.1 did not record what came before
        return words("unknown_start", name=run.plan.started_from)
    sentences = []
    for each in model.history:
        if start := each.get("started_from"):
            sentences.append(words("continued", name=start))
        elif teacher := each["teacher"]:
            kind = teacher if teacher in PLANNERS else "rule"
            sentences.append(words("imitated", teacher=words(f"teacher.{kind}", name=teacher)))
        else:
            sentences.append(words["from_scratch"])
        sentences.append(words("aimed", objective=words[f"objective.{each['objective']}"]))
        if "games" in each:
            sentences.append(words("played", games=each["games"]))
    return words.sentences(*sentences)


def _network(model: Model, recipe: Recipe, describe: Glossary, words: Words) -> str:
    parameters = sum(array[0].size for array in model.weights.values())
    return words.sentences(
        words("network_is", name=recipe.network.name, parameters=f"{parameters:,}"),
        describe("network", recipe.network.name),
        words["dueling"] if recipe.network.dueling and recipe.learner.name == "dqn" else "",
    )


def _learner(recipe: Recipe, describe: Glossary, words: Words) -> str:
    learner, is_dqn = recipe.learner, recipe.learner.name == "dqn"
    used = {
        "double": is_dqn and learner.target == "double",
        "target": is_dqn and learner.target != "none",
        "gap": is_dqn and learner.gap,
        "multi_step": is_dqn and learner.multi_step > 1,
        "squash": learner.squash,
        "averaging": learner.averaging < 1,
    }
    methods = [words(f"uses.{key}", steps=learner.multi_step) for key, is_used in used.items() if is_used]
    optimizer = OPTIMIZERS.get(learner.optimizer, learner.optimizer)
    return words.sentences(
        words("learner_is", name=learner.name),
        describe("learner", learner.name),
        words("uses", methods=words["comma"].join(methods)) if methods else "",
        words("optimised", optimizer=optimizer, rate=learner.rate, batch=learner.batch, discount=learner.discount),
    )


def _reward(recipe: Recipe, describe: Glossary, words: Words) -> Topic:
    terms = {
        name: weight
        for name, weight in recipe.reward.terms.items()
        if (name in OBJECTIVE_TERMS[recipe.objective] if weight == "auto" else weight)
    }
    parts = [
        Part(name, describe("term", name), words["auto"] if weight == "auto" else f"× {weight:g}")
        for name, weight in terms.items()
    ]
    text = words.sentences(
        words["reward_intro"],
        words["auto_means"] if "auto" in terms.values() else "",
        words["rebalanced"] if recipe.reward.normalise or recipe.reward.adapt else "",
        words["duration_terms"] if recipe.reward.duration_terms else "",
    )
    return Topic(words["method.reward"], text, parts)
