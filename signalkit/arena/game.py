"""One game: SUMO, the signal and the scoring, a step at a time."""

import contextlib
import numbers
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

from signalkit.arena import sumo
from signalkit.arena.approaches import ApproachTraffic
from signalkit.arena.conditions import Conditions
from signalkit.arena.crossroads import site_of, stage_crossroads
from signalkit.arena.frames import Frames, Record
from signalkit.arena.metrics import Result, mean_trip_delay, platform_score
from signalkit.arena.network import site_at, stage_network
from signalkit.arena.scenario import Scenario
from signalkit.arena.signal import Signal
from signalkit.arena.site import Junction
from signalkit.arena.traffic import CRASHED, Traffic

Action = Sequence[Any]
Player = Callable[[Record, Record], Action]  # (observation, extra_info) to [0, phase, seconds]
OWN_PROGRAMME: Action = [0, 0, 0]  # this very object, as the first action, leaves the signal to the network's plan


class IllegalAction(Exception):
    pass


def junction_of(scenario: Scenario) -> Junction:
    return (site_at(scenario.network) if scenario.network else site_of(scenario.junction)).junction


class Game:
    def __init__(self, scenario: Scenario, seed: int, *, trips: bool = True, gui: bool = False) -> None:
        """`trips` has SUMO record each trip, for `trip_delay`."""
        with contextlib.ExitStack() as resources:
            folder = Path(resources.enter_context(tempfile.TemporaryDirectory(prefix="signalkit-")))
            if scenario.network:
                self.stage = stage_network(scenario.network, scenario.step_limit, folder)
            else:
                self.stage = stage_crossroads(Conditions(scenario, seed), folder)
            options = [*self.stage.options, "--seed", str(seed)]
            self._tripinfo = folder / "trips.xml" if trips else None
            if trips:
                options += ["--tripinfo-output", "trips.xml", "--precision", "4"]
                options += ["--tripinfo-output.write-unfinished", "--tripinfo-output.write-undeparted"]
            if gui:
                options += ["--start", "--quit-on-end", "--delay", "100", "--window-size", "1000,760"]
            self.simulation = sumo.start(options, folder, gui)
            self._running = contextlib.ExitStack()
            self._running.callback(self.simulation.close)
            resources.push(self._running)
            self._resources = resources.pop_all()
        self.signal = Signal(self.stage)
        self.traffic = (ApproachTraffic if scenario.network else Traffic)(self.simulation, self.stage)
        self.frames = Frames(self.simulation, self.stage, self.traffic, self.signal)
        self.steps = 0
        self.timed_out = False
        self._emptied = False
        self._shown = ""
        self._shows_backlog = scenario.network is not None  # the platform has no such field
        self._jammed_steps = 0
        self._queue = self._delay = self._wait = self._speed = self._backlog = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    @property
    def over(self) -> bool:
        return self.timed_out or self._emptied or self.steps >= self.stage.steps

    def observe(self) -> tuple[Record, Record]:
        """The platform's `observation` and `extra_info`."""
        frame_state, short_switches = self.frames.frame_state(self.steps), self.signal.short_switches
        steps = self.steps or 1
        delay, queue, wait = self._delay / steps, self._queue / steps, self._wait / steps
        observation: Record = {"frame_state": frame_state, "legal_action": [int(self.signal.gate)]}
        if self._shows_backlog:
            observation["backlog"] = self.traffic.backlog()
        return observation, {
            "init_state": self.frames.init_state,
            "frame_state": frame_state,
            "score_info": {
                "score": 0.0 if self.timed_out else platform_score(delay, queue, wait, short_switches),
                "avg_junction_delay": delay,
                "avg_junction_queue_length": queue,
                "avg_junction_waiting_time": wait,
                "avg_phase_change_punish_cnt": float(short_switches),
            },
            "result_code": 0,
            "result_message": "",
        }

    def step(self, action: Action | None = None) -> None:
        """An action is needed at a gate, and ignored between gates."""
        signal, stage, simulation, traffic = self.signal, self.stage, self.simulation, self.traffic
        if action is OWN_PROGRAMME and not self.steps:
            signal.on_programme = stage.site.junction.has_programme
        if signal.gate:
            signal.request(*self._checked(action))
        if not signal.on_programme:
            signal.advance()
            if signal.state != self._shown:  # setting a state also stops the network's own programme
                simulation.trafficlight.setRedYellowGreenState(stage.site.signal, signal.state)
                self._shown = signal.state
        for lane, limit in stage.speed_limits.get(self.steps, ()):
            simulation.lane.setMaxSpeed(lane, limit)
        for wreck in stage.removals.get(self.steps, ()):
            simulation.vehicle.remove(wreck)
        if stage.patience:
            traffic.lose_patience(stage.patience)
        simulation.simulationStep()
        self.steps += 1
        if signal.on_programme:
            signal.follow(simulation.trafficlight.getRedYellowGreenState(stage.site.signal))
        traffic.update()
        backlog = traffic.backlog()
        self._queue += traffic.queue
        self._delay += traffic.delay
        self._wait += traffic.wait
        self._speed += traffic.speed
        self._backlog += backlog
        most_standing, most_steps = stage.timeout
        jammed = traffic.queue + backlog >= most_standing and traffic.standing() + backlog >= most_standing
        self._jammed_steps = self._jammed_steps + 1 if jammed else 0
        self.timed_out = self._jammed_steps >= most_steps
        self._emptied = stage.until_empty and not simulation.simulation.getMinExpectedNumber()

    def _checked(self, action: Any) -> tuple[int, int]:
        phases = len(self.stage.site.greens)
        with contextlib.suppress(TypeError, ValueError):
            signal, phase, duration = action
            whole = all(isinstance(value, numbers.Integral) for value in action)
            if whole and signal == 0 and 0 <= phase < phases and duration >= 0:
                return int(phase), int(duration)
        raise IllegalAction(f"at a gate the action is [0, phase 0-{phases - 1}, seconds] in whole numbers: {action!r}")

    def finish(self) -> Result:
        self._running.close()  # SUMO writes unfinished trips as it closes
        waits = [vehicle.wait for vehicle in self.traffic.seen.values() if vehicle.status != CRASHED]
        off_road = sum(vehicle.off_road for vehicle in self.traffic.gave_up)
        trip_delay = mean_trip_delay(self._tripinfo, off_road) if self._tripinfo else None
        steps = self.steps or 1
        return Result(
            queue=self._queue / steps,
            delay=self._delay / steps,
            wait=self._wait / steps,
            speed=self._speed / steps,
            short_switches=self.signal.short_switches,
            timed_out=self.timed_out,
            steps=self.steps,
            backlog=self._backlog / steps,
            longest_wait=max(waits, default=0.0),
            trip_delay=trip_delay,
        )


def play(
    scenario: Scenario,
    seed: int,
    player: Player,
    *,
    every_step: bool = False,
    watch: Callable[[Game], None] | None = None,
    trips: bool = True,
    gui: bool = False,
) -> Result:
    """The player is asked at gates, or at `every_step`. `watch` sees the game after each step."""
    with Game(scenario, seed, trips=trips, gui=gui) as game:
        while not game.over:
            game.step(player(*game.observe()) if every_step or game.signal.gate else None)
            if watch:
                watch(game)
        return game.finish()
