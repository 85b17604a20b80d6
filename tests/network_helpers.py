"""Small SUMO simulations of the kind that users bring."""

import math
from xml.etree import ElementTree

from signalkit.arena import sumo
from signalkit.arena.game import junction_of, play
from signalkit.baselines import load_baseline

WALKING = ["--sidewalks.guess", "--crossings.guess"]


def build(folder, arms=4, lanes=2, entry=120, begin=0, step=1, options=(), kind="traffic_light", scramble=False):
    """A star of 200 m arms, each cut in two `entry` metres from the centre, with three minutes of traffic."""
    folder.mkdir(exist_ok=True)
    nodes, edges = [f'<node id="C" x="0" y="0" type="{kind}"/>'], []
    for arm in range(arms):
        x, y = math.cos(2 * math.pi * arm / arms), math.sin(2 * math.pi * arm / arms)
        nodes += [
            f'<node id="{at}{arm}" x="{x * m:.2f}" y="{y * m:.2f}"/>' for at, m in (("near", entry), ("far", 200))
        ]
        ways = {"up": ("far{}", "near{}"), "in": ("near{}", "C"), "out": ("C", "near{}"), "away": ("near{}", "far{}")}
        edges += [
            f'<edge id="{name}{arm}" from="{start.format(arm)}" to="{end.format(arm)}" numLanes="{lanes}"/>'
            for name, (start, end) in ways.items()
        ]
    flows = [
        f'<flow id="f{a}{b}" from="up{a}" to="away{b}" begin="{begin}" end="{begin + 180}" '
        f'probability="{0.4 / arms / (arms - 1):.3f}" departLane="best"/>'
        for a in range(arms)
        for b in range(arms)
        if a != b
    ]
    if WALKING[0] in options:
        flows.append('<personFlow id="p" begin="0" end="99" period="9" departPos="-5"><walk from="in0" to="out2"/>')
        flows.append("</personFlow>")
    for name, lines in {"nodes": nodes, "edges": edges, "routes": flows}.items():
        (folder / f"{name}.xml").write_text(f"<{name}>{''.join(lines)}</{name}>", encoding="utf-8")
    options = ["-n", "nodes.xml", "-e", "edges.xml", "-o", "my.net.xml", "--no-turnarounds", *options]
    assert sumo.run("netconvert", [*options, "--xml-validation", "never"], folder) is None
    if scramble:
        give_walkers_a_stage(folder / "my.net.xml")
    return configure(folder, begin=begin, end=begin + 180, step_length=step)


def give_walkers_a_stage(path):
    network = ElementTree.parse(path)
    logic = network.find("tlLogic")
    for phase in logic:
        phase.set("state", phase.get("state")[:-4] + "rrrr")
    vehicles = "r" * (len(phase.get("state")) - 4)
    ElementTree.SubElement(logic, "phase", state=vehicles + "GGGG", duration="6")
    ElementTree.SubElement(logic, "phase", state=vehicles + "rrrr", duration="8")
    network.write(path)


def configure(folder, **options):
    options = {"net_file": "my.net.xml", "route_files": "routes.xml", "end": 180} | options
    lines = [f'<{key.replace("_", "-")} value="{value}"/>' for key, value in options.items() if value is not None]
    (folder / "my.sumocfg").write_text(f"<configuration>{''.join(lines)}</configuration>", encoding="utf-8")
    return folder / "my.sumocfg"


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def baseline_result(name, scenario, seed=1):
    return play(scenario, seed, load_baseline(name).player(junction_of(scenario), seed))


def plain_sumo_delay(config, seed, scratch):
    options = ["-c", str(config), "--seed", str(seed), "--time-to-teleport", "-1", "--collision.action", "warn"]
    options += ["--tripinfo-output", "trips.xml", "--tripinfo-output.write-undeparted", "--precision", "4"]
    assert sumo.run("sumo", [*options, "--tripinfo-output.write-unfinished"], scratch) is None
    trips = ElementTree.parse(scratch / "trips.xml").findall("tripinfo")
    return sum(float(trip.get("timeLoss")) + float(trip.get("departDelay")) for trip in trips) / len(trips)
