"""Which games are played, and playing them: every entry meets the same ones."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, as_completed
from dataclasses import dataclass
from typing import TypeVar

from signalkit import seeds
from signalkit.arena.scenario import Scenario
from signalkit.errors import UserError, suggest
from signalkit.framework.package import Package
from signalkit.leaderboard.entries import Entry
from signalkit.leaderboard.outcome import Outcome, play_outcome
from signalkit.leaderboard.store import Store, game_keys
from signalkit.workers import CallFailed, in_new_worker, in_worker

T = TypeVar("T")
ScheduledGame = tuple[Scenario, int]  # with its seed
Fixture = ScheduledGame
DEFAULT_GAMES = 24  # in all, shared among the scenarios
MOST_GAMES = 100_000


@dataclass(frozen=True)
class PlayOptions:
    """How entries are asked to play."""

    every_step: bool = False
    time_limit: float = 120  # seconds for each thousand steps, after which a game is lost; 0 for no limit


def schedule(scenarios: Sequence[Scenario], games: int | None = None, first_seed: int = 1) -> list[ScheduledGame]:
    """Seeds are dealt round the scenarios: no two games share traffic, and asking for more keeps the earlier ones."""
    count = (games or math.ceil(DEFAULT_GAMES / len(scenarios))) * len(scenarios)
    if count > MOST_GAMES:
        raise UserError(f"--games {games}: an entry plays at most {MOST_GAMES} games in all")
    dealt = seeds.leaderboard_seeds(first_seed, count)
    return [(scenarios[number % len(scenarios)], seed) for number, seed in enumerate(dealt)]


def pick_game(text: str, scenarios: Sequence[Scenario]) -> ScheduledGame:
    """The game that SCENARIO:SEED names."""
    name, _, seed = text.rpartition(":")
    by_name = {scenario.name: scenario for scenario in scenarios}
    if not (name and seed.isdecimal() and int(seed) in seeds.LEADERBOARD):
        raise UserError(f"--replay {text}: write it as SCENARIO:SEED, such as {scenarios[0].name}:1")
    if name not in by_name:
        raise UserError(f"--replay {text}: no scenario '{name}' is being played; {suggest(name, by_name)}")
    return by_name[name], int(seed)


def submit_game(
    executor: Executor, function: Callable[..., T], entry: Entry, game: ScheduledGame, options: PlayOptions
) -> Future[T]:
    """Call `function` as `play_outcome` is called, in a process that holds the entry."""
    package, baseline = (entry.content, None) if isinstance(entry.content, Package) else (None, entry.content)
    scenario, seed = game
    timeout = options.time_limit * max(1, scenario.step_limit / 1000)
    # At some networks, who gives way depends on where libsumo puts the links in memory. On a used heap that varies.
    call = in_new_worker if scenario.network else in_worker
    return executor.submit(call, package, function, baseline, scenario, seed, options.every_step, timeout=timeout)


def play_games(
    entries: Sequence[Entry],
    games: Sequence[ScheduledGame],
    executor: Executor,
    store: Store | None = None,
    options: PlayOptions | None = None,
    on_game: Callable[[int, int], None] | None = None,
) -> list[list[Outcome]]:
    """Outcomes by entry, then by game. Only what `store` lacks is played; `on_game` hears (played, to be played)."""
    options = options or PlayOptions()
    keys = game_keys(games, options.every_step)
    unique = {entry.digest: entry for entry in entries}
    known = {digest: store.outcomes(digest, keys) if store else {} for digest in unique}
    lacking = [
        [(entry, game, key) for game, key in zip(games, keys, strict=True) if key not in known[digest]]
        for digest, entry in unique.items()
    ]
    # Each entry's first game, so that the cores start on different entries. Then entry by entry, since a cluster takes
    # games in order, and a change of package restarts a worker.
    order = [each for own in lacking for each in own[:1]] + [each for own in lacking for each in own[1:]]
    playing = {submit_game(executor, play_outcome, entry, game, options): (entry, key) for entry, game, key in order}
    for played, future in enumerate(as_completed(playing), start=1):
        entry, key = playing[future]
        outcome = known[entry.digest][key] = outcome_of(future)
        if store and outcome.result:  # a lost game is tried again next time: the machine may have been at fault
            store.keep(entry.digest, key, outcome)
        if on_game:
            on_game(played, len(playing))
    return [[known[entry.digest][key] for key in keys] for entry in entries]


def outcome_of(future: Future[Outcome]) -> Outcome:
    try:
        return future.result()
    except CallFailed as failure:
        return Outcome(None, error=str(failure))
