"""SUMO's state as the platform's plain dicts."""

import functools
from typing import Any

from signalkit.arena.demand import KINDS
from signalkit.arena.signal import Signal
from signalkit.arena.site import GREEN, Lane, Stage
from signalkit.arena.traffic import STANDING, Traffic, unwrapped

Record = dict[str, Any]
FRAMES_PER_STEP = 10
JAM_SPACING = 7.5  # m of lane for each standing car


class Frames:
    def __init__(self, simulation: Any, stage: Stage, traffic: Traffic, signal: Signal) -> None:
        self._stage, self._traffic, self._signal = stage, traffic, signal
        ask = simulation.vehicle
        self._getters = list(
            map(unwrapped, (ask.getLaneID, ask.getSpeed, ask.getPosition, ask.getAngle, ask.getAcceleration))
        )
        by_id = {lane.id: lane for lane in stage.site.lanes.values()}
        self._entries = [by_id[lane] for lane in stage.site.junction.lanes]
        self._exits = [lane for lane in stage.site.lanes.values() if lane.role == "exit"]
        self._listed = self._entries + self._exits
        self._empty_lanes = {
            lane.id: {"lane_id": lane.id, "v_count": 0, "congestion": 0.0, "queue_length": 0.0} for lane in self._listed
        }
        self._lights = functools.cache(self._lights_for)

    def frame_state(self, step: int) -> Record:
        signal = self._signal
        lanes = {lane_id: empty.copy() for lane_id, empty in self._empty_lanes.items()}
        return {
            "frame_no": 1 + step * FRAMES_PER_STEP,
            "frame_time": round(step * self._stage.step_seconds * 1000),
            "vehicles": self._vehicles(lanes),
            "phases": [
                {
                    "s_id": 0,
                    "phase_id": signal.phase,
                    "duration": signal.duration,
                    "remaining_duration": round(signal.remaining_seconds),
                    "lights": self._lights(signal.state),
                }
            ],
            "lanes": list(lanes.values()),
        }

    def _vehicles(self, lanes: dict[int, Record]) -> list[Record]:
        """Also counts each vehicle in its lane's record. Training calls this at every step, so names are local."""
        traffic, site, sight = self._traffic, self._stage.site, self._stage.sight
        along, (lane_of, speed_of, position, angle_of, acceleration) = traffic.along, self._getters
        whole: Any = float.__trunc__ if self._stage.cut_integers else float.__round__
        centre_x, centre_y = site.centre
        find_approaching = {vehicle.name: vehicle for vehicle in traffic.approaching}.get
        records = []
        for name in traffic.in_view():
            if vehicle := find_approaching(name):
                lane, speed, target = vehicle.lane, vehicle.speed, 0
            else:
                lane, speed, target = site.lanes[lane_of(name)], speed_of(name), -1
                vehicle = traffic.seen.get(name) or traffic.admit(name, lane)
            distance = lane.end - along(name)
            if distance > sight and target == 0:
                continue
            if counted := lanes.get(lane.id):
                count = counted["v_count"] = counted["v_count"] + 1
                congestion = count * JAM_SPACING / lane.length
                counted["congestion"] = congestion if congestion < 1 else 1.0
                if speed <= STANDING:
                    counted["queue_length"] += 1
            x, y = position(name)
            angle = whole(angle_of(name))
            records.append(
                {
                    "v_id": vehicle.id,
                    "v_config_id": vehicle.config,
                    "edge": lane.edge,
                    "lane": lane.id,
                    "junction": 0 if lane.role == "inside" else -1,
                    "target_junction": target,
                    "position_in_lane": {"x": 0, "y": whole(distance)},
                    "speed": whole(speed),
                    "accel": whole(acceleration(name)),
                    "angle": angle,
                    "position": {"x": whole(x - centre_x), "z": whole(y - centre_y)},
                    "absolute_angle": angle,
                    "v_status": vehicle.status,
                    "delay": vehicle.delay,
                    "waiting_time": vehicle.wait,
                }
            )
        return records

    def _lights_for(self, state: str) -> list[Record]:
        """One light for each arm."""
        site = self._stage.site
        edge_of = {lane.id: lane.edge for lane in self._entries}
        lights: dict[int, Record] = {
            edge: {"green_mask": 0, "yellow_mask": 0, "red_mask": 0, "nature_position": number}
            for number, edge in enumerate(dict.fromkeys(edge_of.values()))
        }
        for lane, turn, light in zip(site.link_lanes, site.link_turns, state, strict=True):
            if lane in edge_of:
                lights[edge_of[lane]][
                    "green_mask" if light in GREEN else "yellow_mask" if light == "y" else "red_mask"
                ] |= turn
        return list(lights.values())

    @functools.cached_property
    def init_state(self) -> Record:
        def by_edge(lanes: list[Lane]) -> dict[int, list[int]]:
            return {lane.edge: [other.id for other in lanes if other.edge == lane.edge] for lane in lanes}

        site = self._stage.site
        junction = {
            "j_id": 0,
            "signal": 0,
            "enter_lanes_on_directions": [{"lanes": lanes} for lanes in by_edge(self._entries).values()],
            "exit_lanes_on_directions": [{"lanes": lanes} for lanes in by_edge(self._exits).values()],
            "neighbor_junctions": [],
            "j_name": site.junction.name,
        }
        phases = [{"lights": self._lights(state)} for state in site.greens]
        return {
            "junctions": [junction],
            "signals": [{"s_id": 0, "phases": phases, "phase_idx": 0, "duration": 0, "start_time": 0}],
            "edges": [{"e_id": edge, "lanes": lanes} for edge, lanes in by_edge(self._listed).items()],
            "lane_configs": [
                {
                    "l_id": lane.id,
                    "edge_id": lane.edge,
                    "dir_mask": lane.turns,
                    "length": round(lane.length),
                    "width": round(lane.width),
                }
                for lane in self._listed
            ],
            "vehicle_configs": [
                {
                    "v_config_id": number,
                    "v_type": number,
                    "length": round(kind.length),
                    "max_speed": round(kind.top_speed),
                }
                for number, kind in enumerate(KINDS.values(), start=1)
            ],
        }
