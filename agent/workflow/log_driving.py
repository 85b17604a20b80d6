"""For the game log: how cars start, cruise, stop and follow. These figures hardly depend on who plays."""

import math
import statistics
from collections import Counter, defaultdict
from itertools import pairwise

from agent.workflow.log_signal import Request
from agent.workflow.log_trips import CAR, NORMAL, Point, Record, Trip, TripLog, median, summary

UP_TO_SPEED = 10  # steps after appearing
FAR = 60  # m from the vehicle ahead or the stop line, where nobody brakes for it yet
SLOW = 5  # m/s; slower than any turn
YELLOW_STEPS = 4  # a yellow lasts at least so long
MEANS = (
    "top_speed start_loss cruise_loss stop_loss hardest_braking launch spacing headway_1 headway_2 headway_3 "
    "cut_rising cut_falling"
)
MEDIANS = "pace wait_rate delay_rate green_rolling green_standing"


class Driving:
    def __init__(self, log: TripLog, switches: list[Request]) -> None:
        self._log, self._switches, self._step_seconds = log, switches, log.step_seconds
        self._samples: dict[str, list[float]] = defaultdict(list)
        self._fits: dict[Trip, tuple[float, float]] = {}  # for each car: its distance at time 0, and its top speed
        self._cut = 0.0  # how far whole numbers lie below the true ones: 0.5 if they are cut, 0 if rounded

    def figures(self) -> Record:
        samples = self._samples
        lawful = [trip for trip in self._log.trips if trip.status == NORMAL]
        for car in (trip for trip in lawful if trip.kind == CAR):
            self._units(car)
            self._fit(car)
            self._open_road(car)
        if samples["cut_rising"] and samples["cut_falling"]:
            cut = statistics.fmean(samples["cut_rising"]) + statistics.fmean(samples["cut_falling"]) > 0.5
            self._cut = 0.5 * cut
        crossed = sorted((trip for trip in lawful if trip.crossed), key=lambda trip: trip.crossed)
        phases = [self._lane([trip for trip in crossed if trip.points[-1].lane == lane]) for lane in self._log.lanes]
        return {
            "lane_phases": phases,
            **{name: summary(samples[name]) for name in MEANS.split()},
            **{name: median(samples[name]) for name in MEDIANS.split()},
            "went_on": sorted(samples["went_on"])[-1:],
            "pulled_up": sorted(samples["pulled_up"])[:1],
        }

    def _units(self, car: Trip) -> None:
        """Each of these is 1 if the fields have the units that we assume."""
        if speeds := sum(point.speed for point in car.points[1:]):
            driven = car.points[0].distance - car.points[-1].distance
            self._samples["pace"].append(driven / (speeds * self._step_seconds))
        for before, now in pairwise(car.points):
            if not (before.speed or now.speed) and before.distance == now.distance:
                self._samples["wait_rate"].append((now.wait - before.wait) / self._step_seconds)
                self._samples["delay_rate"].append((now.delay - before.delay) / self._step_seconds)

    def _driving_time(self, point: Point) -> float:
        return point.step * self._step_seconds - point.delay

    def _fit(self, car: Trip) -> None:
        """Distances and speeds are whole numbers, but delay is exact: distance driven = top speed * (time - delay)."""
        moving = [point for point in car.points if point.speed]
        times = [self._driving_time(point) for point in moving]
        if not times or times[-1] - times[0] < 3:
            return
        slope, intercept = statistics.linear_regression(times, [point.distance for point in moving])
        self._fits[car] = intercept, -slope
        self._samples["top_speed"].append(-slope)
        for before, now in pairwise(car.points):
            if now.speed and abs(now.speed - before.speed) > 0.5 and now.delay > before.delay + 0.05:
                speed = self._speed(car, before, now)
                self._samples["cut_rising" if now.speed > before.speed else "cut_falling"].append(speed - now.speed)

    def _speed(self, car: Trip, before: Point, now: Point) -> float:
        return self._fits[car][1] * (1 - (now.delay - before.delay) / self._step_seconds)

    def _distance(self, car: Trip, point: Point) -> float:
        start, top_speed = self._fits[car]
        return start - top_speed * self._driving_time(point) + self._cut

    def _open_road(self, car: Trip) -> None:
        """The time that a car loses in starting and in cruising, when no other car is in its way."""
        points = _before_stopping(car)
        if points and points[0].spacing >= FAR:
            self._samples["start_loss"].append(points[0].delay)
        steps = [(before, now) for before, now in pairwise(points) if min(now.spacing, now.distance) >= FAR]
        if steps:
            loss = statistics.fmean(now.delay - before.delay for before, now in steps)
            self._samples["cruise_loss"].append(loss / self._step_seconds)

    def _at_red(self, car: Trip, green_ends: list[int]) -> None:
        """How a car stops if it is first in its lane, and the light is red long before it has to brake."""
        points = _before_stopping(car)
        points = points[max(0, sum(point.distance >= FAR for point in points) - 1) :]
        if not (len(points) > 1 and car.points[-1].wait and all(point.spacing >= FAR for point in points)):
            return
        if not any(points[0].step - YELLOW_STEPS < step <= points[-1].step for step in green_ends):
            speeds = [self._speed(car, before, now) for before, now in pairwise(points)] + [0]
            self._samples["stop_loss"].append(points[-1].delay - points[0].delay)
            self._samples["hardest_braking"].append(max(a - b for a, b in pairwise(speeds)) / self._step_seconds)

    def _lane(self, trips: list[Trip]) -> int:
        """Measures one lane at each start and end of its green. Returns its phase, or -1 if that is not clear."""
        votes = Counter(
            next((each.phase for each in reversed(self._switches) if each.step + YELLOW_STEPS < trip.crossed), 0)
            for trip in trips
            if trip.points[-1].wait > 1
        )
        phase = next((phase for phase, count in votes.items() if count > max(1, 0.6 * votes.total())), -1)
        greens = [switch.step for switch in self._switches if switch.phase == phase] + [self._log.step]
        for start, end in pairwise(greens):
            self._at_green([trip for trip in trips if start < trip.crossed <= end], start)
        cars = [trip for trip in trips if trip in self._fits]
        green_ends = [switch.step for switch in self._switches if switch.old_phase == phase]
        for car in cars if green_ends else []:
            self._at_red(car, green_ends)
        for step in green_ends:
            self._at_yellow(cars, step, next_green=min(green for green in greens if green >= step))
        return phase

    def _at_green(self, served: list[Trip], request: int) -> None:
        """How a queue of cars leaves, after its green was asked for at step `request`."""
        crossings, distances = [float(request)], []
        for place, car in enumerate(served[:6]):
            point, last = car.at(request), car.points[-1]
            if not (point and car in self._fits) or (place == 0 and point.spacing < math.inf):
                break
            if place == 0:
                self._first_move(car, request)
            if point.speed or not point.wait:
                break
            last_step = self._distance(car, last) / (max(1, car.exit_speed + self._cut) * self._step_seconds)
            crossings.append(last.step + min(1, max(0, last_step)))
            distances.append(self._distance(car, point))
            name = f"headway_{min(place, 3)}" if place else "launch"
            self._samples[name].append((crossings[-1] - crossings[-2]) * self._step_seconds)
        self._samples["spacing"] += [behind - ahead for ahead, behind in pairwise(distances)]

    def _first_move(self, car: Trip, request: int) -> None:
        """A car is slowest in the last step of red. One that still rolls then needs no time to react to the green."""
        if steps := [(before, now) for before, now in pairwise(car.points) if now.step > request]:
            before, slowest = max(reversed(steps), key=lambda step: round(step[1].delay - step[0].delay, 2))
            if slowest.speed < SLOW and slowest.distance < FAR / 2:
                name = "green_standing" if slowest.wait > before.wait else "green_rolling"
                self._samples[name].append(slowest.step - request)

    def _at_yellow(self, cars: list[Trip], request: int, next_green: int) -> None:
        """How many seconds from the line the cars at full speed were, when the end of their green was asked for."""
        for car in cars:
            point = car.at(request)
            if point and point.spacing > 25 and point.speed > 0.8 * self._fits[car][1] > 0:
                name = "went_on" if car.crossed <= next_green else "pulled_up"
                self._samples[name].append(self._distance(car, point) / self._fits[car][1])


def _before_stopping(car: Trip) -> list[Point]:
    """From when it is up to speed until it first stands."""
    return [point for point in car.points[0 if car.points[0].speed else UP_TO_SPEED :] if not point.wait]
