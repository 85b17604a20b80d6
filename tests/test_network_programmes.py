"""Reading every kind of signal programme that SUMO runs."""

import shutil
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from arena_helpers import assert_safe, conflicting_links, hold, shown_for, steps_of
from network_helpers import WALKING, baseline_result, build, configure, plain_sumo_delay

from signalkit.arena.game import OWN_PROGRAMME, Game, play
from signalkit.arena.network import describe_networks, site_at, stage_network
from signalkit.arena.reading import read_signal
from signalkit.arena.scenario import load_scenario
from signalkit.arena.signal import Signal
from signalkit.errors import UserError
from signalkit.leaderboard.store import game_keys
from signalkit.timing import programme as timing
from signalkit.timing.schedule import Period

A, B, RED = "GGgrrrGGgrrr", "rrrGGgrrrGGg", "r" * 12


def yellow(green, letter="y"):
    return green.replace("G", letter).replace("g", letter)


def stages(amber=4, red=2, letter="y", greens=(A, B)):
    return [phase for green in greens for phase in [(green, 20), (yellow(green, letter), amber), (RED, red)]]


def logic(phases, name="mine", kind="static", more=""):
    lines = [f'<phase state="{state}" duration="{seconds}" {" ".join(rest)}/>' for state, seconds, *rest in phases]
    return f'<tlLogic id="C" programID="{name}" type="{kind}">{"".join(lines)}{more}</tlLogic>'


def nema(amber=4):
    arms = {2: "GGgrrrrrrrrr", 6: "rrrrrrGGgrrr", 4: "rrrGGgrrrrrr", 8: "rrrrrrrrrGGg"}
    times = f'minDur="5" maxDur="30" vehext="2" yellow="{amber}" red="2"'
    rings = {"ring1": "0,2,0,4", "ring2": "0,6,0,8", "barrierPhases": "4,8", "barrier2Phases": "2,6"}
    settings = "".join(f'<param key="{key}" value="{value}"/>' for key, value in rings.items())
    return logic([(state, 99, times, f'name="{name}"') for name, state in arms.items()], kind="NEMA", more=settings)


@pytest.fixture(scope="module")
def crossroads(tmp_path_factory):
    return build(tmp_path_factory.mktemp("crossroads"), lanes=1).parent


@pytest.fixture
def load(crossroads, tmp_path):
    """Loads the crossroads with this text as its additional file."""
    folder = shutil.copytree(crossroads, tmp_path / "copy")

    def loaded(text, settings="", **options):
        (folder / "plan.xml").write_text(f"<additional>{text}</additional>", encoding="utf-8")
        configure(folder, additional_files="plan.xml", **options)
        (folder / "my.yaml").write_text(f"network: {{file: my.sumocfg, {settings}}}", encoding="utf-8")
        return load_scenario(folder / "my.yaml")

    return loaded


def times_of(scenario, scratch):
    stage = stage_network(scenario.network, 1, scratch)
    reds = [clearance.all_red for clearance in stage.clearances.values()]
    return list(zip(stage.site.greens, stage.yellows, reds, strict=True))


def switched(switches, start):
    times = "".join(f'<wautSwitch time="{time}" to="{name}"/>' for time, name in switches.items())
    return f'<WAUT id="w" refTime="0" startProg="{start}">{times}</WAUT><wautJunction wautID="w" junctionID="C"/>'


USUAL, OTHER = logic(stages()), logic(stages(6, 0.5, greens=(B, A)), "other")
JUMPING = [(A, 20, 'next="2"'), (B, 20, 'next="4"'), (yellow(A), 4), (RED, 2, 'next="1"'), (yellow(B), 4)]
JUMPING += [(RED, 2, 'next="0"'), ("G" * 12, 9)]  # the last is never reached
BRANCHING = [(A, 20, 'minDur="5" maxDur="30" next="0 1 3"'), (yellow(A), 2), (RED, 1, 'next="5"'), *stages()[1:]]
SAME_SIGNAL = {
    "capital Y": logic(stages(letter="Y")),
    "red-yellow": logic(
        [(A, 20), (yellow(A), 4), (RED, 1), (yellow(B, "u"), 1), (B, 20), (yellow(B), 4), (yellow(A, "u"), 2)]
    ),
    "NEMA": nema(),
    "actuated": logic(stages(), kind="actuated"),
    "delay_based": logic(stages(), kind="delay_based"),
    "next": logic(JUMPING),
    "several next": logic(BRANCHING, kind="actuated"),
    "the last of several": OTHER + USUAL,
    "a later offset": OTHER + USUAL + '<tlLogic id="C" programID="other" offset="7"/>',
    "WAUT": USUAL + OTHER + switched({52: "other"}, "mine"),
    "WAUT, already switched": USUAL + OTHER + switched({0: "mine", 52: "other"}, "other"),
    "WAUT, flashing at first": USUAL + logic([("o" * 12, 9)], "night") + switched({30: "mine"}, "night"),
    "off": USUAL + '<tlLogic id="C" programID="off" type="static"/>',
}


@pytest.mark.parametrize("kind", SAME_SIGNAL)
def test_one_signal_plays_alike_however_it_is_written_and_its_programme_is_plain_sumo(load, tmp_path, kind):
    usual = baseline_result("max-pressure", load(USUAL))
    scenario = load(SAME_SIGNAL[kind])
    assert times_of(scenario, tmp_path) == [(A, 4, 2), (B, 4, 2)]
    assert baseline_result("max-pressure", scenario) == usual
    expected = plain_sumo_delay(scenario.network.file, 1, tmp_path)
    assert baseline_result("programme", scenario).trip_delay == pytest.approx(expected)


@pytest.mark.parametrize("lanes", [1, 3])
def test_nema_greens_are_the_pairs_that_sumo_shows_and_they_are_safe(tmp_path, lanes):
    scenario = load_scenario(build(tmp_path, lanes=lanes, options=["--tls.default-type", "NEMA"]))
    with Game(scenario, 1) as game:
        stage, lights, shown = game.stage, game.simulation.trafficlight, set()
        for _ in range(180):
            game.simulation.simulationStep()
            shown.add((lights.getPhaseName("C"), lights.getRedYellowGreenState("C")))
    greens = {green.name: green.state for green in read_signal([tmp_path / "my.net.xml"], "C").greens}
    assert len({name for name, _ in shown}) >= 2
    assert {(name, greens[name]) for name, _ in shown} <= shown
    requests = [(phase, 6) for first in range(len(greens)) for then in range(len(greens)) for phase in (first, then)]
    assert_safe(shown_for(Signal(stage), requests), conflicting_links(tmp_path / "my.net.xml", "C"), 3, 5, ())


@pytest.mark.parametrize("letter", "GgOosy")
def test_a_turn_that_is_never_stopped_does_not_make_a_long_all_red_a_green(load, tmp_path, letter):
    scenario = load(logic([(letter + state[1:], seconds) for state, seconds in stages(red=7)]))
    assert times_of(scenario, tmp_path) == [(letter + A[1:], 4, 7), (letter + B[1:], 4, 7)]


def test_a_light_that_is_off_lets_traffic_go_and_ends_with_a_yellow(load, tmp_path):
    dark = A.replace("G", "O").replace("g", "o")
    scenario = load(logic([(dark, 20), *stages()[1:]]))
    assert shown_for(Signal(stage_network(scenario.network, 99, tmp_path)), [(1, 5)]).count(yellow(A)) == 4
    assert site_at(scenario.network).junction.service == site_at(load(USUAL).network).junction.service


def test_the_programmes_capital_y_is_yellow_in_the_frames(load):
    def yellow_steps(letter):
        masks = []
        scenario = load(logic(stages(letter=letter)))
        with Game(scenario, 1) as game:
            for _ in steps_of(game, lambda *_: OWN_PROGRAMME):
                masks.append(game.observe()[0]["frame_state"]["phases"][0]["lights"][0]["yellow_mask"])
        return [step for step, mask in enumerate(masks) if mask]

    assert yellow_steps("Y") == yellow_steps("y") != []


@pytest.mark.parametrize(
    ("text", "complaint", "settings"),
    [
        (logic(stages(amber=100)), r"a 100 s yellow.*network\.yellow", "yellow: 4"),
        (logic(stages(amber=0.1)), r"a 0\.1 s yellow.*network\.yellow", "yellow: 4"),
        (nema(amber=99), r"a 99 s yellow.*network\.yellow", "yellow: 4"),
        (logic(stages(red=60)), r"a 60 s all-red.*network\.all_red", "all_red: 2"),
        (logic(stages(99, 99)), r"network\.yellow and network\.all_red", "yellow: 4, all_red: 2"),
    ],
    ids=["yellow", "short", "NEMA", "all-red", "both"],
)
def test_a_placeholder_time_is_refused_with_the_setting_that_mends_it(load, tmp_path, text, complaint, settings):
    with pytest.raises(UserError, match=rf"plan\.xml: signal C .*{complaint}"):
        load(text)
    assert times_of(load(text, settings), tmp_path) == [(A, 4, 2), (B, 4, 2)]


def test_yellows_that_follow_each_other_are_not_a_placeholder(load, tmp_path):
    one_by_one = [("yGgrrrGGgrrr", 4), ("ryyrrrGGgrrr", 4), ("rrrrrryyyrrr", 4)]
    assert times_of(load(logic([(A, 20), *one_by_one, *stages()[3:]])), tmp_path)[0] == (A, 4, 8)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (logic(stages(letter="x")), "the state letter 'x'"),
        (logic(stages(), kind="rail_signal"), "the type rail_signal"),
        (logic([(A, 20, 'next="9"'), (B, 20)]), "`next` that names no phase"),
        (logic([(A, 20), (B + "r", 20)]), "states of different lengths"),
        (logic([(A, "long"), (B, 20)]), "missing or wrong value.*long"),
        (nema().replace("0,6,0,8", "5,6,0,8"), "no phase named '5'"),
    ],
    ids=["letter", "type", "next", "length", "duration", "ring"],
)
def test_a_programme_that_cannot_be_read_is_refused_by_name(load, text, complaint):
    with pytest.raises(UserError, match=rf"plan\.xml: programme mine of signal C .*{complaint}"):
        load(text)


def test_what_was_read_is_described_once(load):
    scenario = load(nema(), "all_red: 1", time_to_teleport=30)
    assert describe_networks([scenario, load_scenario("default"), scenario]) == [
        "Signal C has 2 greens, read from the NEMA programme 'mine' in plan.xml:",
        f"  0  {A}  NEMA 2+6, minimum 5 s, yellow 4 s, all-red 1 s",
        f"  1  {B}  NEMA 4+8, minimum 5 s, yellow 4 s, all-red 1 s",
        "The times above include your network.all_red.",
        "A game starts at second 0 and lasts 180 steps of 1 s.",
        "So that every vehicle is measured, these options are not used: time-to-teleport.",
    ]


@pytest.mark.parametrize("kind", ["capital Y", "NEMA", "next"])
def test_what_release_0_1_stored_for_a_misread_signal_is_not_used_again(load, kind):
    assert len(load(USUAL).network.digest) == 16  # the files' digest alone, as in 0.1
    scenario = load(SAME_SIGNAL[kind])
    network = scenario.network.model_copy(update={"digest": scenario.network.digest[:16]})
    stored = scenario.model_copy(update={"network": network})
    assert game_keys([(stored, 1)]) != game_keys([(scenario, 1)])
    with pytest.raises(UserError, match="read the signal differently"):
        play(stored, 1, hold)


def test_timing_finds_the_same_greens_and_closes_crossings_before_the_yellow(tmp_path):
    scenario = load_scenario(build(tmp_path, lanes=1, options=WALKING))
    signal = timing.read_signal(tmp_path / "my.net.xml")
    assert [green.state for green in signal.greens] == site_at(scenario.network).greens
    plan = SimpleNamespace(greens=(42, 42), shown_greens=(42, 42), cycle=90, fault=None)
    written = ElementTree.fromstring(timing.programme_xml([Period(0, 900, plan)], signal, 3))
    own = ElementTree.parse(tmp_path / "my.net.xml")
    assert [each.attrib for each in written.iter("phase")] == [each.attrib for each in own.iter("phase")]


def test_timing_refuses_to_drop_a_phase_for_pedestrians(tmp_path):
    build(tmp_path, lanes=1, options=WALKING, scramble=True)
    with pytest.raises(UserError, match="a phase for pedestrians alone"):
        timing.read_signal(tmp_path / "my.net.xml")
