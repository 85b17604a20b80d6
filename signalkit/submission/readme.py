"""The README in the zip: what the agent is and how its weights were trained, in Chinese and in English."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from signalkit.files import read_settings
from signalkit.leaderboard.entries import Entry
from signalkit.leaderboard.report.method import method_of
from signalkit.leaderboard.report.wording import LANGUAGES, Words, load_words
from signalkit.training.trained import Trained

README = "agent_diy/README.md"


def readme(trained: Trained, parts: Sequence[Trained] = ()) -> str:
    """`parts` are the runs that `trained` joins, if there are several."""
    return "\n\n---\n\n".join(_page(trained, parts, _words(language)) for language in ("zh", "en")) + "\n"


def _words(language: str) -> Words:
    own = read_settings(Path(__file__).with_name("readme.yaml"))
    words = Words(
        load_words(language) | {f"readme.{key}": pair[LANGUAGES.index(language)] for key, pair in own.items()}
    )
    words.language = language
    return words


def _page(trained: Trained, parts: Sequence[Trained], words: Words) -> str:
    blocks = [f"# {words('readme.title', name=trained.name)}", words("readme.made_by", digest=trained.digest)]
    entry = Entry(trained.name, trained.name, trained.package(), trained=trained)
    for topic in method_of(trained.name, entry, words).topics:
        text = topic.text
        if topic.title == words["method.training"]:
            text = _training(trained, parts, words)
        elif topic.title == words["method.decisions"] and "agent_diy/fallback.py" in trained.source:
            text = words.sentences(text, words["readme.fallback"])
        blocks += [f"## {topic.title.rstrip('.。')}", text]
        if topic.parts:
            colon = "：" if words.language == "zh" else ": "
            names = [f"`{part.name}` {part.setting}".strip() for part in topic.parts]
            blocks.append(
                "\n".join(f"- {name}{colon}{part.meaning}" for name, part in zip(names, topic.parts, strict=True))
            )
        if any("auto" in part.setting for part in topic.parts):
            blocks.append(words["readme.auto"])
    return "\n\n".join(blocks)


def _training(trained: Trained, parts: Sequence[Trained], words: Words) -> str:
    there = "readme.fine_tuned" if trained.model.recipe["platform"]["fine_tune"] else "readme.unchanged"
    paragraphs = [words.sentences(words["readme.outside"], words[there])]
    for part in parts or [trained]:
        whose = words("readme.of_run", name=part.name, learner=part.model.recipe["learner"]["name"]) if parts else ""
        stages = [_stage(stage, index == 0, words) for index, stage in enumerate(part.model.history)]
        paragraphs.append(words.sentences(whose, *stages))
    if parts:
        paragraphs.append(words("readme.first_run", name=parts[0].name))
    return "\n\n".join(paragraphs)


def _stage(stage: dict[str, Any], first: bool, words: Words) -> str:
    """One training in a model's history. Release 0.1 recorded only the teacher and the objective."""
    if stage["teacher"]:
        start = words("imitated", teacher=stage["teacher"])
    elif first:
        start = words["from_scratch" if "started_from" in stage else "readme.unrecorded"]
    else:
        start = words["readme.continued"]
    return words.sentences(
        start,
        words["readme.planner"] if stage["teacher"] == "planner" else "",
        words("readme.objective", objective=stage["objective"]),
        words("readme.games", games=stage["games"]) if "games" in stage else "",
    )
