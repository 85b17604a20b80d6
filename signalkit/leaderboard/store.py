"""The leaderboard's memory: one SQLite file of games, keyed by everything that decides a result."""

import contextlib
import dataclasses
import functools
import hashlib
import importlib.metadata
import json
import sqlite3
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from signalkit import project
from signalkit.arena.metrics import Result
from signalkit.arena.scenario import Scenario
from signalkit.errors import UserError, suggest
from signalkit.files import Format
from signalkit.leaderboard.outcome import Outcome

PATH = project.RUNS / "leaderboard.sqlite"
FORMAT = Format("leaderboard", 1, "Move the file away, and the games will be played again")
ID_LENGTH = 8
SCHEMA = (
    """CREATE TABLE entries (digest TEXT PRIMARY KEY, name TEXT NOT NULL, kind TEXT NOT NULL,
    without_weights INTEGER NOT NULL, seen REAL NOT NULL, alias TEXT UNIQUE, noted_score REAL)""",
    """CREATE TABLE games (entry TEXT, arena TEXT, scenario TEXT, seed INTEGER, every_step INTEGER,
    outcome TEXT NOT NULL, PRIMARY KEY (entry, arena, scenario, seed, every_step)) WITHOUT ROWID""",
    f"PRAGMA user_version = {FORMAT.version}",
)
REFEREES = ("arena/**/*.py", "framework/**/*.py", "leaderboard/outcome.py")
# Code that plays an earlier release's scenarios exactly as it did keeps its version, so its stored games are found.
PLAYS_AS_BEFORE = {"5ad530b7024bb94b": "161b219de2d35d6a"}  # this code's digest: release 0.1's


class GameKey(NamedTuple):
    arena: str
    scenario: str
    seed: int
    every_step: bool


@dataclass(frozen=True)
class Listing:
    """An entry without its content."""

    digest: str
    name: str
    kind: str
    without_weights: bool = False
    noted_score: float | None = None  # from the real platform


@functools.cache
def arena_version() -> str:
    """A digest of SUMO's version and of the kit's code that plays a game."""
    digest = hashlib.sha256(importlib.metadata.version("eclipse-sumo").encode())
    for path in sorted(path for pattern in REFEREES for path in Path(__file__).parent.parent.glob(pattern)):
        digest.update(path.read_text(encoding="utf-8").encode())
    version = digest.hexdigest()[:16]
    return PLAYS_AS_BEFORE.get(version, version)


def game_keys(games: Sequence[tuple[Scenario, int]], every_step: bool = False) -> list[GameKey]:
    scenarios = {id(scenario): scenario for scenario, _ in games}
    digests = {key: scenario.digest for key, scenario in scenarios.items()}
    return [GameKey(arena_version(), digests[id(scenario)], seed, every_step) for scenario, seed in games]


@contextlib.contextmanager
def open_store(path: Path = PATH) -> Iterator["Store"]:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        # Each statement commits at once, so a kill loses no finished game and other evaluations wait only briefly.
        with contextlib.closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database:
            with database:
                database.execute("BEGIN IMMEDIATE")
                (version,) = database.execute("PRAGMA user_version").fetchone()
                if version:
                    FORMAT.check(version, path)
                for statement in () if version else SCHEMA:
                    database.execute(statement)
            yield Store(database)
    except sqlite3.OperationalError as error:
        raise UserError(f"{path}: {error}; mend that, or evaluate with --no-store") from None
    except sqlite3.DatabaseError as error:
        raise UserError(f"{path}: {error}; move the file away, and games will be played afresh") from None


class Store:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._run = database.execute
        self._database = database

    def outcomes(self, entry: str, keys: Sequence[GameKey]) -> dict[GameKey, Outcome]:
        query = "SELECT outcome FROM games WHERE (entry, arena, scenario, seed, every_step) = (?, ?, ?, ?, ?)"
        found = {key: json.loads(text) for key in keys for (text,) in self._run(query, (entry, *key))}
        return {key: Outcome(**each | {"result": Result(**each["result"])}) for key, each in found.items()}

    def keep(self, entry: str, key: GameKey, outcome: Outcome) -> None:
        row = (entry, *key, json.dumps(dataclasses.asdict(outcome)))
        self._run("INSERT OR REPLACE INTO games VALUES (?, ?, ?, ?, ?, ?)", row)

    def register(self, entry: Listing) -> Listing:
        """Remember an entry, and return it with whatever name and platform score the user has given it."""
        self._run(
            """INSERT INTO entries (digest, name, kind, without_weights, seen) VALUES (?, ?, ?, ?, ?)
            ON CONFLICT (digest) DO UPDATE SET name = excluded.name, kind = excluded.kind, seen = excluded.seen""",
            (entry.digest, entry.name, entry.kind, entry.without_weights, time.time()),
        )
        alias, noted = self._run("SELECT alias, noted_score FROM entries WHERE digest = ?", (entry.digest,)).fetchone()
        return dataclasses.replace(entry, name=alias or entry.name, noted_score=noted)

    def listings(self) -> list[Listing]:
        """Where contents share a name the latest has it, and the others are NAME@ID."""
        listings: dict[str, Listing] = {}
        query = """SELECT digest, coalesce(alias, name), kind, without_weights, noted_score FROM entries
        ORDER BY alias IS NULL, seen DESC"""
        for digest, name, kind, without_weights, noted in self._run(query):
            shown = f"{name}@{digest[:ID_LENGTH]}" if name in listings else name
            listings[shown] = Listing(digest, shown, kind, bool(without_weights), noted)
        return list(listings.values())

    def find(self, name: str) -> Listing:
        listings = {listing.name: listing for listing in self.listings()}
        if not listings:
            raise UserError(f"{name}: the leaderboard is empty; evaluate an entry first")
        if name not in listings:
            raise UserError(f"{name}: no such entry on the leaderboard; {suggest(name, listings)}")
        return listings[name]

    def rename(self, name: str, new_name: str) -> None:
        digest = self.find(name).digest
        if not new_name.strip() or any(each.name == new_name and each.digest != digest for each in self.listings()):
            raise UserError(f"--rename: '{new_name}' is blank or taken; choose another name")
        self._run("UPDATE entries SET alias = ? WHERE digest = ?", (new_name, digest))

    def note(self, name: str, platform_score: float) -> None:
        self._run("UPDATE entries SET noted_score = ? WHERE digest = ?", (platform_score, self.find(name).digest))

    def remove(self, name: str) -> None:
        digest = self.find(name).digest
        with self._database:
            self._run("BEGIN IMMEDIATE")
            self._run("DELETE FROM games WHERE entry = ?", (digest,))
            self._run("DELETE FROM entries WHERE digest = ?", (digest,))
