"""An evaluation from start to finish, as the commands run it."""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Executor

from signalkit.arena.metrics import load_score_weights
from signalkit.console import progress_bar, say
from signalkit.leaderboard import export
from signalkit.leaderboard.entries import Entry
from signalkit.leaderboard.games import PlayOptions, ScheduledGame, outcome_of, play_games, submit_game
from signalkit.leaderboard.standings import Board, rank
from signalkit.leaderboard.store import ID_LENGTH, Listing, Store, game_keys
from signalkit.leaderboard.watching import show_live


def evaluate(
    entries: Sequence[Entry],
    games: Sequence[ScheduledGame],
    executor: Executor,
    store: Store | None = None,
    measure: str = "score",
    play_options: PlayOptions | None = None,
) -> Board:
    weights = load_score_weights()
    listings = _listings(entries, store)
    for entry in entries:
        if entry.run and not entry.run.finished:
            say(f"{entry.name} has not finished training; its best models so far play.")
    with progress_bar() as on_game:
        outcomes = play_games(entries, games, executor, store, play_options, on_game)
    return rank(listings, games, outcomes, weights, measure)


def _listings(entries: Sequence[Entry], store: Store | None) -> list[Listing]:
    listings = [Listing(each.digest, each.name, each.kind, each.without_weights) for each in entries]
    if not store:
        return listings
    stored = [store.register(listing) for listing in listings]
    uses = Counter(listing.name for listing in stored)  # a name that the user gave may be another entry's own
    return [
        dataclasses.replace(kept, name=f"{own.name}@{own.digest[:ID_LENGTH]}") if uses[kept.name] > 1 else kept
        for own, kept in zip(listings, stored, strict=True)
    ]


def evaluate_live(
    entries: Sequence[Entry], game: ScheduledGame, executor: Executor, measure: str, every_step: bool
) -> Board:
    """One game in sumo-gui, entry after entry. The viewer may pause it, so there is no time limit."""
    outcomes = []
    for entry in entries:
        say(f"In sumo-gui: {entry.name}, {game[0].name}, seed {game[1]}")
        outcomes.append(
            [outcome_of(submit_game(executor, show_live, entry, game, PlayOptions(every_step, time_limit=0)))]
        )
    return rank(_listings(entries, None), [game], outcomes, load_score_weights(), measure)


def recall(
    store: Store, listings: Sequence[Listing], games: Sequence[ScheduledGame], measure: str = "score"
) -> tuple[Board, dict[Listing, int]]:
    """With nothing played: the ranking of those who have all of `games`, and how many each of the others has."""
    keys = game_keys(games)
    found = {listing: store.outcomes(listing.digest, keys) for listing in listings}
    whole = {listing: list(outcomes.values()) for listing, outcomes in found.items() if len(outcomes) == len(keys)}
    partial = {listing: len(outcomes) for listing, outcomes in found.items() if listing not in whole}
    return rank(list(whole), games, list(whole.values()), load_score_weights(), measure), partial


def tell_failures(board: Board) -> None:
    for standing in board.standings:
        if first := next((row for row in standing.rows if row["error"]), None):
            lines = first["error"].strip().splitlines()
            cause = lines[-1] if lines[0].startswith("Traceback") else lines[0]
            say(f"\n{standing.entry.name} failed in {first['scenario']}, seed {first['seed']}: {cause:.300}")
            say(f"Tracebacks: {export.write_failures(standing)}")
