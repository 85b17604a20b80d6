"""Three lines about a game on the platform, from which `signalkit calibrate` fits the local arena."""

import math
import statistics
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

Record = dict[str, Any]
NORMAL, CRASHED, BREAKS_RULES = 0, 1, 2
SCORE_INFO = ("score", "junction_queue_length", "junction_delay", "junction_waiting_time", "phase_change_punish_cnt")
DRIVING = ("start_loss", "cruise_speed", "cruise_loss", "stop_loss", "launch", "discharge", "patience")
BICYCLE = 5
UP_TO_SPEED = 10  # steps after appearing
FAR = 60  # m from the vehicle ahead or the stop line, where nobody brakes for it yet
BUNCHED = 6  # steps behind the lane's last arrival


class GameLog:
    """Make one for each game."""

    def __init__(self, lanes: Sequence[int]) -> None:
        self._lanes = list(lanes)
        self._step = -1
        self._times: list[float] = []
        self._types: dict[int, int] = {}
        self._score_info: Record = {}
        self._gates: list[tuple[int, int, int]] = []  # step, phase, seconds
        self._before: dict[int, Record] = {}  # the last step's vehicles on entry lanes
        self._appeared: dict[int, int] = {}
        self._last_arrival: dict[int, int] = {}
        self._free_delay: dict[int, float] = {}  # each vehicle's delay when it last ran freely
        self._stood: set[int] = set()
        self._longest_wait = 0.0
        # Since the last change of phase was asked for: when that was, who stood then, and when one last left each lane.
        self._changed_at = 0.0
        self._queued: set[int] = set()
        self._departed_at: dict[int, float] = {}
        self._counts: Counter[Any] = Counter()
        self._samples: dict[Any, list[float]] = defaultdict(list)

    def see(self, observation: Record, extra_info: Record | None, action: Sequence[Any] | None) -> None:
        """Call on every step, with the action sent in answer to the observation; None for the last one."""
        frame, extra_info = observation["frame_state"], extra_info or {}
        self._step += 1
        self._times.append(frame["frame_time"] / 1000)
        self._score_info = extra_info.get("score_info") or self._score_info
        if not self._types:
            configs = (extra_info.get("init_state") or {}).get("vehicle_configs", [])
            self._types = {config["v_config_id"]: config["v_type"] for config in configs}
        present = {each["v_id"]: each for each in frame["vehicles"]}
        now = {
            key: each for key, each in present.items() if each["lane"] in self._lanes and each["target_junction"] != -1
        }
        if self._step:
            ahead: dict[int, float] = {}
            for vehicle in sorted(now.values(), key=_distance):
                if before := self._before.get(vehicle["v_id"]):
                    self._follow(before, vehicle, _distance(vehicle) - ahead.get(vehicle["lane"], -math.inf))
                else:
                    self._arrive(vehicle)
                ahead[vehicle["lane"]] = _distance(vehicle)
            for key in self._before.keys() - now.keys():
                self._leave(self._before[key], vanished=key not in present)
            self._samples["queue"].append(sum(each["speed"] <= 0.1 for each in now.values()))
            for name in ("delay", "waiting_time"):
                self._samples[name].append(sum(each[name] for each in now.values()) / (len(now) or 1))
        if action is not None and observation["legal_action"][0]:
            if self._gates and action[1] != self._gates[-1][1]:
                self._changed_at, self._departed_at = self._times[-1], {}
                self._queued = {key for key in self._stood & now.keys() if not now[key]["speed"]}
            self._gates.append((self._step, action[1], action[2]))
        self._before = now

    def _arrive(self, vehicle: Record) -> None:
        lane = vehicle["lane"]
        self._counts["status", vehicle["v_status"]] += 1
        if vehicle["v_status"] != CRASHED:
            self._counts["arrivals", lane] += 1
            self._counts["type", self._types.get(vehicle["v_config_id"], 1)] += 1
            self._counts["bunched"] += self._step - self._last_arrival.get(lane, -math.inf) <= BUNCHED
            self._samples["length", lane].append(_distance(vehicle))
            self._appeared[vehicle["v_id"]] = self._last_arrival[lane] = self._step

    def _follow(self, before: Record, vehicle: Record, gap: float) -> None:
        """Driving is measured only with a clear road ahead, so that it does not depend on the player."""
        key, age = vehicle["v_id"], self._step - self._appeared.get(vehicle["v_id"], -UP_TO_SPEED)
        self._counts["lane_changes"] += vehicle["lane"] != before["lane"]
        if vehicle["v_status"] != NORMAL or age < UP_TO_SPEED:
            return
        if vehicle["waiting_time"] > before["waiting_time"]:
            self._longest_wait = max(self._longest_wait, vehicle["waiting_time"])
            if key in self._free_delay:
                self._samples["stop_loss"].append(before["delay"] - self._free_delay.pop(key))
            self._stood.add(key)
        elif gap < FAR or key in self._stood or self._types.get(vehicle["v_config_id"]) == BICYCLE:
            self._free_delay.pop(key, None)
        elif age == UP_TO_SPEED:
            self._samples["start_loss"].append(vehicle["delay"])
            self._free_delay[key] = vehicle["delay"]
        elif _distance(vehicle) > FAR:
            seconds = self._times[-1] - self._times[-2]
            self._samples["cruise_speed"].append((_distance(before) - _distance(vehicle)) / seconds)
            self._samples["cruise_loss"].append((vehicle["delay"] - before["delay"]) / seconds)
            self._free_delay[key] = vehicle["delay"]

    def _leave(self, vehicle: Record, vanished: bool) -> None:
        lane, wait = vehicle["lane"], vehicle["waiting_time"]
        if vehicle["v_status"] != NORMAL:
            return
        self._counts["left", lane] += 1
        self._counts["stopped", lane] += wait > 4
        if vanished and not vehicle["speed"]:
            self._samples["patience"].append(wait)
        elif vehicle["v_id"] in self._queued:
            now = self._times[-1]
            if not self._departed_at:
                self._samples["launch"].append(now - self._changed_at)
            elif lane in self._departed_at:
                self._samples["discharge"].append(now - self._departed_at[lane])
            self._departed_at[lane] = now
        elif lane in self._departed_at:  # the queue is broken
            self._queued -= {key for key, each in self._before.items() if each["lane"] == lane}

    def _signal(self, step_seconds: float) -> Record:
        """Yellow is the time from gate to gate, less the green that was asked for."""
        spare: dict[bool, list[int]] = {True: [], False: []}
        for ((_, old, _), (step, phase, seconds)), (_, (end, _, _)) in pairwise(pairwise(self._gates)):
            if seconds:
                spare[phase != old].append(end - step - math.ceil(seconds / step_seconds - 0.05))
        yellow = statistics.median(spare[True] or [0])
        gates = [(0, 0, 0), *self._gates]
        zeros = [  # the first gate counts: a 0 that lasts long is tried only once
            end - step
            for (_, old, _), (step, phase, seconds), (end, _, _) in zip(gates, gates[1:], gates[2:], strict=False)
            if phase == old and not seconds
        ]
        starts = [(0.0, True)]
        for (_, old, _), (step, phase, _) in pairwise(gates):
            starts.append((step + yellow * (phase != old), phase != old))

        def short(steps: list[float]) -> int:
            return sum((end - start) * step_seconds < 8 for start, end in pairwise(steps) if end < self._step)

        return {
            "yellow_steps": [yellow, len(spare[True])],
            "extension_steps": _mean(spare[False]),
            "zero_steps": _mean(zeros),
            "short_switches": [
                short([step for step, changes in starts if changes]),
                short([step for step, _ in starts]),
            ],
        }

    def lines(self) -> list[str]:
        """No spaces, quotes or commas, which log viewers rewrite; a checksum shows up a line that was cut."""
        if self._step < 1:
            return []
        counts, samples, seconds = self._counts, self._samples, self._times[-1] - self._times[0]
        lanes: Record = {
            "lanes": self._lanes,
            "length": [max(samples["length", lane], default=0) for lane in self._lanes],
            **{name: [counts[name, lane] for lane in self._lanes] for name in ("arrivals", "left", "stopped")},
        }
        traffic: Record = {
            "types": [counts["type", number] for number in range(1, 6)],
            "statuses": [counts["status", number] for number in (NORMAL, CRASHED, BREAKS_RULES)],
            **{name: [counts[name]] for name in ("bunched", "lane_changes")},
            **{name: _mean(samples[name]) for name in DRIVING},
            "longest_wait": [self._longest_wait],
        }
        score: Record = {
            "duration": [self._step, seconds],
            **self._signal(seconds / self._step),
            "ours": [_mean(samples[name])[0] for name in ("queue", "delay", "waiting_time")],
            "theirs": [self._score_info.get(name if name == "score" else f"avg_{name}", 0) for name in SCORE_INFO],
        }
        bodies = [
            "|".join(f"{name}:{'/'.join(f'{round(value, 3):g}' for value in values)}" for name, values in part.items())
            for part in (lanes, traffic, score)
        ]
        game = _checksum("".join(bodies))
        return [f"signalkit-game|1|{game}|{body}|{_checksum(game + body)}" for body in bodies]


def _distance(vehicle: Record) -> float:
    return float(vehicle["position_in_lane"]["y"])


def _mean(values: Sequence[float]) -> list[float]:
    """With the count, so that games can be pooled."""
    return [sum(values) / (len(values) or 1), len(values)]


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"
