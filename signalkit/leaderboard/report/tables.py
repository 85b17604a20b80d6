"""The figures in the report's tables, for each measure that the reader can choose."""

import bisect
import math
from collections.abc import Sequence
from dataclasses import dataclass

from signalkit.arena.metrics import HALF_MARKS_AT, SHORT_SWITCH_COST, ScoreWeights
from signalkit.leaderboard.report.wording import Words
from signalkit.leaderboard.standings import SCORES, Board, Row, Standing, advantage, mean_of, sign
from signalkit.leaderboard.statistics import Estimate

# The gaps at which a cell's shade darkens. They are fixed, so that a very weak entry cannot hide small gaps.
POINT_SHADES = (2, 5, 15, 40, 100, 300)
SECOND_SHADES = (0.1, 0.3, 1, 3, 10, 30)


@dataclass(frozen=True)
class Cell:
    value: float | None
    gap: float | None  # how much worse than the entry that it is compared with; none for that entry
    shade: int = 0
    margin: float | None = None


class GapAxis:
    """Linear near 0 and logarithmic further out, so gaps of 10 and of 1000 can both be read."""

    def __init__(self, gaps: Sequence[Estimate], unit: float) -> None:
        ends = [gap.mean + side * (gap.margin or 0) for gap in gaps for side in (-1, 1)]
        self._unit, low, high = unit, min([0, *ends]), max([unit, *ends])
        self._start, self._end = math.asinh(low / unit), math.asinh(high / unit)
        rounds = [unit * factor * 10**power for power in range(6) for factor in (1, 3)]
        self.ticks = [tick for tick in (*(-each for each in rounds[::2]), 0, *rounds) if low <= tick <= high]

    def __call__(self, gap: float) -> float:
        """From 0 to 1."""
        return (math.asinh(gap / self._unit) - self._start) / (self._end - self._start)


class View:
    """The board as one measure sees it."""

    def __init__(self, board: Board, measure: str) -> None:
        self.measure, self.board = measure, board.ranked_by(measure)
        self.standings, self.leads = self.board.standings, self.board.gaps_to_next()
        self.shades = POINT_SHADES if measure in SCORES else SECOND_SHADES
        leader = self.standings[0]
        self.summaries = [each.summary() for each in self.standings]
        self.means = [mean_of(each.rows, measure) for each in self.standings]
        self.behind = [None, *(advantage(leader.rows, each.rows, measure) for each in self.standings[1:])]
        self.axis = GapAxis([gap for gap in self.behind if gap], unit=10 if measure in SCORES else 1)
        games = [each.by_scenario() for each in self.standings]
        self.by_scenario = {name: self._scenario([each[name] for each in games]) for name in games[0]}
        terms = leader.lost.get(measure, {})
        self.by_term = {term: self._term(term) for term in terms if term != "lost_games" or self._lost_games()}

    def _shade(self, gap: float) -> int:
        return bisect.bisect(self.shades, gap)

    def _scenario(self, games: Sequence[Sequence[Row]]) -> list[Cell]:
        """Each entry against the scenario's best, game by game."""
        means = [mean_of(rows, self.measure) for rows in games]
        merits = [(mean.count, sign(self.measure) * mean.mean) if mean else (0, 0) for mean in means]
        best, cells = games[merits.index(max(merits))], []
        for rows, mean in zip(games, means, strict=True):
            gap = None if rows is best else advantage(best, rows, self.measure)
            value = mean.mean if mean else None
            cells.append(Cell(value, gap.mean, self._shade(gap.mean), gap.margin) if gap else Cell(value, None))
        return cells

    def _lost_games(self) -> bool:
        return any(each.lost[self.measure]["lost_games"] for each in self.standings)

    def _term(self, term: str) -> list[Cell]:
        """Each entry's lost points against the leader's."""
        first, *others = [each.lost[self.measure][term] for each in self.standings]
        return [Cell(first, None), *(Cell(lost, lost - first, self._shade(lost - first)) for lost in others)]

    def total_lost(self, standing: Standing) -> float:
        return sum(standing.lost[self.measure].values())

    @property
    def most_lost(self) -> float:
        return max(map(self.total_lost, self.standings)) or 1

    @property
    def deciding_term(self) -> tuple[str, float] | None:
        """The term in which the second entry loses most to the first."""
        gaps = {term: cells[1].gap or 0 for term, cells in self.by_term.items() if len(cells) > 1}
        worst = max(gaps.items(), key=lambda pair: pair[1], default=None)
        return worst if worst and worst[1] >= 0.5 else None


def formulas(weights: ScoreWeights, words: Words) -> dict[str, str]:
    """Each score's formula, with the weights that are in use."""
    marks = {term: f"1/(1 + {words[term]}/{half:g})" for term, half in HALF_MARKS_AT.items()}
    weighted = [f"{weight:g} × " * (weight != 1) + marks.get(term, words[term]) for term, weight in weights if weight]
    return {
        "score": f"1000 × ({' + '.join(weighted)})",
        "platform_score": f"1000 × ({' + '.join(marks.values())}) − {SHORT_SWITCH_COST:g} × {words['short_switches']}",
    }
