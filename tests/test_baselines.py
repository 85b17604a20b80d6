import pickle

import pytest
from arena_helpers import STEP, plain, send

from signalkit import project
from signalkit.arena.game import junction_of, play
from signalkit.arena.site import Junction
from signalkit.baselines import CONTROLLERS, NAMES, default_names, load_baseline
from signalkit.baselines.controller import Responsive
from signalkit.baselines.webster import webster_greens
from signalkit.errors import UserError

RESPONSIVE = [name for name, controller in CONTROLLERS.items() if issubclass(controller, Responsive)]
NO_GUARD = {"max_red": 10_000}  # so that a test shows the controller itself, not its guard against starving
# Lane 1 goes in two phases; lane 2 gives way in the first and has the second to itself.
OVERLAPPING = Junction(
    name="overlapping", lanes=[1, 2, 3], service=[[1, 0.5, 0], [0, 1, 0], [1, 0, 1]], exits=[[7], [8], [9]]
)
TWO_WAYS = Junction(name="two-ways", lanes=[1, 2], service=[[1, 0], [0, 1]], exits=[[7], [8]])


def played(name, scenario, changes=None, seed=1):
    """The result, and the phase at each step."""
    phases = []
    player = load_baseline(name).changed(changes or {}).player(junction_of(scenario), seed)
    return play(scenario, seed, player, watch=lambda game: phases.append(game.signal.phase)), phases


def car(lane, distance, speed=0, wait=0.0, status=0, approaching=True):
    return {
        "v_id": lane * 1000 + distance,
        "lane": lane,
        "target_junction": 0 if approaching else -1,
        "position_in_lane": {"x": 0, "y": distance},
        "speed": speed,
        "waiting_time": wait,
        "delay": wait,
        "v_status": status,
    }


def queue(lane, count, wait=10.0):
    return [car(lane, 1 + 7 * place, wait=wait) for place in range(count)]


def ask(player, vehicles, second=20):
    return player({"legal_action": [1], "frame_state": {"frame_time": second * 1000, "vehicles": vehicles}}, {})


def chosen(name, vehicles, junction=TWO_WAYS, **changes):
    player = load_baseline(name).changed(changes).player(junction, 0)
    if name in RESPONSIVE:
        player.view.cruise = 10
    return ask(player, vehicles)[1]


@pytest.fixture(scope="module")
def fixed_score():
    return played("fixed", plain(steps=300))[0].platform_score


@pytest.mark.parametrize("name", RESPONSIVE)
def test_looking_at_the_traffic_beats_a_fixed_plan(name, fixed_score):
    assert played(name, plain(steps=300))[0].platform_score > fixed_score + 200


@pytest.mark.parametrize("name", RESPONSIVE)
def test_a_closed_lane_does_not_hold_the_green_and_is_served_once_it_opens(name, monkeypatch):
    # The cars on lane 8 queue at red, and the lane closes as they wait or start.
    send(monkeypatch, sorted([(at, 10) for at in range(0, 14, 2)] + [(2, 8), (4, 8), (6, 8), (8, 8), (40, 128)]))
    closure = {"custom_configuration": [{"lane": 8, "start_time": 32, "end_time": 200}]}
    result, phases = played(name, plain(steps=320, env_conf={"traffic_control": closure}), NO_GUARD)
    assert 2 in phases[int(40 / STEP) : int(75 / STEP)]
    assert 100 < result.longest_wait < 170


@pytest.mark.parametrize("name", RESPONSIVE)
def test_a_wreck_and_the_queue_behind_it_do_not_hold_the_green(name):
    blocked = [car(1, 15, wait=30, status=1), car(1, 22, wait=20), car(1, 29, wait=20), car(1, 36, wait=20)]
    assert chosen(name, blocked + queue(2, 1)) == 1


@pytest.mark.parametrize("name", RESPONSIVE)
def test_only_a_lawful_driver_calls_for_green(name):
    assert chosen(name, [car(2, 25, speed=10)]) == 1
    assert chosen(name, [car(2, 25, speed=10, status=2)]) == 0


@pytest.mark.parametrize("name", RESPONSIVE)
def test_an_endless_stream_cannot_starve_a_lane(name):
    stream = [car(1, distance, speed=8) for distance in range(10, 200, 4)]
    player = load_baseline(name).changed({"max_red": 50}).player(TWO_WAYS, 0)
    assert ask(player, stream + queue(2, 1, wait=1.5), second=2)[1] == 0
    assert ask(player, stream + queue(2, 1, wait=51), second=52)[1] == 1


@pytest.mark.parametrize("name", RESPONSIVE)
def test_a_turn_that_cannot_find_a_gap_gets_its_own_phase(name):
    player = load_baseline(name).changed(NO_GUARD).player(OVERLAPPING, 0)
    assert 1 in [ask(player, queue(2, 3, wait=second), second)[1] for second in range(2, 9)]


def test_a_lane_seen_to_go_at_red_stops_calling_for_green():
    player = load_baseline("actuated").player(TWO_WAYS, 0)
    turning = car(2, 8, speed=6)
    assert ask(player, [car(1, 12, speed=5), turning], second=2)[1] == 0
    gone = turning | {"lane": 8, "target_junction": -1}
    assert ask(player, [gone, car(2, 20, speed=10)], second=3)[1] == 0
    assert ask(player, queue(2, 1), second=15)[1] == 1  # unless someone does wait there


def test_max_pressure_counts_the_queue_beyond_the_junction_against_a_phase():
    waiting = queue(1, 2) + queue(2, 3)
    jam = [car(8, distance, approaching=False) for distance in (5, 12)]
    assert chosen("max-pressure", waiting, stay=1) == 1
    assert chosen("max-pressure", waiting + jam, stay=1) == 0


def test_lookahead_keeps_the_green_for_a_platoon_but_not_for_one_car():
    platoon = [car(1, distance, speed=10) for distance in range(50, 150, 20)]
    waiting = queue(2, 1, wait=5) + [car(2, 900 + far, speed=10) for far in range(20)]
    assert chosen("lookahead", platoon + waiting) == 0
    assert chosen("lookahead", platoon[-1:] + waiting) == 1


def test_websters_formula_by_hand():
    # 8 s lost at a load of 0.5 gives a cycle of (1.5 * 8 + 5) / 0.5 = 34 s, of which 26 s are green.
    assert webster_greens([0.3, 0.2], 4, 120) == pytest.approx([15.6, 10.4])
    assert sum(webster_greens([0.7, 0.6], 4, 120)) == pytest.approx(112)


def test_random_keeps_to_its_range_and_its_seed():
    def actions(seed, **changes):
        player = load_baseline("random").changed(changes).player(OVERLAPPING, seed)
        return [tuple(ask(player, [])) for _ in range(300)]

    assert {seconds for _, _, seconds in actions(1)} == set(range(20))
    assert {seconds for _, _, seconds in actions(1, shortest=22, longest=23)} == {22, 23}
    assert actions(1) == actions(1) != actions(2)


@pytest.mark.parametrize("name", default_names(OVERLAPPING))
def test_every_baseline_acts_at_any_junction_and_only_at_gates(name):
    player = pickle.loads(pickle.dumps(load_baseline(name))).player(OVERLAPPING, 0)
    assert player({"legal_action": [0]}, {}) == [None, None, None]
    for second, vehicles in enumerate([[], [*queue(3, 2), car(77, 5)], []]):
        signal, phase, seconds = ask(player, vehicles, 10 * second)
        assert (signal, type(seconds)) == (0, int)
        assert phase in range(3)


def test_a_users_file_changes_only_what_it_names(tmp_path):
    path = tmp_path / "我的 rule.yaml"
    path.write_text("controller: actuated\ngap: 9.5\n", encoding="utf-8-sig")
    mine, kit = load_baseline(path), load_baseline("actuated")
    assert mine.name == "我的 rule"
    assert mine.settings == kit.settings.model_copy(update={"gap": 9.5})
    assert mine.digest != kit.digest == load_baseline("actuated").digest
    assert set(NAMES) <= project.conf_names("baselines")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("controller: actuatd", "did you mean 'actuated'"),
        ("gap: 2", "controller: say which"),
        ("controller: actuated\ngapp: 2", "gapp: unknown key; did you mean 'gap'"),
        ("controller: actuated\nmin_green: 0", "min_green"),
        ("controller: random\nshortest: 30", "shortest may not be above longest"),
    ],
)
def test_a_mistake_in_a_file_is_named(tmp_path, content, message):
    (path := tmp_path / "mine.yaml").write_text(content, encoding="utf-8")
    with pytest.raises(UserError, match=f"mine.yaml.*{message}"):
        load_baseline(path)


@pytest.mark.parametrize(("zero_seconds", "later"), [(0, 0), (1, 0), (10, 1)])
def test_a_rule_gives_up_an_interval_of_zero_after_one_try_where_it_lasts_longer_than_a_second(zero_seconds, later):
    scenario = plain(steps=30, demand={"vehicles_per_hour": 0}, rules={"zero_seconds": zero_seconds})
    rule, asked = load_baseline("actuated").player(junction_of(scenario), 0), []

    def player(*observed):
        asked.append(rule(*observed))
        return asked[-1]

    play(scenario, 1, player)
    assert asked[0] == [0, 0, 0]
    assert {seconds for *_, seconds in asked[1:]} == {later}


def test_a_rule_corrects_its_guess_of_how_late_drivers_stop_for_a_yellow():
    def learned(yellow_running):
        scenario = plain(drivers={"acceleration": 7, "braking": 20, "yellow_running": yellow_running})
        rule = load_baseline("lookahead").changed({"braking": 9}).player(junction_of(scenario), 0)
        play(scenario, 1, rule)
        return rule.view.braking

    assert learned(yellow_running=2) < 9 < 15 < learned(yellow_running=0)
