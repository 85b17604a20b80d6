"""A board as tables that fit 80 columns."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence

from signalkit.console import say, table, wrapped
from signalkit.leaderboard.report.wording import load_words
from signalkit.leaderboard.standings import FORMATS, Board, Standing, mean_of
from signalkit.leaderboard.statistics import figure
from signalkit.leaderboard.store import Listing

TITLES = {"score": "score", "platform_score": "platform score", "trip_delay": "trip delay"}
DETAILS = {
    "queue": "queue",
    "delay": "delay",
    "speed": "speed",
    "wait": "wait",
    "longest_wait": "longest\nwait",
    "short_switches": "short\nswitches",
    "backlog": "backlog",
    "timeouts": "timed\nout",
}
SCENARIOS_ACROSS = 8


def show(board: Board) -> None:
    leader = board.standings[0]
    scenarios = list(leader.by_scenario())
    where = scenarios[0] if len(scenarios) == 1 else f"{len(scenarios)} scenarios"
    seeds = f"seeds {leader.rows[0]['seed']}-{leader.rows[-1]['seed']}"
    say(f"Ranked by {TITLES[board.measure]}. Games per entry: {len(leader.rows)} ({where}, {seeds}).\n")
    _show_ranking(board)
    say("\n± is a 95% confidence interval. 'lead' is the gap to the next entry in the same")
    say("games. ~ marks a lead that is too small to tell the two entries apart.")
    for line in _remarks(board):
        say(line)
    say()
    _show_details(board)
    for start in range(0, len(scenarios) if len(scenarios) > 1 else 0, SCENARIOS_ACROSS):
        say()
        _show_by_scenario(board, scenarios[start : start + SCENARIOS_ACROSS])
    for number, standing in enumerate(each for each in board.standings if each.votes):
        say("\n" * (not number) + f"Votes of {standing.entry.name}: {_vote_shares(standing.votes)}")
    show_verdicts(board)


def show_verdicts(board: Board) -> None:
    words = load_words("en")
    for number, verdict in enumerate(board.verdicts()):
        say("\n" * (not number) + wrapped(words.verdict(verdict)))
    if board.verdicts() and board.has_trained_models:
        say(f"\n{wrapped(words['only_these_models'])}\n    signalkit experiment")


def show_unranked(entries: Mapping[Listing, int], games: int) -> None:
    say("\nThese are not ranked. They have not played all the games in this arena version.\n")
    rows = [[entry.name, f"{kept} of {games}", figure(entry.noted_score, "g")] for entry, kept in entries.items()]
    say(table(["entry", "games", "noted platform score"], rows))


def _label(standing: Standing) -> str:
    return standing.entry.name + " *" * standing.without_weights + " !" * bool(standing.count("error"))


def _show_ranking(board: Board) -> None:
    rows = []
    for rank, (standing, gap) in enumerate(zip(board.standings, board.gaps_to_next(), strict=True), start=1):
        means = [figure(mean_of(standing.rows, key), FORMATS[key]) for key in TITLES]
        lead = f"{'' if gap.clear_of_zero else '~ '}{gap:{FORMATS[board.measure]}}" if gap else ""
        rows.append([str(rank), _label(standing), *means, lead])
    say(table(["#", " entry", "score", "platform", "trip delay", "lead"], rows, texts=2))


def _remarks(board: Board) -> Iterator[str]:
    for standing in board.standings:
        name = standing.entry.name
        if standing.load_error:
            yield f"* {name} may have played without weights. It logged: {standing.load_error:.200}"
        elif standing.without_weights:
            yield f"* {name} has no checkpoint, and played without weights."
        if failures := standing.count("error"):
            yield f"! {name} failed in {failures} of {len(standing.rows)} games. A failed game scores 0."
        if standing.entry.noted_score is not None:
            yield f"{name} scored {standing.entry.noted_score:g} on the real platform, as you noted."


def _show_details(board: Board) -> None:
    summaries = [standing.summary() for standing in board.standings]
    rows = [[each["name"], *(figure(each[key], FORMATS[key]) for key in DETAILS)] for each in summaries]
    say(table(["entry", *DETAILS.values()], rows))


def _show_by_scenario(board: Board, scenarios: Sequence[str]) -> None:
    rows = []
    for standing in board.standings:
        groups = standing.by_scenario()
        means = [mean_of(groups[name], board.measure) for name in scenarios]
        rows.append([standing.entry.name, *(figure(mean and mean.mean, FORMATS[board.measure]) for mean in means)])
    headings = ["\n".join(textwrap.wrap(name, 8)) for name in scenarios]
    say(table([TITLES[board.measure], *headings], rows))


def _vote_shares(votes: dict[str, int]) -> str:
    decisions = sum(votes.values())
    shares = ", ".join(f"{split} in {count / decisions:.1%}" for split, count in votes.items())
    return f"{shares} of {decisions} decisions."
