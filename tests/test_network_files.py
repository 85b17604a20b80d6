"""The user's configuration: what is kept, what is overridden, where outputs go, and when a game ends."""

import contextlib
import gzip
import shutil
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest
from arena_helpers import hold
from network_helpers import baseline_result, build, configure, edit, plain_sumo_delay

from signalkit.arena import sumo
from signalkit.arena.game import play
from signalkit.arena.scenario import load_scenario
from signalkit.arena.sumocfg import read_sumocfg
from signalkit.errors import UserError


@pytest.fixture(scope="module")
def junction(tmp_path_factory):
    return build(tmp_path_factory.mktemp("junction"), arms=3, lanes=1).parent


@pytest.fixture
def folder(junction, tmp_path):
    return shutil.copytree(junction, tmp_path / "copy")


def write(path, root, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    content = f"<{root}>{text}</{root}>".encode()
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)


def assert_plays_as_plain_sumo(config, scratch, seed=1):
    result = baseline_result("programme", load_scenario(config), seed)
    assert result.trip_delay == pytest.approx(plain_sumo_delay(config, seed, scratch))


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


OUTPUTS = """
<inductionLoop id="a" lane="in0_0" pos="9" period="60" file="{0}"/>
<e1Detector id="b" lane="in0_0" pos="9" freq="60" file="{0}"/>
<instantInductionLoop id="c" lane="in0_0" pos="9" file="{0}"/>
<laneAreaDetector id="d" lane="in0_0" pos="9" length="9" period="60" file="{0}"/>
<entryExitDetector id="e" period="60" file="{0}"><detEntry lane="in0_0" pos="9"/><detExit lane="in0_0" pos="50"/>
</entryExitDetector>
<edgeData id="f" file="{0}" edgesFile="edges.txt"/><laneData id="g" file="{0}"/>
<routeProbe id="h" edge="in0" period="60" file="{0}"/><vTypeProbe id="i" period="60" file="{0}"/>
<calibrator id="j" edge="in0" pos="9" output="{0}"/>
<timedEvent type="SaveTLSStates" source="C" dest="{0}"/><timedEvent type="SaveTLSProgram" source="C" dest="{0}"/>
<vType id="DEFAULT_VEHTYPE"><param key="has.ssm.device" value="true"/><param key="device.ssm.file" value="{0}"/></vType>
"""


@pytest.mark.parametrize("output", ["{}/mine.xml", "out/new.xml", "../../../../../../../..{}/mine.xml"])
def test_no_output_in_any_input_file_is_written(folder, tmp_path, monkeypatch, output):
    output = output.format(folder.as_posix())
    (folder / "mine.xml").write_text("mine", encoding="utf-8")
    write(folder / "more.xml", "additional", '<include href="a/b/outputs.xml.gz"/>')
    write(folder / "a/b/outputs.xml.gz", "additional", OUTPUTS.format(output))
    edit(folder / "my.net.xml", 'type="static"', 'type="actuated"')
    edit(folder / "my.net.xml", "</tlLogic>", f'<param key="file" value="{output}"/></tlLogic>')
    watched = '<trip id="t" type="DEFAULT_TAXITYPE" depart="99" from="up0" to="away1">'  # with no file of its own
    edit(folder / "routes.xml", "</routes>", f'{watched}<param key="has.ssm.device" value="true"/></trip></routes>')
    options = dict.fromkeys(["device.rerouting.output", "device.toc.file", "log", "fcd-output"], output)
    config = configure(folder, additional_files="more.xml", **options)
    monkeypatch.chdir(folder / "a/b")
    before = contents(tmp_path)
    assert baseline_result("programme", load_scenario(config)).trip_delay > 0
    assert contents(tmp_path) == before


def test_every_option_of_sumo_that_names_a_file_is_copied_or_dropped(folder):
    assert sumo.run("sumo", ["--save-template", "all.xml"], folder) is None
    sections = [each for each in ElementTree.parse(folder / "all.xml").getroot() if each.tag != "configuration"]
    files = [each.tag for section in sections for each in section if each.get("type") == "FILE"]
    files += [each.tag for section in sections for each in section if each.tag.endswith((".file", "-output"))]
    assert len(files) > 50
    config = read_sumocfg(configure(folder, **{name.replace("-", "_"): "x" for name in files}))
    assert set(config.options) == {"end", "phemlight-path"}  # a folder of emission tables, which is only read
    assert all("output" not in option for option in config.inputs)


def test_files_that_other_files_load_are_followed_and_are_part_of_the_digest(folder, tmp_path):
    write(folder / "a/late.xml", "routes", '<flow id="late" from="up0" to="away1" begin="150" end="170" period="2"/>')
    early = "".join(f'<trip id="t{second}" from="up0" to="away1" depart="{second}"/>' for second in (50, 100, 140))
    edit(folder / "routes.xml", "</routes>", f'{early}<include href="a/late.xml"/></routes>')
    write(folder / "more.xml", "additional", '<include href="a/signs.xml"/>')
    write(folder / "a/signs.xml", "additional", '<variableSpeedSign id="s" lanes="in0_0" file="../b/speeds.xml"/>')
    write(folder / "b/speeds.xml", "vss", '<step time="20" speed="3"/>')
    config = configure(folder, additional_files="more.xml", route_steps=10)
    assert_plays_as_plain_sumo(config, tmp_path)
    digest = load_scenario(config).network.digest
    edit(folder / "b/speeds.xml", '"3"', '"4"')
    assert load_scenario(config).network.digest != digest


def test_files_in_a_chinese_encoding_and_paths_with_variables_are_read(folder, tmp_path, monkeypatch):
    for name in ("my.net.xml", "routes.xml"):
        text = ElementTree.tostring(ElementTree.parse(folder / name).getroot(), encoding="unicode")
        (folder / name).write_bytes(f'<?xml version="1.0" encoding="GBK"?><!-- 路口 -->{text}'.encode("gbk"))
    monkeypatch.setenv("PROJECT", str(folder))
    config = configure(folder, route_files="${PROJECT}/routes.xml")
    result = baseline_result("programme", load_scenario(config))
    monkeypatch.setenv("PROJECT", ".")  # on Windows, plain SUMO cannot read a variable that holds Chinese
    assert result.trip_delay == pytest.approx(plain_sumo_delay(config, 1, tmp_path))


@pytest.mark.parametrize(
    "options",
    [
        {"scale": 2, "step-method.ballistic": "true", "default.carfollowmodel": "IDM"},
        {"thread-rngs": 3},
        {"no-internal-links": "true"},
        {"tls.all-off": "true"},
        {"max-num-vehicles": 5, "keep-after-arrival": 30},
    ],
    ids=lambda options: next(iter(options)),
)
def test_options_that_move_traffic_are_kept(folder, tmp_path, options):
    usual = baseline_result("programme", load_scenario(folder / "my.sumocfg"))
    config = configure(folder, **options)
    assert_plays_as_plain_sumo(config, tmp_path)
    scenario = load_scenario(config)
    assert baseline_result("programme", scenario).trip_delay != usual.trip_delay
    assert baseline_result("max-pressure", scenario).trip_delay < play(scenario, 1, hold).trip_delay


def test_options_that_let_faulty_files_load_are_kept(folder, tmp_path):
    schema = 'xsi:noNamespaceSchemaLocation="http://sumo.dlr.de/xsd/routes_file.xsd"'
    edit(folder / "routes.xml", "<routes>", f'<routes xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" {schema}>')
    edit(folder / "routes.xml", "</routes>", '<trip id="t" depart="9" from="away0" to="up1" note="x"/></routes>')
    with pytest.raises(UserError, match=r"(?s)routes\.xml: SUMO cannot run.*note"):
        load_scenario(folder / "my.sumocfg")
    lenient = {"xml-validation": "never", "xml-validation.routes": "never", "ignore-route-errors": "true"}
    assert_plays_as_plain_sumo(configure(folder, **lenient), tmp_path)


def test_a_saved_state_starts_the_clock(folder, tmp_path):
    options = ["-c", "my.sumocfg", "--save-state.times", "60", "--save-state.files", "state.xml.gz"]
    assert sumo.run("sumo", options, folder) is None
    config = configure(folder, load_state="state.xml.gz")
    assert load_scenario(config).step_limit == 120
    assert_plays_as_plain_sumo(config, tmp_path)


def test_nothing_in_the_files_takes_vehicles_out_of_the_measure(folder):
    usual = play(load_scenario(folder / "my.sumocfg"), 1, hold)
    hidden = '<vType id="DEFAULT_VEHTYPE" timeToTeleport="5"><param key="has.tripinfo.device" value="false"/></vType>'
    edit(folder / "routes.xml", "<routes>", f"<routes>{hidden}")
    options = {"device.tripinfo.probability": 0.1, "device.vehroute.probability": 0, "max-num-teleports": 0}
    options |= {"mesosim": "true", "human-readable-time": "true", "output-prefix": "TIME", "time-to-teleport": 5}
    assert play(load_scenario(configure(folder, **options)), 1, hold) == usual


def test_a_refusal_names_the_file_at_fault(folder):
    write(folder / "good.xml", "additional", "")
    write(folder / "loops.xml", "additional", '<inductionLoop id="d" lane="absent_0" pos="9" period="9" file="o.xml"/>')
    with pytest.raises(UserError, match=r"loops\.xml: SUMO cannot run this file:\n.*absent_0"):
        load_scenario(configure(folder, additional_files="good.xml,loops.xml"))


def test_with_no_end_each_game_lasts_until_its_roads_are_empty(folder, tmp_path):
    edit(folder / "routes.xml", "0.067", "0.15")
    config = configure(folder, end=None)
    scenario = load_scenario(config)
    results = {seed: baseline_result("programme", scenario, seed) for seed in (1, 2, 3)}
    for seed, result in results.items():
        assert result.trip_delay == pytest.approx(plain_sumo_delay(config, seed, tmp_path))
    assert len({result.steps for result in results.values()}) > 1
    assert max(result.steps for result in results.values()) < play(scenario, 1, hold).steps == scenario.step_limit


@pytest.mark.parametrize(
    ("routes", "cause"),
    [
        ('<flow id="f" from="up0" to="away1" period="9"/>', r"flow f in routes\.xml has no end"),
        ('<flow id="f" from="up0" to="away1" end="1e9" period="9"/>', "lasts more than 100000 steps"),
        ('<flow id="f" from="up0" to="away1" end="86400" period="1"/>', "more vehicles come than the roads can take"),
        ('<flow id="f" from="up0" to="away1" number="9999999" period="1"/>', "lasts more than 100000 steps"),
        ('<vehicle id="v" depart="0"><route edges="in0 out1 away1"/></vehicle>', "no vehicle moves after second"),
    ],
)
def test_roads_that_would_never_be_empty_are_refused_unless_the_game_has_a_length(folder, routes, cause):
    write(folder / "routes.xml", "routes", routes)
    closed = '<variableSpeedSign id="s" lanes="out1_0"><step time="0" speed="0"/></variableSpeedSign>'
    write(folder / "more.xml", "additional", closed if "<vehicle" in routes else "")
    with pytest.raises(UserError, match=f"my.sumocfg: it has no end.*{cause}.*Add an end"):
        load_scenario(configure(folder, end=None, additional_files="more.xml"))
    (folder / "short.yaml").write_text("network: my.sumocfg\nsteps: 50", encoding="utf-8")
    assert play(load_scenario(folder / "short.yaml"), 1, hold).steps == 50


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


@pytest.mark.parametrize(
    "call",
    [
        "sumo.run('sumo', ['-c', 'my.sumocfg', '--end', '1e9', *sumo.QUIET], Path())",
        # Before traci connects, SUMO would wait for it without limit.
        "import traci; traci.init = lambda *_, **__: input(); sumo._libsumo = lambda: None; "
        "sumo.start(['-c', 'my.sumocfg'], Path())",
    ],
    ids=["rehearsal", "traci"],
)
def test_no_sumo_outlives_a_kill(folder, call):
    def is_running(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    def is_sumo(process):  # Wine does not tell a process's name
        with contextlib.suppress(OSError):  # nor its command line, while it is starting
            return any(Path(program).stem == "sumo" for program in process.cmdline()[:1])

    script = f"from pathlib import Path; from signalkit.arena import sumo; {call}"
    with subprocess.Popen([sys.executable, "-c", script], cwd=folder, stdin=subprocess.PIPE) as parent:
        family = psutil.Process(parent.pid).children
        [simulator] = wait_for(lambda: list(filter(is_sumo, family(recursive=True))))
        parent.kill()
    try:
        assert wait_for(lambda: not is_running(simulator))
    finally:
        if is_running(simulator):
            simulator.kill()
