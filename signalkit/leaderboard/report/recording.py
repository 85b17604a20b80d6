"""Recording one game for the report's replay. This runs in a worker process."""

import base64
import bisect
import zlib
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from signalkit.arena.game import Game, play
from signalkit.arena.metrics import Result
from signalkit.arena.scenario import Scenario
from signalkit.arena.site import Site
from signalkit.arena.traffic import CRASHED, STANDING
from signalkit.leaderboard.probe import Explanation, Probe
from signalkit.leaderboard.report.naming import arms_of

if TYPE_CHECKING:
    from signalkit.baselines import Baseline

REACH = 160.0  # m from the junction's centre
MOST_FRAMES = 2000
MOST_BYTES = 2_000_000  # of one recording's vehicles; with the limit above, two recordings keep the page under 10 MB
COLUMNS = 8  # id, x, y, angle, length, width (dm and degrees), wait (s), status
Point = tuple[float, float]


@dataclass
class Incident:
    kind: str  # "wreck" or "closure"
    lane: int
    start: int  # steps
    end: int
    distance: float | None = None  # m from the stop line
    place: Point | None = None


@dataclass
class Recording:
    site: Site
    arms: dict[int, str]
    step_seconds: float
    scenery: dict[str, Any]
    incidents: list[Incident]
    frames: list[list[Any]] = field(default_factory=list)  # step, phase, lights, each lane's queue
    counts: list[int] = field(default_factory=list)  # of vehicles in each frame
    vehicles: str = ""  # rows of COLUMNS numbers, compressed
    decisions: list[Explanation] = field(default_factory=list)  # those in force at a frame
    measured: dict[str, list[float]] = field(default_factory=dict)  # each term of the scores, at every step
    result: Result | None = None  # none if the player failed

    def main_phase(self, lane: int) -> int:
        """The phase that serves the lane best."""
        junction = self.site.junction
        shares = [row[junction.lanes.index(lane)] for row in junction.service]
        return shares.index(max(shares))


class Recorder:
    def __init__(self, probe: Probe) -> None:
        self.recording: Recording | None = None
        self._probe, self._explained = probe, 0
        self._vehicles: list[np.ndarray] = []
        self._wrecks: dict[str, Incident] = {}
        self._short_switches, self._stride = 0, 1

    def __call__(self, game: Game) -> None:
        stage, traffic = game.stage, game.traffic
        if not self.recording:
            arms = arms_of(stage.site, game.simulation)
            self.recording = Recording(stage.site, arms, stage.step_seconds, _scenery(game), _closures(game))
        for term in ("delay", "queue", "speed", "wait"):
            self.recording.measured.setdefault(term, []).append(getattr(traffic, term))
        self.recording.measured.setdefault("short_switches", []).append(
            game.signal.short_switches - self._short_switches
        )
        self._short_switches = game.signal.short_switches
        if (game.steps - 1) % self._stride:
            return
        queues = dict.fromkeys(stage.site.junction.lanes, 0)
        for vehicle in traffic.approaching:
            queues[vehicle.lane.id] += vehicle.speed <= STANDING
            if vehicle.status == CRASHED:
                if vehicle.name not in self._wrecks:
                    distance = vehicle.lane.end - traffic.along(vehicle.name)
                    place = _placed(game, game.simulation.vehicle.getPosition(vehicle.name))
                    self._wrecks[vehicle.name] = Incident("wreck", vehicle.lane.id, game.steps, 0, distance, place)
                self._wrecks[vehicle.name].end = game.steps + self._stride
        self.recording.frames.append([game.steps, game.signal.phase, game.signal.state, list(queues.values())])
        self._vehicles.append(_vehicles(game))
        if len(self._probe.decisions) > self._explained:
            self._explained = len(self._probe.decisions)
            self.recording.decisions.append(self._probe.explain())
        if len(self._vehicles) > MOST_FRAMES:  # a game's length is not always known beforehand
            self._halve()

    def _halve(self) -> None:
        assert self.recording
        self.recording.frames, self._vehicles, self._stride = (
            self.recording.frames[::2],
            self._vehicles[::2],
            2 * self._stride,
        )

    def finish(self, result: Result | None) -> Recording:
        """Frames are dropped evenly until the vehicles fit."""
        assert self.recording
        recording = self.recording
        while len(packed := zlib.compress(b"".join(each.tobytes() for each in self._vehicles))) > MOST_BYTES:
            self._halve()
        made = [decision.step for decision in recording.decisions]
        in_force = {bisect.bisect_left(made, frame[0]) - 1 for frame in recording.frames}
        recording.decisions = [decision for number, decision in enumerate(recording.decisions) if number in in_force]
        recording.counts = [len(each) for each in self._vehicles]
        recording.vehicles, recording.result = base64.b64encode(packed).decode(), result
        played = len(recording.measured["queue"])
        recording.incidents = [each for each in (*recording.incidents, *self._wrecks.values()) if each.start < played]
        return recording


def record(baseline: "Baseline | None", scenario: Scenario, seed: int, every_step: bool) -> Recording:
    """A game that its player loses by an error is kept up to that point."""
    probe, result = Probe(baseline, scenario, seed), None
    recorder = Recorder(probe)
    try:
        result = play(scenario, seed, probe, every_step=every_step, watch=recorder)
    except Exception:
        if not recorder.recording:
            raise
    return recorder.finish(result)


def _placed(game: Game, point: Point) -> Point:
    """In metres from the centre, with y down as on a canvas."""
    x, y = game.stage.site.centre
    return round(point[0] - x, 1), round(y - point[1], 1)


def _vehicles(game: Game) -> np.ndarray:
    ask, rows = game.simulation.vehicle, []
    for name in ask.getIDList():
        x, y = _placed(game, ask.getPosition(name))
        if max(abs(x), abs(y)) < REACH:
            seen = game.traffic.seen.get(name)
            state = (min(seen.wait, 30_000), seen.status) if seen else (0, 0)
            identity, size = zlib.crc32(name.encode()) % 2**15, (10 * ask.getLength(name), 10 * ask.getWidth(name))
            rows.append((identity, 10 * x, 10 * y, ask.getAngle(name), *size, *state))
    return np.array(rows).round().astype("<i2").reshape(-1, COLUMNS)


def _scenery(game: Game) -> dict[str, Any]:
    ask, site = game.simulation, game.stage.site

    def placed(shape: list[Point]) -> list[Point]:
        return [_placed(game, point) for point in shape]

    def in_view(shape: list[Point]) -> bool:
        return bool(shape and (np.min(shape, axis=0) < REACH).all() and (np.max(shape, axis=0) > -REACH).all())

    shapes = {name: placed(ask.lane.getShape(name)) for name in site.lanes}
    links = [each[0][:2] if each else None for each in ask.trafficlight.getControlledLinks(site.signal)]
    linked = {name for link in links if link for name in link}
    return {
        "lanes": {
            name: {"shape": shapes[name], "width": lane.width, "inner": name.startswith(":")}
            for name, lane in site.lanes.items()
            if name in linked or in_view(shapes[name])
        },
        "junctions": list(filter(in_view, (placed(ask.junction.getShape(each)) for each in ask.junction.getIDList()))),
        "links": [link if site.link_lanes[index] in site.junction.lanes else None for index, link in enumerate(links)],
    }


def _closures(game: Game) -> list[Incident]:
    """A closed lane has a speed limit of 0."""
    stage, closures = game.stage, []
    closed: dict[str, Incident] = {}
    for step, limits in sorted(stage.speed_limits.items()):
        for name, limit in limits:
            if not limit and name not in closed:
                closures.append(
                    closed.setdefault(name, Incident("closure", stage.site.lanes[name].id, step, stage.steps))
                )
            elif limit and name in closed:
                closed.pop(name).end = step
    return closures
