"""The settings for traffic and signals like a video game's."""

import itertools

import pytest
from arena_helpers import STEP, cycling, hold, plain, send, steps_of

from signalkit.arena.env import Env
from signalkit.arena.game import Game, play

BRISK = {"acceleration": 15, "braking": 30, "headway": STEP}


def trace(scenario, player):
    """For each step: the lights that SUMO shows, and whether a gate follows."""
    with Game(scenario, 1, trips=False) as game:
        shown = game.simulation.trafficlight.getRedYellowGreenState
        return [(shown(game.stage.site.signal), game.signal.gate) for _ in steps_of(game, player)]


def test_brisk_drivers_stop_dead_and_start_at_once(monkeypatch):
    send(monkeypatch, [(0, 8)])
    actions, speeds = iter([[0, 0, 25], [0, 1, 60]]), []

    def watch(game):
        speeds.extend(each.speed for each in game.traffic.approaching)

    result = play(plain(steps=60, drivers=BRISK), 1, lambda *_: next(actions), watch=watch)
    assert result.longest_wait > 10
    assert sum(0.1 < speed < 9.9 for speed in speeds) <= 1


@pytest.mark.parametrize("drivers", [BRISK, {"acceleration": 5, "braking": 10, "headway": 0.7}])
def test_brisk_drivers_who_run_the_yellow_never_collide_or_vanish(drivers):
    scenario = plain(
        env_conf={"speed_limit": 14, "traffic_accidents": {"random_count": 1}},
        demand={"vehicles_per_hour": 2500},
        drivers=drivers | {"yellow_running": 2.5, "lane_changing": 1},
    )
    with Game(scenario, 1, trips=False) as game:
        ask, approached, crossed = game.simulation, set(), set()
        for _ in steps_of(game, cycling(6)):
            assert not ask.simulation.getCollidingVehiclesNumber()
            approaching = {each.name for each in game.traffic.approaching if each.name.isdecimal()}
            crossed |= set(ask.vehicle.getIDList()) - approaching
            approached |= approaching
            assert approached <= approaching | crossed
    assert len(crossed) > 300


def test_a_driver_runs_only_the_start_of_a_yellow(monkeypatch):
    send(monkeypatch, [(0, 10)])  # it reaches the line after about 15.5 s

    def stops(yellow_running):
        actions = itertools.chain([[0, 0, 14]], itertools.repeat([0, 1, 60]))
        scenario = plain(steps=50, drivers=BRISK | {"yellow_running": yellow_running})
        return play(scenario, 1, lambda *_: next(actions)).longest_wait > 0

    assert [stops(seconds) for seconds in (0, 0.5, 2.5)] == [True, True, False]


def test_late_actions_shift_the_lights_but_not_the_gates():
    (lights, gates), (late_lights, late_gates) = (
        zip(*trace(plain(steps=60, rules={"action_delay": steps}), cycling(4)), strict=True) for steps in (0, 2)
    )
    assert late_gates == gates
    assert late_lights == lights[:1] * 2 + lights[:-2] != lights


@pytest.mark.parametrize(
    ("rules", "new_green", "extension"),
    [({}, 1, 1), ({"min_green": 3}, 5, 1), ({"min_green": 2, "min_extension": 2}, 3, 3)],
)
def test_a_minimum_lengthens_new_greens_or_extensions(rules, new_green, extension):
    actions = itertools.chain([[0, 0, 10]], itertools.repeat([0, 1, 0]))
    steps = trace(plain(steps=40, rules=rules | {"zero_seconds": 0}), lambda *_: next(actions))
    first, second, third, *_ = (step for step, (_, gate) in enumerate(steps) if gate)
    assert (second - first, third - second) == (5 + new_green, extension)


def test_vehicles_out_of_sight_are_scored_but_not_listed():
    def played(sight):
        distances = []

        def player(observation, _):
            frame = observation["frame_state"]
            listed = [each for each in frame["vehicles"] if each["target_junction"] == 0]
            assert sum(lane["v_count"] for lane in frame["lanes"][:14]) == len(listed)
            distances.extend(each["position_in_lane"]["y"] for each in listed)
            return hold()

        return play(plain(steps=100, roads={"sight": sight}), 1, player, every_step=True), max(distances)

    (whole, farthest), (short, farthest_in_sight) = played(None), played(60)
    assert short == whole
    assert 53 <= farthest_in_sight <= 60 < farthest


def test_a_cap_holds_vehicles_in_the_backlog_which_is_no_gridlock_in_training():
    env = Env([(plain(steps=300, demand={"most_vehicles": 8}), 1)], gridlock=(20, 5))
    env.reset()
    try:
        assert max(game.simulation.vehicle.getIDCount() for game in steps_of(env.game, hold)) == 8
        assert env.game.traffic.backlog() > 20
        assert not env.game.timed_out
    finally:
        env.close()
