"""The text of the report in English and Chinese. The terminal shares its verdicts and its account of a decision."""

import functools
import statistics
from pathlib import Path
from typing import TYPE_CHECKING, Any

from signalkit.files import read_settings
from signalkit.leaderboard.standings import FORMATS, Verdict

if TYPE_CHECKING:
    from signalkit.leaderboard.probe import Explanation

LANGUAGES = ("en", "zh")


class Words(dict[str, str]):
    """`words["key"]` is a text, and `words("key", name=...)` fills in its blanks."""

    language: str

    def __call__(self, key: str, /, **blanks: Any) -> str:
        return self[key].format(**blanks)

    def sentences(self, *sentences: str) -> str:
        return self["between_sentences"].join(filter(None, sentences))

    def starting_with(self, prefix: str) -> dict[str, str]:
        return {key.removeprefix(prefix): text for key, text in self.items() if key.startswith(prefix)}

    def scenario(self, name: str) -> str:
        return self.get(f"scenario.{name}", name)

    def verdict(self, verdict: Verdict) -> str:
        gap = format(verdict.gap, FORMATS[verdict.measure]).removesuffix(" ±?") if verdict.gap else ""
        blanks = {"first": verdict.first, "second": verdict.second, "measure": self[verdict.measure]}
        unit = "seconds" if verdict.measure == "trip_delay" else "points"
        return self(f"verdict.{verdict.kind}", gap=self(unit, count=gap), **blanks)

    def action(self, decision: "Explanation", phases: list[str]) -> str:
        """What a decision does to the lights."""
        old, new = (
            self("named_phase", phase=each, name=phases[each]) for each in (decision.previous_phase, decision.phase)
        )
        kind = "change" if old != new else "extend" if decision.seconds else "extend_by_zero"
        return self(f"action.{kind}", old=old, new=new, seconds=decision.seconds)

    def reason(self, decision: "Explanation") -> str:
        if decision.reason == "red cap":
            return self["reason.red_cap"]
        asked = [seconds for phase, seconds in decision.votes if phase == decision.phase]
        if not asked:
            return ""
        counts = {"count": len(asked), "members": len(decision.votes), "phase": decision.phase}
        kind = "tie" if decision.reason == "tie" else "majority" if len(asked) < len(decision.votes) else "all"
        vote = self(f"reason.{kind}", **counts) if len(decision.votes) > 1 else ""
        if decision.seconds and statistics.fmean(asked) < 0.5:
            why = "zero_lasts_long" if decision.phase == decision.previous_phase else "zero_new_green"
            return self.sentences(vote, self(f"reason.{why}", seconds=decision.seconds))
        mean = self("reason.mean", asked=self["comma"].join(map(str, asked))) if len(set(asked)) > 1 else ""
        return self.sentences(vote, mean)


@functools.cache
def load_words(language: str) -> Words:
    """Every file in words/ has lines of `key: [English, Chinese]`."""
    files = sorted(Path(__file__).with_name("words").glob("*.yaml"))
    words = Words({key: pair[LANGUAGES.index(language)] for file in files for key, pair in read_settings(file).items()})
    words.language = language
    return words
