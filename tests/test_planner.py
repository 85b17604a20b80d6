import numpy as np
import pytest
from arena_helpers import STEP, plain, send, steps_of

from signalkit.arena.conditions import Conditions
from signalkit.arena.game import Game, junction_of, play
from signalkit.baselines import load_baseline
from signalkit.errors import UserError
from signalkit.planner import Planner, play_planned
from signalkit.planner.forecast import DELAY, DISTANCE, WAIT, drive
from signalkit.planner.world import World
from signalkit.training.plan import PLANNER, Rule
from signalkit.training.recipe import load_recipe
from signalkit.training.teacher import Lesson

BRISK = {"acceleration": 7, "braking": 15, "headway": 0.7}
LATE = {"action_delay": 2, "min_green": 3, "min_extension": 2}


def brisk(drivers=None, **changes):
    return plain(drivers=BRISK | (drivers or {}), **changes)


@pytest.mark.parametrize(
    "drivers", [BRISK, BRISK | {"yellow_running": 1.5}, BRISK | {"startup_delay": 1}, {"braking": 4.5}], ids=str
)
@pytest.mark.parametrize("yellow_at", range(19, 25))
def test_the_forecast_has_the_steps_of_sumo(drivers, yellow_at, monkeypatch):
    """Three cars meet a yellow at each step of their approach, wait at red, and start again."""
    send(monkeypatch, [(0, 10), (2, 10), (4, 10)])
    scenario = plain(steps=70, drivers=drivers)
    world, start = World(Conditions(scenario, 1)), 14
    with Game(scenario, 1, trips=False) as game:
        crossings, green = {}, []
        while not game.over:
            if game.steps == start:
                state, traits, _ = world.read(game.observe()[0]["frame_state"], start, 1, 0)
            game.step([0, 2 if yellow_at <= game.steps < 40 else 0, 0])
            crossings.update((car.id, game.steps) for car in game.traffic.approaching)
            running = 0 <= game.steps - 1 - yellow_at < world.timing.yellow_running
            green.append(running or game.signal.state == game.stage.site.greens[0])
        real = [(crossings[car.id], car.wait, car.delay) for car in game.traffic.seen.values()]

    states = np.repeat(state[None], 71, axis=0)
    for step in range(start, 70):
        drive(states, step, step + 1, traits, 0, 3, green[step], world.drivers)
    for car, (last_step, wait, delay) in enumerate(real):
        assert states[last_step, car, DISTANCE] >= 0 > states[last_step + 1, car, DISTANCE]
        assert states[last_step, car, [WAIT, DELAY]] == pytest.approx([wait, delay], abs=STEP / 2)


@pytest.mark.parametrize("rules", [{}, LATE, {"zero_seconds": 1}], ids=str)
def test_no_car_slows_down_if_the_greens_can_be_timed_so(rules, monkeypatch):
    send(monkeypatch, [(0, 10), (4.5, 8), (14, 128), (23, 126), (32, 22)])
    scenario = brisk(steps=90, rules=rules, drivers={"yellow_running": 1.5})
    with Game(scenario, 1, trips=False) as game:
        near = [
            car.speed
            for _ in steps_of(game, Planner(scenario, 1))
            for car in game.traffic.approaching
            if car.lane.end - game.traffic.along(car.name) < 100
        ]
        assert near
        assert min(near) > 9.9
        assert not game.traffic.approaching
        assert game.signal.short_switches == 0


@pytest.mark.parametrize("rules", [{}, LATE], ids=str)
def test_it_beats_the_best_rule(rules):
    scenario = brisk(steps=600, rules=rules)
    rule = play(scenario, 1, load_baseline("lookahead").player(junction_of(scenario), 1))
    assert play_planned(scenario, 1).platform_score > rule.platform_score


def test_only_the_platform_objective_avoids_short_switches():
    platform, score = (play_planned(brisk(steps=600), 1, objective) for objective in ("platform", "score"))
    assert platform.short_switches < score.short_switches
    assert score.queue < platform.queue


def test_it_advises_in_a_game_that_another_player_leads(monkeypatch):
    send(monkeypatch, [(0, 8)])
    scenario = brisk(steps=60, rules=LATE)
    planner, advice = Planner(scenario, 1), []

    def ignoring(observation, _):
        advice.append(planner.advise(observation["frame_state"]))
        planner.commit(2, 5)
        return [0, 2, 5]

    play(scenario, 1, ignoring)
    assert advice[-2].phase == 1
    assert np.isfinite(advice[-2].costs).all()
    assert advice[-2].costs[1] < advice[-2].costs[2] < advice[-2].costs[3]


def test_wrecks_closures_and_rule_breakers_do_not_hold_it_up():
    incidents = {"traffic_accidents": {"random_count": 2}, "traffic_control": {"random_count": 2}}
    scenario = plain(steps=500, env_conf=incidents | {"speeding_cars_rate": 2})
    rule = play(scenario, 1, load_baseline("actuated").player(junction_of(scenario), 1))
    assert play_planned(scenario, 1).platform_score > rule.platform_score


@pytest.mark.parametrize(
    ("flow", "is_beginner", "advises_to_the_end"), [(600, False, True), (4000, False, False), (4000, True, True)]
)
def test_as_a_teacher_it_leaves_long_queues_to_the_rewards_except_for_a_beginner(flow, is_beginner, advises_to_the_end):
    scenario = plain(steps=200, demand={"vehicles_per_hour": flow})
    lesson = Lesson(Rule(name=PLANNER, controller=PLANNER, settings={"beam": 5}), load_recipe(), False, is_beginner)
    teacher, student, advice = lesson.teacher(scenario, 1), Planner(scenario, 1), []

    def player(observation, extra_info):
        advice.append(teacher.advise(observation, None).sum())
        teacher.commit(action := student(observation, extra_info))
        return action

    play(scenario, 1, player)
    assert (advice[0], advice[-1]) == pytest.approx((1, int(advises_to_the_end)))


def test_an_unknown_objective_is_named():
    with pytest.raises(UserError, match="did you mean 'platform'"):
        Planner(plain(), 1, "platfrom")
