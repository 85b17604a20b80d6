"""The README in the zip: what the agent is and how its weights were trained, in Chinese and in English."""

from collections.abc import Sequence
from pathlib import Path

from signalkit.files import read_settings
from signalkit.leaderboard.report.method import method_of
from signalkit.leaderboard.report.wording import LANGUAGES, Words, load_words
from signalkit.training.run import Run
from signalkit.training.trained import Trained

README = "agent_diy/README.md"
Part = tuple[Trained, Run | None]  # models, with the run that trained them


def readme(trained: Trained, parts: Sequence[Part] = ()) -> str:
    """`parts` say where `trained` came from: one run, or the several that it joins."""
    return (
        "\n\n---\n\n".join(_page(trained, parts or [(trained, None)], _words(language)) for language in ("zh", "en"))
        + "\n"
    )


def _words(language: str) -> Words:
    own = read_settings(Path(__file__).with_name("readme.yaml"))
    words = Words(
        load_words(language) | {f"readme.{key}": pair[LANGUAGES.index(language)] for key, pair in own.items()}
    )
    words.language = language
    return words


def _page(trained: Trained, parts: Sequence[Part], words: Words) -> str:
    blocks = [f"# {words('readme.title', name=trained.name)}", words("readme.made_by", digest=trained.digest)]
    for topic in method_of(trained.name, trained, None, words).topics:
        text = topic.text
        if topic.title == words["method.training"]:
            text = _training(trained, parts, words)
        elif topic.title == words["method.decisions"] and "agent_diy/fallback.py" in trained.source:
            text = words.sentences(text, words["readme.fallback"])
        blocks += [f"## {topic.title.rstrip('.。')}", text]
        if topic.parts:
            blocks.append(
                "\n".join(
                    words("readme.weighted" if each.setting else "readme.item", **vars(each)) for each in topic.parts
                )
            )
    return "\n\n".join(blocks)


def _training(trained: Trained, parts: Sequence[Part], words: Words) -> str:
    there = "readme.fine_tuned" if trained.model.recipe["platform"]["fine_tune"] else "readme.unchanged"
    paragraphs = [words.sentences(words["readme.outside"], words[there])]
    for part, run in parts:
        topics = {topic.title: topic.text for topic in method_of(part.name, part, run, words).topics}
        whose = words("readme.of_run", name=part.name, learner=part.model.recipe["learner"]["name"])
        paragraphs.append(words.sentences(whose if len(parts) > 1 else "", topics[words["method.training"]]))
    if len(parts) > 1:
        paragraphs.append(words("readme.first_run", name=parts[0][0].name))
    return "\n\n".join(paragraphs)
