"""Games that release 0.1 kept on a leaderboard are still found, because they still play the same."""

import pytest
from arena_helpers import cycling

from signalkit.arena.game import play
from signalkit.arena.scenario import load_suite
from signalkit.leaderboard.store import arena_version

CONTEST = {scenario.name: scenario for scenario in load_suite("contest")}


@pytest.mark.parametrize(
    ("name", "digest", "platform_score", "trip_delay"),
    [
        ("accident", "a8bf8cdc216df626", 554.361967, 73.352752),
        ("rule-breakers", "6b979c1c3d979f1c", 603.676308, 68.860959),
    ],
)
def test_a_scenario_has_the_digest_and_results_of_release_0_1(name, digest, platform_score, trip_delay):
    result = play(CONTEST[name], 1, cycling(9))
    assert CONTEST[name].digest == digest
    assert (result.platform_score, result.trip_delay) == pytest.approx((platform_score, trip_delay))


def test_a_new_setting_changes_the_digest_only_when_it_is_used():
    normal = CONTEST["normal"]
    assert normal.changed({"rules": {"min_green": 0}}).digest == normal.digest
    assert normal.changed({"rules": {"min_green": 2}}).digest != normal.digest


def test_the_arena_has_the_version_of_release_0_1():
    assert arena_version() == "161b219de2d35d6a", (
        f"The arena's code has changed. If every game still plays as before, make {arena_version()} the key of "
        "PLAYS_AS_BEFORE in leaderboard/store.py. If not, remove that table and this test."
    )
