"""Playing at a signal of the user's own SUMO network."""

import contextlib
import gzip
import json
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from arena_helpers import assert_safe, conflicting_links, cycling, hold, plain, shown_for, steps_of
from hypothesis import given, settings
from hypothesis import strategies as st
from network_helpers import WALKING, baseline_result, build, configure, edit, plain_sumo_delay

from signalkit import workers
from signalkit.arena import sumo
from signalkit.arena.env import Env
from signalkit.arena.game import Game, junction_of, play
from signalkit.arena.greens import greens_of
from signalkit.arena.network import stage_network
from signalkit.arena.programme import Phase, Programme
from signalkit.arena.scenario import Scenario, load_scenario, load_suite
from signalkit.arena.signal import Signal
from signalkit.arena.site import Clearance
from signalkit.baselines import default_names
from signalkit.errors import UserError
from signalkit.leaderboard.entries import load_entry
from signalkit.leaderboard.games import play_games, schedule

REAL = Path(__file__).parents[2] / "shared" / "junctions"
SHAPES = {
    "three-arms": {"arms": 3, "lanes": 1},
    "five-arms": {"arms": 5},  # with permitted turns, and protected ones in overlapping phases
    "shared-turns": {"lanes": 1, "begin": 25200, "step": 0.5},
    "actuated": {"options": ["--tls.default-type", "actuated", "--tls.min-dur", "7"]},
    "short-entries": {"entry": 25, "options": ["--tls.group-signals", "--tls.allred.time", "2"]},
    "crossings": {"options": WALKING},
    "walkers-alone": {"options": WALKING, "scramble": True},
    "two-signals": {"entry": 100, "options": ["--tls.set", "near0"]},
}


@pytest.fixture(scope="module")
def networks(tmp_path_factory):
    root = tmp_path_factory.mktemp("networks")
    return {name: load_scenario(build(root / name, **shape), signal="C") for name, shape in SHAPES.items()}


@pytest.fixture
def folder(networks, tmp_path):
    """A copy of the three-armed junction, to be edited."""
    return shutil.copytree(Path(networks["three-arms"].network.file).parent, tmp_path / "copy")


@pytest.mark.parametrize("shape", SHAPES)
def test_the_programme_baseline_is_plain_sumo(networks, tmp_path, shape):
    expected = plain_sumo_delay(networks[shape].network.file, 7, tmp_path)
    assert baseline_result("programme", networks[shape], 7).trip_delay == pytest.approx(expected)


def test_each_leaderboard_game_at_a_network_has_a_process_of_its_own(networks, monkeypatch):
    started, start = [], workers.Worker
    monkeypatch.setattr(workers, "Worker", lambda package: started.append(package) or start(package))
    scenario = networks["three-arms"]
    with workers.open_executor(1) as executor:
        [outcomes] = play_games([load_entry("programme", junction_of(scenario))], schedule([scenario], 3), executor)
    assert len(started) == len({outcome.result.trip_delay for outcome in outcomes}) == 3


# In a process that has run other games, one left turn at cologne1 may give way differently.
@pytest.mark.parametrize(("name", "tolerance"), [("cologne1", 0.1), ("ingolstadt1", 1e-6)])
def test_the_programme_baseline_is_plain_sumo_at_real_junctions(tmp_path, name, tolerance):
    config = REAL / name / f"{name}.sumocfg"
    if not config.exists():
        pytest.skip(f"RESCO's junctions may not be redistributed, and are not in {REAL}")
    expected = plain_sumo_delay(config, 7, tmp_path)
    assert baseline_result("programme", load_scenario(config), 7).trip_delay == pytest.approx(expected, tolerance)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_rule_controller_serves_every_shape_of_junction(networks, shape):
    scenario = networks[shape]
    assert baseline_result("max-pressure", scenario).trip_delay < 0.8 * play(scenario, 1, hold).trip_delay


@pytest.fixture(scope="module", params=SHAPES)
def staged(request, networks, tmp_path_factory):
    network = networks[request.param].network
    stage = stage_network(network, network.steps, tmp_path_factory.mktemp("stage"))
    return stage, conflicting_links(Path(network.file).with_name("my.net.xml"), "C")


@settings(derandomize=True, database=None, deadline=None, max_examples=15)
@given(seed=st.integers(0, 1000))
def test_no_request_gives_conflicting_greens_a_missing_yellow_or_a_short_green(staged, seed):
    (stage, conflicts), rng = staged, random.Random(seed)
    states = shown_for(Signal(stage), [(rng.randrange(len(stage.site.greens)), rng.randrange(8)) for _ in range(15)])
    assert conflicts
    assert_safe(states, conflicts, round(3 / stage.step_seconds), round(5 / stage.step_seconds), stage.crossings)


def runs_of(scenario, requests, scratch):
    """Each state shown, with its number of steps."""
    stage = stage_network(scenario.network, 1000, scratch)
    states = "".join(f"{state} " for state in shown_for(Signal(stage), requests)[1:])
    return [(run[1], run[0].count(" ")) for run in re.finditer(r"(\w+) (\1 )*", states)]


@pytest.mark.parametrize("shape", ["three-arms", "short-entries", "crossings", "walkers-alone"])
def test_asking_for_the_programmes_greens_gives_its_yellows_all_reds_and_walks(networks, tmp_path, shape):
    scenario = networks[shape]
    phases = ElementTree.parse(Path(scenario.network.file).with_name("my.net.xml")).findall("tlLogic/phase")
    own = [(phase.get("state"), int(phase.get("duration"))) for phase in phases]
    greens = stage_network(scenario.network, 1, tmp_path).site.greens
    requests = [(greens.index(state), seconds) for state, seconds in own if state in greens]
    shown = runs_of(scenario, [*requests, (0, 5)], tmp_path)[:-1]
    assert [each for each, steps in shown for _ in range(steps)] == [each for each, steps in own for _ in range(steps)]


def test_a_minimum_green_comes_from_the_programme(networks, tmp_path):
    assert [steps for _, steps in runs_of(networks["actuated"], [(0, 1), (1, 0)], tmp_path)] == [7, 3, 7]


def test_a_green_that_only_narrows_is_a_phase_and_a_turn_that_loses_priority_gets_time():
    programme = [("GGgr", 30), ("yGgr", 3), ("rGgr", 2), ("rGGr", 6), ("rGyr", 4), ("rGrr", 20), ("ryrr", 4)]
    programme += [("rrru", 1), ("rrrG", 3), ("rrry", 5)]
    greens = greens_of(Programme([Phase(*each) for each in programme]), ())
    assert [(green.state, green.minimum, green.yellow, green.clearance.all_red) for green in greens] == [
        ("GGgr", 5, 3, 2),
        ("rGGr", 5, 4, 0),
        ("rGrr", 5, 4, 1),
        ("rrrG", 3, 5, 0),
    ]


def test_a_head_start_for_walkers_is_cleared_before_any_other_green():
    programme = [("Grr", 20), ("yrr", 3), ("rrG", 4), ("rGG", 20), ("rGr", 6), ("ryr", 3)]
    first, second = greens_of(Programme([Phase(*each) for each in programme]), {2})
    assert first.clearance.walks == (("rrG", 4), ("rrr", 6))
    assert (second.state, second.clearance) == ("rGG", Clearance(walk_end=6))


def test_a_protected_turn_has_a_yellows_time_to_clear_before_it_must_give_way(networks, tmp_path):
    greens = stage_network(networks["five-arms"].network, 1, tmp_path).site.greens
    protected, waiting, permitted = runs_of(networks["five-arms"], [(1, 9), (0, 9)], tmp_path)[-3:]
    assert (protected[0], permitted[0]) == (greens[1], greens[0])
    assert waiting == (greens[1].replace("G", "g"), 3)


def test_walkers_get_across_under_a_player(networks):
    with Game(networks["crossings"], 1) as game:
        roads = {
            game.simulation.person.getRoadID(walker)
            for _ in steps_of(game, cycling(10, len(game.stage.site.greens)))
            for walker in game.simulation.person.getIDList()
        }
    assert "out2" in roads


def test_a_queue_is_seen_past_the_start_of_a_short_entry_lane(networks):
    scenario = networks["short-entries"].changed({"network": {"sight": 120}})
    with Game(scenario, 1) as game:
        ask, site, upstream = game.simulation.vehicle, game.stage.site, 0
        arm_of = {lane.id: name[2] for name, lane in site.lanes.items() if lane.role == "entry"}
        for _ in steps_of(game, hold):
            listed = {each["v_id"]: each for each in game.observe()[0]["frame_state"]["vehicles"]}
            distances = {name: ahead[0][2] for name in ask.getIDList() if (ahead := ask.getNextTLS(name))}
            assert {each.name for each in game.traffic.approaching} == {n for n, m in distances.items() if m <= 120}
            for vehicle in game.traffic.approaching:
                assert arm_of[listed[vehicle.id]["lane"]] == vehicle.name[1]
                assert listed[vehicle.id]["position_in_lane"]["y"] == pytest.approx(distances[vehicle.name], abs=0.51)
                upstream += vehicle.speed == 0 and ask.getRoadID(vehicle.name).startswith("up")
    assert upstream > 100


def test_delay_in_the_frames_goes_on_past_the_stop_line_as_in_sumo(networks):
    beyond = 0
    with Game(networks["five-arms"], 1) as game:
        for _ in steps_of(game, cycling(12, 5)):
            names = {vehicle.id: name for name, vehicle in game.traffic.seen.items()}
            for vehicle in game.observe()[0]["frame_state"]["vehicles"]:
                lost = game.simulation.vehicle.getTimeLoss(names[vehicle["v_id"]])
                assert vehicle["delay"] == pytest.approx(lost, abs=1.5)
                beyond += vehicle["junction"] == 0 and vehicle["speed"] == 0
    assert beyond > 5  # some waited inside, to give way


def test_a_vehicle_that_never_meets_the_signal_is_listed_with_the_delay_that_its_queue_causes(tmp_path):
    config = build(tmp_path, lanes=1, entry=25)
    queue = '<flow id="queue" from="up1" to="away3" end="40" period="4"/>'
    bystander = '<trip id="bystander" from="up1" to="up1" depart="45"/>'
    (tmp_path / "routes.xml").write_text(f"<routes>{queue}{bystander}</routes>", encoding="utf-8")
    with Game(load_scenario(config), 1) as game:
        site = game.stage.site
        red = next(phase for phase, lanes in enumerate(site.junction.phases) if site.lanes["in1_0"].id not in lanes)
        for _ in steps_of(game, lambda *_: [0, red, 10]):
            listed = {each["v_id"]: each for each in game.observe()[0]["frame_state"]["vehicles"]}
        stuck = listed[game.traffic.seen["bystander"].id]
        assert stuck["delay"] == pytest.approx(game.simulation.vehicle.getTimeLoss("bystander"), abs=1.5)
        assert (stuck["target_junction"], stuck["delay"] > 100, game.traffic.queue) == (-1, True, 10)


def test_the_commands_train_and_rank_at_a_network_but_build_no_zip(networks, tmp_path):
    def signalkit(*arguments):
        command = [sys.executable, "-m", "signalkit", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=600, check=False)

    where = ["--scenario", networks["two-signals"].network.file, "--signal", "C", "--cores", "1"]
    trained = signalkit("train", *where, "--recipe", "trip-delay", "--games", "2", "--members", "1", "--out", "run")
    assert trained.returncode == 0, trained.stderr
    signalkit("evaluate", "run", "programme", *where, "--games", "1", "--rank-by", "trip-delay", "--json", "out.json")
    entries = json.loads((tmp_path / "out.json").read_text(encoding="utf-8"))["entries"]
    delays = {entry["name"]: entry["trip_delay"] for entry in entries}
    assert delays["programme"] == pytest.approx(baseline_result("programme", networks["two-signals"]).trip_delay, 0.001)
    assert delays["run"] > 0
    assert "submit" not in trained.stdout
    refused = signalkit("submit", "run")
    assert "--from" not in refused.stderr  # this recipe's model cannot be carried over
    assert (refused.returncode, "trained at my/C" in refused.stderr) == (2, True)
    elsewhere = signalkit("evaluate", "run", "--scenario", networks["five-arms"].network.file)
    assert (elsewhere.returncode, "`each_lane` feature is for the lanes of" in " ".join(elsewhere.stderr.split())) == (
        2,
        True,
    )


def test_the_files_own_clock_is_kept(networks):
    with Game(networks["shared-turns"], 1) as game:
        assert len(list(steps_of(game, hold))) == 360
        assert game.simulation.simulation.getTime() == 25380
        assert game.observe()[0]["frame_state"]["frame_time"] == 180_000


def test_other_signals_keep_their_programmes(networks):
    with Game(networks["two-signals"], 1) as game:
        state = game.simulation.trafficlight.getRedYellowGreenState
        ours, theirs = zip(*((state("C"), state("near0")) for _ in steps_of(game, hold)), strict=True)
    assert len(set(ours)) == 1 < len(set(theirs))


def test_backlog_is_in_the_observation_and_a_jam_does_not_end_the_game(folder):
    edit(folder / "routes.xml", 'probability="0.067"', 'period="1"')
    scenario = load_scenario(configure(folder, max_depart_delay=1, time_to_teleport=5))
    with contextlib.closing(Env([(scenario, 1)])) as env:
        env_obs = env.reset({"env_conf": {"max_waiting_cars": 150, "max_waiting_cars_duration": 80}})
        while not env_obs["terminated"]:
            _, env_obs = env.step(hold())
        assert env_obs["observation"]["backlog"] == len(env.game.simulation.simulation.getPendingVehicles()) > 800


def test_counting_the_backlog_leaves_the_traffic_as_it_is_in_plain_sumo(folder, tmp_path):
    edit(folder / "routes.xml", 'probability="0.067"', 'period="3"')
    result = baseline_result("programme", load_scenario(folder / "my.sumocfg"), 7)
    assert result.backlog > 10
    assert result.trip_delay == pytest.approx(plain_sumo_delay(folder / "my.sumocfg", 7, tmp_path))


def test_fixed_decision_times_are_a_scenario_setting(folder):
    (folder / "resco.yaml").write_text("network: {file: my.sumocfg, decide_every: 10, yellow: 4}", encoding="utf-8")
    actions = iter([[0, 0, 1], [0, 1, 50], [0, 1, 3], [0, 0, 0]] + [[0, 0, 7]] * 14)
    with Game(load_scenario(folder / "resco.yaml"), 1) as game:
        log = [
            (game.steps, game.signal.gate, "y" in game.signal.state) for _ in steps_of(game, lambda *_: next(actions))
        ]
    assert [step for step, gate, _ in log if gate] == list(range(10, 181, 10))
    assert [step for step, _, yellow in log if yellow] == [11, 12, 13, 14, 31, 32, 33, 34]


def test_a_scenario_survives_being_stored_and_its_digest_follows_its_files(folder):
    scenario = load_scenario(folder / "my.sumocfg")
    stored = Scenario.model_validate_json(scenario.model_dump_json())
    assert stored == scenario == load_scenario(folder / "my.sumocfg")
    assert play(stored, 1, hold) == play(scenario, 1, hold) != play(scenario, 2, hold)
    edit(folder / "routes.xml", "0.067", "0.068")
    assert load_scenario(folder / "my.sumocfg").network.digest != scenario.network.digest
    with pytest.raises(UserError, match=r"my\.sumocfg: it or its files have changed"):
        play(stored, 1, hold)


def test_files_are_read_as_sumos_tools_save_them_and_nothing_is_written_beside_them(folder, tmp_path):
    usual = baseline_result("programme", load_scenario(folder / "my.sumocfg"))
    awkward = tmp_path / "路口, 100%20" / "run"
    awkward.mkdir(parents=True)
    (awkward.parent / "我的 网.net.xml.gz").write_bytes(gzip.compress((folder / "my.net.xml").read_bytes()))
    (awkward / "a b.rou.xml").write_bytes(b"\xef\xbb\xbf" + (folder / "routes.xml").read_bytes())
    (awkward / "more.xml").write_text('<additional><edgeData id="e" file="e.xml"/></additional>', encoding="utf-8")
    (awkward / "a,b.sumocfg").write_text(
        '<configuration>\r\n<input><n value="../我的 网.net.xml.gz"/><routes value="a%20b.rou.xml"/>'
        '<additional-files value="more.xml"/></input><end value="0:03:00"/><summary-output value="s.xml"/>'
        '<random value="true"/><gui-settings-file value="absent.xml"/></configuration>',
        encoding="utf-8-sig",
    )
    before = sorted(tmp_path.rglob("*"))
    assert baseline_result("programme", load_scenario(awkward / "a,b.sumocfg")) == usual
    assert sorted(tmp_path.rglob("*")) == before


def test_a_programme_in_an_additional_file_replaces_the_networks(folder, tmp_path):
    logic = ElementTree.parse(folder / "my.net.xml").find("tlLogic")
    logic.set("programID", "mine")
    for phase in logic:
        phase.set("duration", "6" if "y" in phase.get("state") else "12")
    (folder / "plan.xml").write_bytes(b"<additional>" + ElementTree.tostring(logic) + b"</additional>")
    scenario = load_scenario(configure(folder, additional_files="plan.xml"))
    assert [steps for _, steps in runs_of(scenario, [(0, 9), (1, 9)], tmp_path)] == [9, 6, 9]


def test_traci_plays_a_network_alike(networks, monkeypatch):
    scenario = networks["short-entries"]
    usual = play(scenario, 1, cycling(9, 2))
    monkeypatch.setattr(sumo, "_libsumo", lambda: None)
    assert play(scenario, 1, cycling(9, 2)) == usual


def test_a_suite_may_hold_a_networks_variants(folder):
    text = "base: my.sumocfg\nscenarios: {own: null, slow: {network: {yellow: 6}}}"
    (folder / "suite.yaml").write_text(text, encoding="utf-8")
    assert [scenario.network.yellow for scenario in load_suite(folder / "suite.yaml")] == [None, 6]


def test_only_a_network_has_a_programme(networks):
    assert "programme" in default_names(junction_of(networks["three-arms"]))
    assert "programme" not in default_names(junction_of(plain()))
    with pytest.raises(UserError, match="no plan of its own"):
        baseline_result("programme", plain())


@pytest.mark.parametrize(("signal", "complaint"), [(None, "has 2 signals"), ("D", "has no signal D")])
def test_several_signals_are_listed(networks, signal, complaint):
    with pytest.raises(UserError, match=f"{complaint}; choose one with --signal: C, near0"):
        load_scenario(networks["two-signals"].network.file, signal=signal)


def test_a_network_with_no_signal_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"my\.net\.xml: the network has no traffic signal"):
        load_scenario(build(tmp_path, kind="priority"))


def test_a_signal_with_one_green_is_refused(networks):
    with pytest.raises(UserError, match="near0 has fewer than two greens"):
        load_scenario(networks["two-signals"].network.file, signal="near0")


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        ("my.net.xml", "</net>", "", r"my\.net\.xml: damaged"),
        ("my.net.xml", '<edge id="in0"', '<edge id="other"', r"my\.net\.xml: SUMO cannot run.*in0"),
        ("routes.xml", '"up1"', '"elsewhere"', r"routes\.xml: SUMO cannot run.*elsewhere"),
        ("routes.xml", 'from="up1" to="away0"', 'from="away0" to="up1"', r"routes\.xml: SUMO cannot run.*f10"),
        ("routes.xml", "</routes>", "", r"routes\.xml: SUMO cannot run.*ended"),
        ("routes.xml", "</routes>", '<include href="more.xml"/></routes>', r"routes\.xml: it names .*more\.xml"),
        ("routes.xml", "</routes>", '<include href="routes.xml"/></routes>', "it includes itself"),
        ("my.sumocfg", "<end", '<routing-algorithm value="best"/><end', r"my\.sumocfg: SUMO cannot run.*best"),
        ("routes.xml", 'begin="0" end="180"', 'begin="900" end="999"', "no vehicle comes to signal C"),
        ("my.sumocfg", "routes.xml", "absent.xml", r"absent\.xml, which does not exist"),
        ("my.sumocfg", "my.net.xml", "nodes.xml", r"nodes\.xml: not a SUMO network"),
        ("my.sumocfg", '<net-file value="my.net.xml"/>', "", "it names no network"),
        ("my.sumocfg", "<end", "<ende", "SUMO cannot read it.*ende"),
        ("my.sumocfg", "</configuration>", "", "SUMO cannot read it"),
        ("my.sumocfg", '"180"', '"soon"', "end must be seconds"),
        ("my.sumocfg", '"180"', '"1e9"', "1 to 100000 steps"),
    ],
)
def test_a_broken_simulation_is_explained(folder, file, old, new, complaint):
    edit(folder / file, old, new)
    with pytest.raises(UserError, match=f"(?s){complaint}"):
        load_scenario(folder / "my.sumocfg")


def test_settings_that_would_be_ignored_are_refused(folder):
    (folder / "mine.yaml").write_text("network: my.sumocfg\ndemand: {vehicles_per_hour: 9}", encoding="utf-8")
    with pytest.raises(UserError, match="demand: has no effect beside `network`"):
        load_scenario(folder / "mine.yaml")
    with pytest.raises(UserError, match="only a SUMO network has signals"):
        load_scenario("default", signal="C")
    with pytest.raises(UserError, match=r"give the \.sumocfg"):
        load_scenario(folder / "my.net.xml")
