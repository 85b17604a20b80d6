"""From games to a ranking. `Board` is what the terminal, the JSON, the CSV and the report all show."""

import dataclasses
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from signalkit.arena.metrics import HALF_MARKS_AT, SHORT_SWITCH_COST, ScoreWeights
from signalkit.leaderboard.games import ScheduledGame
from signalkit.leaderboard.outcome import Outcome
from signalkit.leaderboard.statistics import Estimate, estimate, paired_difference
from signalkit.leaderboard.store import ID_LENGTH, Listing, arena_version

Row = dict[str, Any]  # one game of one entry
JSON_VERSION = 1
MEASURES = {"score": "score", "platform": "platform_score", "trip-delay": "trip_delay"}  # by --rank-by
SCORES = ("score", "platform_score")
MEANS = ("queue", "delay", "speed", "wait", "short_switches", "backlog")
FORMATS = {
    "score": ".0f",
    "platform_score": ".0f",
    "trip_delay": ".1f",
    "queue": ".2f",
    "delay": ".2f",
    "speed": ".3f",
    "wait": ".2f",
    "longest_wait": ".0f",
    "short_switches": ".1f",
    "backlog": ".1f",
    "timeouts": "d",
}


def sign(measure: str) -> int:
    """1 where more is better."""
    return -1 if measure == "trip_delay" else 1


def advantage(rows: Sequence[Row], others: Sequence[Row], measure: str) -> Estimate | None:
    """How much better `rows` are than `others`, on the games for which both have the measure."""
    pairs = [(one[measure], other[measure]) for one, other in zip(rows, others, strict=True)]
    both = [pair[:: sign(measure)] for pair in pairs if None not in pair]
    return paired_difference(*zip(*both, strict=True)) if both else None


def mean_of(rows: Sequence[Row], key: str) -> Estimate | None:
    values = [row[key] for row in rows if row[key] is not None]
    return estimate(values) if values else None


@dataclass(frozen=True)
class Standing:
    entry: Listing
    index: int  # among the entries as they were given
    rows: list[Row]
    votes: dict[str, int]
    lost: dict[str, dict[str, float]]  # by score, then by term: the mean points lost from full marks
    load_error: str | None

    @property
    def without_weights(self) -> bool:
        return self.entry.without_weights or bool(self.load_error)

    def count(self, flag: str) -> int:
        return sum(bool(row[flag]) for row in self.rows)

    def by_scenario(self) -> dict[str, list[Row]]:
        groups = defaultdict(list)
        for row in self.rows:
            groups[row["scenario"]].append(row)
        return groups

    def summary(self) -> Row:
        return {
            "name": self.entry.name,
            **_summary(self.rows),
            "id": self.entry.digest[:ID_LENGTH],
            "kind": self.entry.kind,
            "without_weights": self.without_weights,
            "load_error": self.load_error,
            "noted_platform_score": self.entry.noted_score,
            "votes": self.votes,
        }


@dataclass(frozen=True)
class Verdict:
    """What the games say of the first two entries in one measure."""

    measure: str
    first: str
    second: str
    gap: Estimate | None

    @property
    def kind(self) -> str:
        if self.gap is None or self.gap.margin is None:
            return "one_game" if self.gap else "no_games"
        if self.gap.clear_of_zero:
            return "ahead" if self.gap.mean > 0 else "lost_fewer"
        return "close" if self.gap.margin else "equal"


@dataclass(frozen=True)
class Board:
    standings: list[Standing]  # best first
    measure: str
    weights: ScoreWeights

    def ranked_by(self, measure: str) -> "Board":
        def merit(standing: Standing) -> tuple[int, float, int]:
            # Trip delay has no worst value to give a lost game, so losing one must not raise an entry.
            lost = standing.count("timed_out") + standing.count("error") if measure == "trip_delay" else 0
            mean = mean_of(standing.rows, measure)
            return lost, -sign(measure) * mean.mean if mean else math.inf, standing.index

        return Board(sorted(self.standings, key=merit), measure, self.weights)

    def verdicts(self) -> list[Verdict]:
        """On the ranking's measure, and then on each score. One entry alone gets none."""
        if len(self.standings) < 2:
            return []
        boards = map(self.ranked_by, dict.fromkeys([self.measure, *SCORES]))
        return [
            Verdict(
                board.measure, board.standings[0].entry.name, board.standings[1].entry.name, board.gaps_to_next()[0]
            )
            for board in boards
        ]

    @property
    def has_trained_models(self) -> bool:
        return any(standing.entry.kind != "baseline" for standing in self.standings)

    def gaps_to_next(self) -> list[Estimate | None]:
        pairs = itertools.pairwise(self.standings)
        return [*(advantage(upper.rows, lower.rows, self.measure) for upper, lower in pairs), None]

    def to_json(self) -> Row:
        leader = self.standings[0]
        entries = [
            standing.summary()
            | {
                "rank": rank,
                "ahead_of_next": _gap(gap),
                "behind_leader": {key: _gap(advantage(leader.rows, standing.rows, key)) for key in MEASURES.values()},
                "lost_points": standing.lost,
                "scenarios": {name: _summary(rows) for name, rows in standing.by_scenario().items()},
                "results": standing.rows,
            }
            for rank, (standing, gap) in enumerate(zip(self.standings, self.gaps_to_next(), strict=True), start=1)
        ]
        facts = {"version": JSON_VERSION, "arena": arena_version(), "ranked_by": self.measure}
        return facts | {"weights": self.weights.model_dump(), "entries": entries}


def rank(
    entries: Sequence[Listing],
    games: Sequence[ScheduledGame],
    outcomes: Sequence[Sequence[Outcome]],
    weights: ScoreWeights,
    measure: str = "score",
) -> Board:
    standings = [_standing(entry, index, games, outcomes[index], weights) for index, entry in enumerate(entries)]
    return Board(standings, measure, weights).ranked_by(measure)


def _standing(
    entry: Listing, index: int, games: Sequence[ScheduledGame], outcomes: Sequence[Outcome], weights: ScoreWeights
) -> Standing:
    votes: Counter[str] = Counter()
    for outcome in outcomes:
        votes.update(outcome.votes)
    losses = [_lost_points(outcome, weights) for outcome in outcomes]
    lost = {
        score: {term: fmean(each[score][term] for each in losses) for term in terms}
        for score, terms in losses[0].items()
    }
    rows = [_row(game, outcome, weights) for game, outcome in zip(games, outcomes, strict=True)]
    load_error = next((outcome.load_error for outcome in outcomes if outcome.load_error), None)
    return Standing(entry, index, rows, dict(sorted(votes.items(), reverse=True)), lost, load_error)


def _row(game: ScheduledGame, outcome: Outcome, weights: ScoreWeights) -> Row:
    result = outcome.result
    measured = dataclasses.asdict(result) if result else {}
    return {
        "scenario": game[0].name,
        "seed": game[1],
        "score": result.score(weights) if result else 0.0,
        "platform_score": result.platform_score if result else 0.0,
        **{key: measured.get(key) for key in (*MEANS, "longest_wait")},
        "trip_delay": result.trip_delay if result and not result.timed_out else None,  # a cut game would flatter it
        "timed_out": bool(result and result.timed_out),
        "error": outcome.error,
    }


def _lost_points(outcome: Outcome, weights: ScoreWeights) -> dict[str, dict[str, float]]:
    result = outcome.result if outcome.result and not outcome.result.timed_out else None
    lost = {}
    for score, terms in (("score", dict(weights)), ("platform_score", dict.fromkeys(HALF_MARKS_AT, 1))):
        lost[score] = {term: weight * (1000 - result.marks(term)) if result else 0 for term, weight in terms.items()}
        lost[score]["lost_games"] = 0 if result else 1000 * sum(terms.values())
    lost["platform_score"]["short_switches"] = SHORT_SWITCH_COST * result.short_switches if result else 0
    return lost


def _summary(rows: Sequence[Row]) -> Row:
    means = {key: mean_of(rows, key) for key in (*MEASURES.values(), *MEANS)}
    return {
        **{key: mean and mean.mean for key, mean in means.items()},
        "longest_wait": max((row["longest_wait"] for row in rows if not row["error"]), default=None),
        "timeouts": sum(row["timed_out"] for row in rows),
        "failures": sum(bool(row["error"]) for row in rows),
        "games": len(rows),
        "margins": {key: mean and mean.margin for key, mean in means.items() if key in MEASURES.values()},
    }


def _gap(gap: Estimate | None) -> Row | None:
    return {"mean": gap.mean, "margin": gap.margin, "clear": gap.clear_of_zero} if gap else None
