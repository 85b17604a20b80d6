"""Every setting changes the traffic as it should, and mistakes in scenario files are explained."""

import functools
from collections import Counter

import pytest
from arena_helpers import cycling, hold, plain, send, steps_of

from signalkit import project
from signalkit.arena.conditions import Conditions
from signalkit.arena.game import Game, junction_of, play
from signalkit.arena.metrics import ScoreWeights
from signalkit.arena.scenario import DRAWN, Scenario, load_scenario, load_suite
from signalkit.arena.traffic import BREAKS_RULES, CRASHED, NORMAL
from signalkit.baselines import load_baseline
from signalkit.errors import UserError

BUSY = {"steps": 300, "demand": {"vehicles_per_hour": 1800}}


def during(lane, start, end):
    return {"custom_configuration": [{"lane": lane, "start_time": start, "end_time": end}]}


def rule_score(**changes):
    scenario, rule = plain(**BUSY, roads={"lane_length": 400}).changed(changes), load_baseline("fixed")
    results = [play(scenario, seed, rule.player(junction_of(scenario), seed)) for seed in (1, 2)]
    return sum(result.score(ScoreWeights()) for result in results) / 2


usual_score = functools.cache(rule_score)


@pytest.mark.parametrize(
    "changes",
    [
        {"env_conf": {"weather": 1}},
        {"env_conf": {"weather": 2}},
        {"env_conf": {"weather": 3}},
        {"env_conf": {"rush_hour": 1}},
        {"env_conf": {"traffic_accidents": during(162, 20, 250)}},
        {"env_conf": {"traffic_control": during(162, 20, 250)}},
        {"drivers": {"startup_delay": 2}},
        {"roads": {"yellow": 6}},
    ],
    ids=str,
)
def test_a_harder_setting_lowers_a_rule_controllers_score(changes):
    assert rule_score(**changes) < usual_score() - 10


@pytest.mark.parametrize("setting", [{"speed_limit": 5}, {"speed_limit": 17}, {"speeding_cars_rate": 4}], ids=str)
def test_speed_settings_show_in_a_rule_controllers_score(setting):
    assert abs(rule_score(env_conf=setting) - usual_score()) > 10


def test_rule_breakers_speed_and_run_red_lights_and_nobody_else_does():
    ran_red, fastest, before = Counter(), Counter(), []
    with Game(plain(**BUSY, env_conf={"speeding_cars_rate": 4}), 1) as game:
        for _ in steps_of(game, cycling(20)):
            lights = dict(zip(game.stage.site.link_lanes, game.signal.state, strict=True))
            now = {vehicle.name for vehicle in game.traffic.approaching}
            for vehicle in before:
                ran_red[vehicle.status] += vehicle.name not in now and lights[vehicle.lane.id] == "r"
                fastest[vehicle.status] = max(fastest[vehicle.status], vehicle.speed)
            before = game.traffic.approaching
    assert ran_red[NORMAL] == 0 < ran_red[BREAKS_RULES]
    assert fastest[NORMAL] <= 10 < 15 < fastest[BREAKS_RULES]


def test_a_wreck_stands_in_its_lane_for_the_steps_given(monkeypatch):
    send(monkeypatch, [])
    with Game(plain(steps=60, env_conf={"traffic_accidents": during(127, 10, 40)}), 1) as game:
        seen = {
            (game.steps, each.lane.id, each.speed, each.status)
            for _ in steps_of(game, hold)
            for each in game.traffic.approaching
        }
    assert seen == {(step, 127, 0, CRASHED) for step in range(11, 41)}


def test_a_wreck_that_never_finds_room_is_no_backlog_and_is_still_cleared(monkeypatch):
    send(monkeypatch, [(0, 8)] * 4)
    scenario = plain(steps=120, roads={"lane_length": 30}, env_conf={"traffic_accidents": during(8, 40, 60)})
    actions = iter([[0, 0, 45], [0, 1, 60]])
    with Game(scenario, 1) as game:
        for _ in steps_of(game, lambda *_: next(actions)):
            if game.steps == 50:
                assert game.simulation.simulation.getPendingVehicles() == ("wreck-0",)
                assert game.traffic.backlog() == 0
        assert sorted(game.traffic.seen) == list("0123")
        assert not game.traffic.approaching


def test_a_closed_lane_keeps_its_vehicles_and_lets_them_go_when_it_opens(monkeypatch):
    send(monkeypatch, [(second, 162) for second in range(0, 40, 5)])
    with Game(plain(steps=200, env_conf={"traffic_control": during(162, 10, 100)}), 1) as game:
        left = [len(each.traffic.approaching) + each.traffic.backlog() for each in steps_of(game, lambda *_: [0, 3, 9])]
    assert (left[99], left[-1]) == (8, 0)


def test_start_up_delay_holds_a_car_at_a_fresh_green(monkeypatch):
    send(monkeypatch, [(0, 8)])

    def wait(delay):
        actions = iter([[0, 0, 25], [0, 1, 60]])
        return play(plain(steps=60, drivers={"startup_delay": delay}), 1, lambda *_: next(actions)).longest_wait

    assert wait(2) - wait(0) > 1.3


def test_a_free_turn_goes_at_red_but_gives_way(monkeypatch):
    def wait(free_turn, crossing=()):
        send(monkeypatch, sorted([(8, 129), *crossing]))
        with Game(plain(steps=100, roads={"free_turn": free_turn}), 1) as game:
            assert not any(game.simulation.simulation.getCollidingVehiclesNumber() for _ in steps_of(game, hold))
            return max(each.wait for each in game.traffic.seen.values() if each.lane.id == 129)

    assert wait(1) == 0
    assert 5 < wait(1, [(second, lane) for second in range(0, 24, 2) for lane in (23, 22)]) < wait(0)


def test_minus_one_draws_every_allowed_value_and_no_other():
    scenario = plain(env_conf=dict.fromkeys(DRAWN, -1))
    for key, (least, most) in DRAWN.items():
        drawn = {Conditions(scenario, seed).setting(key) for seed in range(150)}
        assert drawn <= set(range(least, most + 1))
        assert len(drawn) >= min(most - least + 1, 50)


@pytest.mark.parametrize("lane_key", ["lane", "lane_index"], ids=["2026", "2025"])
def test_the_platforms_own_file_is_a_scenario(tmp_path, lane_key):
    text = f"""[env_conf]
        # 天气
        weather = -1
        rush_hour = 1
        speed_limit = 12
        speeding_cars_rate = 0
        max_waiting_cars = -1
        max_waiting_cars_duration = 140
        max_step = 100
        [env_conf.traffic_accidents]
        random_count = 0
        [[env_conf.traffic_accidents.custom_configuration]]
        {lane_key} = 163
        start_time = 5
        end_time = 100
        [env_conf.traffic_control]
        random_count = 1
    """
    path = tmp_path / "train_env_conf.toml"
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    with Game(load_scenario(path), 1) as game:
        assert len(list(steps_of(game, hold))) == 100
        assert [each.lane.id for each in game.traffic.approaching if each.status == CRASHED] == [163]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("env_conf: {wether: 1}", "env_conf.wether: unknown key; did you mean 'weather'"),
        ("env_conf: {speed_limit: 40}", "env_conf.speed_limit: must be from 5 to 17"),
        ("env_conf: {max_step: 5000}", "env_conf.max_step: .* 2000"),
        ("roads: {yellow: [5, 3]}", r"roads.yellow: must be a number or \[low, high\]"),
        ("demand: {vehicles_per_hour: 1e9}", "demand.vehicles_per_hour: .* 30000"),
        ("demand: {split: {7: 1}}", "demand.split: no lane 7"),
        ("drivers: {mix: {car: 0}}", "drivers.mix: give at least one"),
        ("env_conf: {traffic_control: {custom_configuration: [{lane: 8, start_time: 9, end_time: 1}]}}", "start_time"),
        ("junction: {name: x, arms: {north: {1: s}, east: {1: s}}, phases: [[1], [1]]}", "a number of its own"),
        ("junction: {name: x, arms: {north: {1: s}, east: {2: s}}, phases: [[1], [3]]}", r"lanes \[2, 3\]"),
        ("steps: 1\nsteps: 2", "line 2: 'steps' is given twice"),
        ("extends: mine.yaml", "extend each other in a circle"),
    ],
)
def test_a_mistake_in_a_scenario_names_its_file_and_key(tmp_path, text, complaint):
    (tmp_path / "mine.yaml").write_text(text, encoding="utf-8")
    with pytest.raises(UserError, match=f"mine.yaml.*{complaint}"):
        load_scenario(tmp_path / "mine.yaml")


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(UserError, match="did you mean 'contest'"):
        load_suite("contst")


@pytest.mark.parametrize("suite", sorted(project.conf_names("suites")))
def test_every_suite_plays_and_survives_being_stored(suite):
    for scenario in load_suite(suite):
        assert Scenario.model_validate_json(scenario.model_dump_json()) == scenario
        with Game(scenario, 1, trips=False) as game:
            game.step(hold())
            assert game.observe()[0]["frame_state"]["frame_no"] == 11
