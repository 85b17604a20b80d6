"""The findings in words and table cells, for the terminal, the page and the tables."""

import math
from dataclasses import dataclass

from signalkit.experiment.findings import Findings, Row
from signalkit.leaderboard.report.wording import Words


@dataclass(frozen=True)
class Summary:
    findings: Findings
    words: Words

    @property
    def measure(self) -> str:
        return self.words[f"experiment.objective.{self.findings.design.objective}"]

    @property
    def _is_delay(self) -> bool:
        return self.findings.design.objective == "trip-delay"

    def number(self, value: float, sign: str = "") -> str:
        return format(value, f"{sign}z.{2 if self._is_delay else 1}f")

    def _amount(self, count: str) -> str:
        return self.words("seconds" if self._is_delay else "points", count=count)

    def gain(self, row: Row) -> str:
        return self._amount(f"{self.number(row.gain.mean, '+')} ±{self.number(row.gain.margin)}")

    @property
    def headings(self) -> list[str]:
        variant, *others = (self.words[f"experiment.{key}"] for key in ("variant", "gain", "margin", "verdict"))
        return [variant, self.measure, *others]

    @property
    def table(self) -> list[list[str]]:
        """Each base comes before the variants that are compared with it."""
        findings, table = self.findings, []
        for base in dict.fromkeys(row.base for row in findings.rows):
            table.append([base, self.number(findings.mean(base)), "", "", ""])
            table += [self.cells(row) for row in findings.rows if row.base == base]
        return table

    def cells(self, row: Row) -> list[str]:
        name, gain = row.variant.name, row.gain
        numbers = self.number(self.findings.mean(name)), self.number(gain.mean, "+"), self.number(gain.margin)
        return [name, *numbers, self.words[f"experiment.{gain.verdict}"]]

    @property
    def headline(self) -> str:
        rows = self.findings.rows
        row = self.findings.winner or (rows[0] if len(rows) == 1 else None)
        if row is None:
            return self.words["experiment.none_better"]
        return self.words(f"experiment.is_{row.gain.verdict}", name=row.variant.name, gain=self.gain(row))

    @property
    def size(self) -> str:
        design = self.findings.design
        return self.words("experiment.size", seeds=design.seeds, games=design.games, tests=design.test_games)

    @property
    def interval(self) -> str:
        count = len(self.findings.rows)
        several = self.words("experiment.several", count=count) if count > 1 else ""
        return self.words.sentences(self.words["experiment.interval"], several)

    @property
    def remarks(self) -> list[str]:
        findings, remarks = self.findings, []
        for row in findings.rows:
            name, objective = row.variant.name, row.variant.recipe.objective
            if row.gain.is_identical:
                remarks.append(self.words("experiment.identical", name=name))
            elif row.gain.verdict == "unclear":
                remarks.append(self._how_much_more(row))
            if objective != findings.design.objective:
                remarks.append(self.words("experiment.other_objective", name=name, objective=objective))
        timeouts = {name: count for name in findings.records if (count := findings.timeouts(name))}
        return remarks + [self.words("experiment.timeouts", name=name, count=count) for name, count in timeouts.items()]

    def _how_much_more(self, row: Row) -> str:
        findings, gain = self.findings, row.gain
        size = max(abs(gain.mean), gain.margin / 2)  # a gain near 0 would ask for endless seeds
        seeds = gain.seeds_to_find(size)
        seconds = sum(record.seconds for records in findings.records.values() for record in records)
        minutes = math.ceil(seconds * (seeds / findings.design.seeds - 1) / 60)
        blanks = {"size": self._amount(self.number(size)), "seeds": seeds, "minutes": minutes}
        return self.words("experiment.more", name=row.variant.name, **blanks)
