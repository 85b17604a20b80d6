import itertools

import numpy as np
import pytest

from signalkit.arena.game import junction_of, play
from signalkit.arena.metrics import ScoreWeights
from signalkit.arena.scenario import load_scenario, load_suite
from signalkit.baselines import load_baseline

DEFAULT, RANGES, FAMILY = load_scenario("default"), load_scenario("platform-ranges"), load_suite("platform-like")


def played(baseline, seed, scenario=DEFAULT, **how):
    return play(scenario, seed, baseline.player(junction_of(scenario), seed), **how)


def test_every_world_is_pinned_to_values_that_training_draws():
    for world, table in itertools.product(FAMILY, ("roads", "demand", "drivers", "rules")):
        for name, value in getattr(world, table):
            drawn = getattr(getattr(RANGES, table), name)
            if isinstance(value, tuple):
                assert drawn[0] <= value[0] == value[1] <= drawn[1], name
            elif isinstance(value, list):
                assert all(each in drawn for each in value), name
    assert RANGES.drivers.patience is None
    assert FAMILY[0] == DEFAULT.changed({"name": "normal"})


@pytest.mark.parametrize("world", FAMILY, ids=lambda world: world.name)
def test_random_play_looks_as_on_the_platform_in_every_world(world):
    games = [played(load_baseline("random"), seed, world, trips=False) for seed in range(10)]
    assert np.mean([game.platform_score for game in games]) == pytest.approx(1410, rel=0.15)
    assert 0.3 < np.mean([game.delay - game.wait for game in games]) < 2


@pytest.mark.parametrize(
    ("name", "changes", "games", "platform", "within"),
    [
        ("random", {}, 16, 1410, 0.1),
        ("random", {"shortest": 23, "longest": 23}, 8, 1235, 0.1),
        ("hold", {}, 16, 757, 0.15),
    ],
)
def test_blind_players_score_about_what_they_do_on_the_platform(name, changes, games, platform, within):
    baseline = load_baseline(name).changed(changes)
    assert np.mean([played(baseline, seed).platform_score for seed in range(games)]) == pytest.approx(
        platform, rel=within
    )


def test_drivers_who_give_up_still_count_in_trip_delay_and_backlog():
    def held(patience):
        seen = set()
        scenario = DEFAULT.changed({"env_conf": {"max_step": 600}, "drivers": {"patience": patience}})
        return played(load_baseline("hold"), 1, scenario, watch=lambda game: seen.update(game.traffic.seen)), seen

    (leaving, met), (staying, also_met) = held(60), held(None)
    assert met == also_met
    assert leaving.queue < staying.queue / 2
    assert leaving.queue + leaving.backlog == pytest.approx(staying.queue + staying.backlog, rel=0.05)
    assert leaving.trip_delay == pytest.approx(staying.trip_delay, rel=0.03)
    assert leaving.longest_wait == pytest.approx(staying.longest_wait, abs=1)


@pytest.mark.parametrize("world", FAMILY, ids=lambda world: world.name)
def test_starving_a_phase_until_its_drivers_give_up_does_not_pay(world):
    def cycling(phases):
        order = itertools.cycle(phases)
        return play(world, 1, lambda observation, extra_info: [0, next(order), 6])

    fair = cycling(range(4))
    for served in itertools.combinations(range(4), 3):
        starving = cycling(served)
        assert starving.platform_score < fair.platform_score
        assert starving.score(ScoreWeights()) < fair.score(ScoreWeights())
        assert starving.trip_delay > fair.trip_delay
