"""Features, rewards, samples and the vote."""

import dataclasses
import itertools
import subprocess
import sys
import types
from collections import Counter
from fractions import Fraction
from unittest import mock

import numpy as np
import pytest
import torch
from agent_helpers import built, car, gate, seen
from arena_helpers import plain
from hypothesis import given, settings
from hypothesis import strategies as st

from signalkit import project
from signalkit.arena.env import Env
from signalkit.arena.game import play
from signalkit.arena.metrics import Result, ScoreWeights
from signalkit.arena.scenario import load_suite
from signalkit.arena.site import Junction

QUICK = settings(derandomize=True, max_examples=60, deadline=None, database=None)
LANES = [11, 10, 9, 8, 129, 128, 127, 126, 23, 22, 21, 20, 163, 162]
ALL_FEATURES = [
    *("position", "speed", "acceleration", "waiting", "arrivals", "departures"),
    *("stopping", "slack", "postponing", "exchange", "each_lane"),
    *("queues", "lanes", "junction", "signal", "physics", "timing", "traffic_level", "identity"),
]
seconds = st.floats(0, 1400)
cars = st.builds(
    car,
    lane=st.sampled_from([*LANES, 7, -1]),
    distance=st.integers(-2, 2000),
    speed=st.integers(0, 50),
    accel=st.integers(-9, 9),
    wait=seconds,
    delay=seconds,
    status=st.integers(0, 3),
)


@pytest.fixture
def default(tmp_path):
    with built(tmp_path) as package:
        yield package


def test_any_frame_gives_finite_features_and_a_legal_action_whatever_the_order_of_its_vehicles(default):
    @QUICK
    @given(st.lists(cars, max_size=40), st.randoms(use_true_random=False))
    def holds(vehicles, random):
        features = seen(default.agent, vehicles)
        assert np.isfinite(features).all()
        assert np.array_equal(features, seen(default.agent, random.sample(vehicles, len(vehicles))))
        signal, phase, duration = default.agent.exploit({"obs": gate(vehicles, 5), "extra_info": {}})
        assert (signal, type(phase), type(duration)) == (0, int, int)
        assert phase in range(4)
        assert duration in ([0, 2, 4, 8] if phase == 0 else [1, 2, 4, 8])  # a new green is never asked for with 0

    holds()


@pytest.mark.parametrize("change", [{"distance": 60}, {"speed": 2}, {"accel": 2}, {"wait": 9.0}])
def test_position_speed_acceleration_and_waiting_time_each_reach_the_default_network(default, change):
    def q_values(vehicle):
        return default.explain.q_values(default.agent, types.SimpleNamespace(feature=seen(default.agent, [vehicle])))

    assert not np.allclose(q_values(car(speed=4)), q_values(car(**{"speed": 4} | change)))


@pytest.mark.parametrize("network", ["phase-shared", "dense"])
@pytest.mark.parametrize("name", ALL_FEATURES)
def test_each_feature_works_alone(tmp_path, name, network):
    with built(tmp_path, {"features": [name], "network.name": network}) as package:
        observation = gate([car(distance=10, speed=3, accel=1, wait=4.0, delay=5.0)])
        observation["frame_state"]["lanes"] = [{"lane_id": 11, "v_count": 1, "congestion": 0.1, "queue_length": 0}]
        obs_data = package.agent.observation_process(observation, {})
        assert obs_data.feature.any()
        assert len(set(package.definition.ENCODER.inputs())) == package.definition.ENCODER.shape[1]
        assert package.agent.predict([obs_data])[0].phase_index in range(4)


def test_bystanders_are_the_vehicles_on_neither_an_entry_lane_nor_an_exit(default):
    leaving = car(lane=default.features.EXITS[0][0], delay=60.0)
    vehicles = [car(), leaving, car(lane=7, delay=30.0), car(lane=7, distance=90, speed=9, delay=45.0)]
    road = default.road.Road(gate([each | {"junction": -1} for each in vehicles])["frame_state"])
    assert default.features.bystanders(road, None) == [2 / 3, 1 / 2, 30 / 15]


def test_the_template_recipe_has_the_templates_grid_and_layers(tmp_path):
    with built(tmp_path, recipe="template") as package:
        grid = seen(package.agent, [car(lane=8, distance=12, speed=5)]).reshape(14, 2, 20)
        assert np.argwhere(grid).tolist() == [[3, 0, 2], [3, 1, 2]]
        assert [layer.weight.shape for layer in package.agent.members[0].module.hidden] == [
            (16, 560),
            (32, 16),
            (16, 32),
        ]


def test_vehicles_behind_a_wreck_are_blocked_and_those_before_it_are_not(default):
    seen(default.agent, [car(distance=1), car(distance=30, status=1), car(distance=38), car(lane=10, distance=38)])
    assert default.agent.memory.blocked.tolist() == [False, True, True, False]


def test_a_lane_that_a_lawful_vehicle_leaves_at_red_needs_no_green_until_one_waits_there(default):
    agent, frames = (
        default.agent,
        [[car(129, 5, speed=9)], [car(129, 80, speed=9)], [car(129, 1, wait=9.0, v_id=129080)]],
    )
    passing = []
    for second, vehicles in enumerate(frames):
        agent.observation_process(gate(vehicles, second), {})
        passing += agent.memory.passing.tolist()
    assert passing == [False, True, False]


def test_the_yellow_is_timed_from_gates_alone(default):
    agent = default.agent
    agent.observation_process(gate([], 10), {})
    agent.action_process(default.definition.ActData(phase_index=2, duration=4))
    agent.observation_process(gate([], 19), {})
    assert agent.memory.yellow == 5
    agent.action_process(default.definition.ActData(phase_index=1, duration=1))
    agent.observation_process(gate([], 23), {})
    assert agent.memory.yellow == 4  # the mean of 5 and 3


@pytest.mark.parametrize(("braking", "following"), [(2.5, "Krauss"), (5, "IDM"), (8, "Krauss")])
def test_how_late_drivers_stop_for_a_yellow_is_found_from_gates_alone(default, braking, following):
    scenario = plain(demand={"vehicles_per_hour": 3000}, drivers={"braking": braking, "following": [following]})
    agent, phases = default.agent, itertools.cycle(range(4))

    def cycle(observation, extra_info):
        agent.observation_process(observation, extra_info)
        return agent.action_process(default.definition.ActData(phase_index=next(phases), duration=8))

    play(scenario, 1, cycle)
    assert 0.95 * braking < agent.memory.braking < 1.3 * braking  # it errs towards a longer green


@pytest.mark.parametrize(("running", "late"), [(0, 0), (0, 2), (2, 0), (1.3, 1)])
def test_a_player_that_waits_for_every_vehicle_still_finds_how_much_of_the_yellow_they_use(default, running, late):
    """It ends a green only when it expects all the near vehicles to get through, so it learns only by hoping."""
    drivers = {"acceleration": 7, "braking": 15, "yellow_running": running}
    scenario = plain(demand={"vehicles_per_hour": 1200}, drivers=drivers, rules={"action_delay": late})
    agent = default.agent

    def careful(observation, extra_info):
        agent.observation_process(observation, extra_info)
        memory, road = agent.memory, agent.memory.road
        green = ~default.memory.RED[memory.phase][road.lane]
        waits = (green & (road.distance < 70) & (memory.stopping_room >= 0)).any()
        phase = memory.phase if waits else (memory.phase + 1) % 4
        return agent.action_process(default.definition.ActData(phase_index=phase, duration=0))

    play(scenario, 1, careful)
    steps = np.ceil(running / 0.667) + late
    assert agent.memory.seconds_to_stop(agent.memory.braking) == pytest.approx(0.33 + steps * 0.667, abs=0.667)


def test_a_vehicle_that_runs_a_yellow_by_its_own_rules_says_nothing_of_the_others(default):
    def braking_after(status, distance=15):
        seen(default.agent, [car(distance=distance, speed=10, status=status), car(8, 300, speed=10)])
        default.agent.action_process(default.definition.ActData(phase_index=1, duration=2))
        default.agent.observation_process(gate([], 6), {})
        return default.agent.memory.braking

    assert braking_after(status=0) < braking_after(status=2) == braking_after(status=2, distance=400)


@pytest.mark.parametrize(("zero_seconds", "sent", "steps"), [(0, 0, 1), (1, 0, 2), (10, 1, 2)])
def test_a_duration_of_zero_is_given_up_after_one_try_where_it_lasts_longer_than_a_second(
    default, zero_seconds, sent, steps
):
    agent, gates = default.agent, []
    agent.weights = {name: 0 * array for name, array in agent.weights.items()}  # always phase 0, for 0 s

    def player(observation, extra_info):
        action = agent.exploit({"obs": observation, "extra_info": extra_info})
        gates.append((observation["frame_state"]["frame_no"] // 10, action[2]))
        return action

    play(plain(steps=30, rules={"zero_seconds": [zero_seconds]}), 1, player)
    assert gates[0] == (0, 0)
    assert {(end - start, seconds) for (start, seconds), (end, _) in itertools.pairwise(gates[1:])} == {(steps, sent)}


def test_the_cost_of_postponing_a_phase_matches_a_case_worked_by_hand(default):
    """At 10 m/s and 2 m/s², a start loses 2.5 s and a queue leaves every 1.95 s. The yellow is taken to be 4 s."""
    too_close, far, queue = car(11, 3, speed=10), car(11, 150, speed=10), [car(8, 0), car(8, 7)]
    road = default.road.Road(gate([too_close, far, *queue])["frame_state"])
    memory = default.memory.Memory(road.frame)
    memory.acceleration = 2
    memory.see(road)
    pauses, features = default.forecasts.PAUSES, default.forecasts.postponing(road, memory)
    green, delay = features[:, : len(pauses)] * 5, features[:, len(pauses) : 2 * len(pauses)] * (pauses + 5)
    assert delay[0] == pytest.approx(np.maximum(pauses + 4 + 2.5 - 15, 0))
    assert delay[1] == pytest.approx(2 * (pauses + 4))
    assert green[1] == pytest.approx(2 * 1.95)
    assert features[:, -1].tolist() == [1, 0, 0, 0]
    assert not features[2:].any()


@pytest.mark.parametrize("longest_red", [40, None])
def test_no_lane_is_starved_even_by_members_that_never_leave_the_first_phase(tmp_path, longest_red):
    slow_starts = {"startup_delay": 2.2, "acceleration": 0.9, "patience": None}
    scenario = plain(steps=600, demand={"vehicles_per_hour": 200}, drivers=slow_starts)
    with built(tmp_path, {"longest_red": longest_red}) as package:
        agent = package.agent
        agent.weights = {name: 0 * array for name, array in agent.weights.items()}
        result = play(scenario, 1, lambda obs, extra_info: agent.exploit({"obs": obs, "extra_info": extra_info}))
    assert result.longest_wait < 150 if longest_red else result.longest_wait > 300


def test_a_shared_lane_is_relieved_though_one_of_its_turns_is_always_green(tmp_path):
    junction = Junction(name="tee", lanes=[1, 2], service=[[0.5, 1], [1, 0]], exits=[[7], [8]])
    with built(tmp_path, junction=junction) as package:
        overdue = [
            package.agent.observation_process(gate([car(1, 1, v_id=second // 110)], second), {}).overdue
            for second in (0, 60, 119, 121)  # the first driver gives up, and the next takes over
        ]
    assert overdue == [None, None, None, 1]


def test_time_loss_counts_the_backlog_in_seconds(tmp_path):
    with built(tmp_path, terms={"time_loss": 1}) as package:
        package.agent.observation_process(gate([]), {})
        package.agent.term_weights = package.weighting.term_weights(package.agent.memory.level)
        for second in (1, 1.5):
            package.definition.reward_shaping(gate([car(delay=second)], second) | {"backlog": 4}, None, package.agent)
    assert package.agent.costs[-1] == [0.5 + 4 * 0.5]


def test_reward_terms_match_a_case_worked_by_hand(tmp_path):
    terms = dict.fromkeys(["queue", "delay", "wait", "speed", "short_switch", "pressure", "decision"], 1.0)
    with built(tmp_path, {"reward.duration_terms": {"wait": 2}}, terms=terms) as package:
        agent = package.agent
        leaving = car(lane=package.rewards.EXITS[3][0], speed=10) | {"target_junction": -1}
        vehicles = [car(wait=6.0, delay=8.0), car(distance=50, speed=10, delay=2.0), car(lane=9, status=1), leaving]
        agent.observation_process(gate(vehicles), {})
        act = agent.action_process(package.definition.ActData(phase_index=1, duration=4))
        agent.term_weights = package.weighting.term_weights(agent.memory.level)
        rewards = [
            package.definition.reward_shaping(gate(vehicles) | {"legal_action": [due]}, act, agent) for due in (0, 1)
        ]
    assert agent.costs == [[1, 5, 3, 0.5, 1, 2, 0], [1, 5, 3, 0.5, 0, 2, 1]]
    assert rewards == [(-12.5, -6), (-12.5, -6)]


def decisions(explored=(), gridlock=False):
    costs = [[[1.0], [2.0]], [[4.0]], [[8.0]], [[16.0]]]
    return [
        types.SimpleNamespace(
            **{"obs": [n], "phase": n, "duration": 2, "advice": None, "log_prob": 0, "weights": np.ones((2, 1))},
            **{"explored": n in explored, "costs": rows, "gridlock": gridlock and n == 3},
        )
        for n, rows in enumerate(costs)
    ]


def test_a_sample_sums_every_step_with_a_discount_for_each_and_stops_before_a_random_action(tmp_path):
    with built(tmp_path, {"learner.discount": 0.5, "learner.multi_step": 2}, terms={"queue": 1}) as package:

        def summary(frames):
            samples = package.definition.sample_process(frames)
            return [(each._obs[0], each.costs[0], each.steps, each.done) for each in samples]

        assert summary(decisions()) == [(2, 3, 3, 0), (3, 8, 2, 0), (3, 8, 1, 0)]  # the step limit is not terminal
        assert summary(decisions(explored=[1]))[0] == (1, 2, 2, 0)
        assert summary(decisions(gridlock=True))[-1] == (3, 32, 1, 1)  # 16 at every step from here on


def test_weights_are_normalised_and_move_to_the_term_that_lags(tmp_path):
    changes = {"reward.normalise": True, "reward.adapt": 0.01}
    with built(tmp_path, changes, terms={"queue": 1, "wait": 1}) as package:
        weighting = package.weighting.Balancing()
        assert weighting.update(np.array([10.0, 2.0]), 0) == pytest.approx([0.1, 0.5], rel=0.01)
        for update in range(1, 400):
            weighting.update(np.array([10 * 0.99**update, 2.0]), update)
    assert weighting.state["emphasis"][1] > 2 * weighting.state["emphasis"][0]


def test_the_vote_follows_its_rule(default):
    @QUICK
    @given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 40)), min_size=3, max_size=3), st.integers(0, 20_000))
    def holds(votes, seed):
        result, reason = default.vote.decide(votes, seed)
        [(phase, count)] = Counter(phase for phase, _ in votes).most_common(1)
        if count == 1:
            assert result in votes
            assert (result, "tie") == default.vote.decide(votes, seed)
        else:
            mean = Fraction(sum(duration for named, duration in votes if named == phase), count)
            assert (result, reason) == ((phase, int(mean + Fraction(1, 2))), "vote")

    holds()
    drawn = Counter(default.vote.decide([(0, 1), (1, 2), (2, 4)], seed) for seed in range(1, 9000, 10))
    assert min(drawn.values()) > 250
    assert len(drawn) == 3


@pytest.mark.parametrize("objective", ["platform", "score"])
@pytest.mark.parametrize("level", [{"queue": 0.5, "delay": 1, "wait": 0.4}, {"queue": 7, "delay": 6.5, "wait": 5}])
def test_automatic_weights_are_the_slope_of_the_arenas_own_score(tmp_path, objective, level):
    def score(result):
        return result.platform_score if objective == "platform" else result.score(ScoreWeights())

    game = Result(**level, speed=0.8, short_switches=9, timed_out=False, steps=1000)
    worse = {name: dataclasses.replace(game, **{name: value + 0.001}) for name, value in level.items()}
    worse["speed"] = dataclasses.replace(game, speed=0.799)  # each of these is one more unit for one step
    worse["short_switch"] = dataclasses.replace(game, short_switches=10)
    slopes = {name: score(game) - score(result) for name, result in worse.items()}
    with built(tmp_path, {"objective": objective, "reward.terms.decision": 0}) as package:
        weights = dict(zip(package.weighting.CHOSEN, package.weighting.term_weights(level)[0], strict=True))
        slopes["short_switch"] *= package.objective.SHORT_SWITCH_SHARE
    assert weights == pytest.approx({name: slope for name, slope in slopes.items() if slope}, rel=1e-3)


def test_a_jam_never_becomes_cheap(default):
    light, heavy, jam = (
        default.weighting.term_weights(dict.fromkeys(("queue", "delay", "wait"), x)) for x in (0, 9, 90)
    )
    assert (jam == heavy).all()
    assert (light / 4 < jam).all()
    assert jam.sum() < light.sum()


@pytest.mark.parametrize("late", [0, 2])
def test_lights_that_come_late_are_noticed_from_gates_alone(default, late):
    drivers = {"acceleration": 7, "braking": 15, "startup_delay": 0}
    scenario = plain(steps=400, roads={"yellow": 3}, drivers=drivers, rules={"action_delay": late, "min_green": 3})
    agent, phases = default.agent, itertools.cycle(range(4))

    def cycle(observation, extra_info):
        agent.observation_process(observation, extra_info)
        return agent.action_process(default.definition.ActData(phase_index=next(phases), duration=1))

    play(scenario, 1, cycle)
    assert agent.memory.launch == pytest.approx((5 + late) * 0.667, abs=0.05)
    assert agent.memory.yellow == pytest.approx(10 * 0.667 - 1, abs=0.1)  # the minimum green shows here
    assert 6 < agent.memory.acceleration < 8


def without(observation, field):
    frame = observation["frame_state"]
    vehicles = [{key: value for key, value in each.items() if key != field} for each in frame["vehicles"]]
    kept = {key: value for key, value in frame.items() if key != field}
    return observation | {"frame_state": kept | {"vehicles": vehicles}}


@pytest.mark.parametrize("field", ["waiting_time", "target_junction", "frame_time"])
def test_a_missing_field_is_logged_once_and_a_plain_rule_still_scores_well(default, field):
    agent = default.slot.agent_class()(logger=mock.Mock())

    def player(observation, extra_info):
        return agent.exploit({"obs": without(observation, field)})

    worlds = load_suite("platform-like")[::3]
    assert np.mean([play(world, seed, player).platform_score for seed, world in enumerate(worlds)]) > 2400
    agent.logger.exception.assert_called_once()


@pytest.mark.parametrize("observation", [None, {}, {"legal_action": [1], "frame_state": {"vehicles": [None, {}]}}])
def test_a_frame_that_cannot_be_read_at_all_gets_each_phase_in_turn(default, observation):
    agent = default.slot.agent_class()(logger=mock.Mock())
    assert [agent.exploit({"obs": observation})[1] for _ in range(5)] == [1, 2, 3, 0, 1]


def test_a_training_game_with_a_missing_field_ends_and_gives_samples_that_change_no_weight(tmp_path):
    class Odd(Env):
        def step(self, action):
            reward, env_obs = super().step(action)
            return reward, env_obs | {"observation": without(env_obs["observation"], "delay")}

    with built(tmp_path, {"platform.fine_tune": True}) as package:
        agent, env = package.slot.agent_class()(logger=mock.Mock()), Odd([(plain(steps=150), 1)])
        samples, _ = package.slot.module("workflow.episode").run_episode(env, agent, None, agent.logger)
        env.close()
        before = agent.weights
        agent.learn(samples)
        assert (env.game.steps, len(samples) > 10) == (150, True)
        assert all(np.array_equal(array, before[name]) for name, array in agent.weights.items())


def test_the_feature_that_drives_a_decision_weighs_most(default):
    agent, inputs = default.agent, default.definition.ENCODER.inputs()
    weights = {name: 0 * array for name, array in agent.weights.items()}
    weights["input.weight"][0, 0, inputs.index("queues.standing")] = 1
    for name in ("own.0", "own.1", "advantage"):
        weights[f"{name}.weight"][0, 0, 0] = 1
    agent.weights = weights
    assert agent.exploit({"obs": gate([car(8, 1, wait=1.0)])})[1] == 1
    importance = default.explain.importance(agent, agent.last_decision.obs_data)
    assert [name for name, weight in importance.items() if weight] == ["queues"]
    assert importance["queues"] > 0


def test_features_and_the_agent_import_in_a_checkout(tmp_path):
    code = (
        "import sys, feature.features; assert 'torch' not in sys.modules;"
        "from agent.agent import Agent; from feature.encoding import EMPTY_FRAME as frame;"
        "print(Agent().exploit({'obs': {'frame_state': frame, 'legal_action': [1]}})[0])"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=project.STARTER, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("0\n", "")


@pytest.mark.parametrize("name", ["pairwise", "phase-shared", "two-heads", "dense"])
def test_the_members_choose_the_same_once_they_are_asked_in_one_pass(tmp_path, name):
    with built(tmp_path, {"network.name": name}) as package:
        ensemble, shape = package.slot.module("model.ensemble"), package.definition.ENCODER.shape
        torch.manual_seed(0)
        voters = ensemble.Voters([package.q_network.QNetwork(shape) for _ in range(3)])
        frames = torch.randn(ensemble.TRACE_AFTER, 1, *shape)
        one_by_one = [voters.choices(frame) for frame in frames]
        with mock.patch("torch.nn.functional.linear", side_effect=AssertionError("a member was asked alone")):
            assert [voters.choices(frame) for frame in frames] == one_by_one
    assert any(first != second for first, second, _ in one_by_one)


def test_a_network_that_mixes_the_rows_of_a_batch_plays_the_same_after_tracing(default):
    ensemble, shape = default.slot.module("model.ensemble"), default.definition.ENCODER.shape
    torch.manual_seed(0)
    voters = ensemble.Voters([default.q_network.QNetwork(shape) for _ in range(3)])
    network = type(voters.members[0].module)
    embed, frames = network.embed, torch.randn(ensemble.TRACE_AFTER, 1, *shape)
    with mock.patch.object(network, "embed", lambda self, obs: embed(self, obs) / embed(self, obs).std()):
        one_by_one = [voters.choices(frame) for frame in frames]
        assert [voters.choices(frame) for frame in frames] == one_by_one
