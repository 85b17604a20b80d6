"""The traffic that a green would help, read from gate frames alone."""

from typing import NamedTuple

from signalkit.arena.frames import Record
from signalkit.arena.site import Junction
from signalkit.arena.traffic import BREAKS_RULES, CRASHED

NEAR_LINE = 20  # m; the first of a queue stands closer than this, even just after a bus has left
STALL_SECONDS = 3.5  # standing this long with nothing in the way, a vehicle is held up by something other than red
RETRY_SECONDS = 8.0, 40.0  # a lane that stalled at its line cannot show that it has reopened, so it is tried again
LONGEST_LAG = 6.0
CAUTION = 2 / 3  # where in its possible range `braking` is put; a green cut too soon costs more than one cut too late


class Car(NamedTuple):
    distance: float
    speed: float
    wait: float
    delay: float
    id: int
    status: int

    @property
    def braking_to_stop(self) -> float:
        return self.speed**2 / (2 * max(1, self.distance + 1))


class Approach(NamedTuple):
    lane: int
    share: float  # how fully the phase serves the lane
    cars: list[Car]  # nearest first; never empty


class _Stall(NamedTuple):
    vehicle: int
    since: float
    retry: float


class View:
    """Leaves out vehicles that need no green (rule-breakers, free turns) or cannot use one (wrecks, closed lanes)."""

    def __init__(self, junction: Junction, braking: float) -> None:
        """`braking` is a first guess. Each yellow then shows which drivers stop, and narrows the possible range."""
        self.braking = braking  # m/s²; a vehicle at green that must brake harder than this to stop counts as through
        self._braking_range = braking / 4, braking * 2
        self._at_green: list[tuple[int, Car]] = []  # the first vehicle of each green lane
        self._met_yellow: list[Car] = []
        self._service = [
            {lane: share for lane, share in zip(junction.lanes, row, strict=True) if share} for row in junction.service
        ]
        self._last_green = dict.fromkeys(junction.lanes, 0.0)
        self._stalls: dict[tuple[int, int], _Stall] = {}  # by (phase, lane)
        self._first_at_green: dict[int, tuple[int, float]] = {}  # lane: a standing vehicle, and its wait at first
        self._first_at_red: dict[int, int] = {}  # vehicle: lane
        self._free_lanes: set[int] = set()
        self._asked: tuple[bool, int] | None = None  # whether the last action was a switch, and its seconds
        self.phase = 0
        self.now = self.green_start = 0.0
        self.yellow = 3.0  # until a switch has been timed
        self.extension = 1.4  # from one decision to the next, while the green goes on
        self.cruise = 5.0  # the usual speed on an open road, as far as seen
        self.start_lag = 2.0  # the seconds that a vehicle loses in getting up to that speed
        self.count = 0  # of all vehicles on the entry lanes
        self.approaches: list[list[Approach]] = []  # by phase
        self.leaving: list[Record] = []  # vehicles on any other lane

    @property
    def green_seconds(self) -> float:
        return self.now - self.green_start

    def commit(self, phase: int, seconds: int) -> tuple[int, int]:
        self._asked = phase != self.phase, seconds
        if phase != self.phase:
            self.phase = phase
            self._first_at_green, self._first_at_red = {}, {}
            self._met_yellow = [car for lane, car in self._at_green if lane not in self._service[phase]]
        return phase, seconds

    def update(self, frame: Record) -> None:
        before, self.now = self.now, frame["frame_time"] / 1000
        if self._asked:
            (switched, seconds), self._asked = self._asked, None
            if switched:
                self.yellow, self.green_start = max(0.0, self.now - before - seconds), self.now - seconds
            else:
                self.extension = self.now - before
        lanes = self._read(frame["vehicles"])
        self._find_free_lanes(lanes)
        self._measure_driving(lanes)
        self._measure_braking(lanes)
        wanting = {lane: kept for lane, cars in lanes.items() if cars and (kept := self._wanting_green(lane, cars))}
        self._find_stalls(wanting)
        self.approaches = [
            [
                Approach(lane, share, wanting[lane])
                for lane, share in served.items()
                if lane in wanting and not (self._stalls and self._stalled(phase, lane, wanting[lane][0]))
            ]
            for phase, served in enumerate(self._service)
        ]
        self._last_green.update((approach.lane, self.now) for approach in self.approaches[self.phase])

    def starved(self, max_red: float) -> int | None:
        """The best phase for a lane whose first vehicle has stood at red for longer than `max_red`, if any has."""
        overdue = [
            (red, share, phase)
            for phase, approaches in enumerate(self.approaches)
            for lane, share, cars in approaches
            if cars[0].wait > max_red and (red := self.now - self._last_green[lane]) > max_red
        ]
        return max(overdue)[2] if overdue else None

    def arrival(self, car: Car) -> float:
        """Seconds to the stop line at cruising speed."""
        return car.distance / self.cruise

    def _read(self, vehicles: list[Record]) -> dict[int, list[Car]]:
        lanes: dict[int, list[Car]] = {lane: [] for lane in self._last_green}
        self.leaving = []
        for each in vehicles:
            if each["target_junction"] != -1 and each["lane"] in lanes:
                place, wait = each["position_in_lane"]["y"], each["waiting_time"]
                car = Car(place, each["speed"], wait, each["delay"], each["v_id"], each["v_status"])
                lanes[each["lane"]].append(car)
            else:
                self.leaving.append(each)
        for cars in lanes.values():
            cars.sort()
        self.count = len(vehicles) - len(self.leaving)
        return lanes

    def _find_free_lanes(self, lanes: dict[int, list[Car]]) -> None:
        """A lane that a lawful vehicle leaves at red is not under the signal."""
        gone = self._first_at_red.keys() & {each["v_id"] for each in self.leaving}
        self._free_lanes.update(self._first_at_red[vehicle] for vehicle in gone)
        green = self._service[self.phase]
        self._first_at_red = {
            cars[0].id: lane for lane, cars in lanes.items() if cars and lane not in green and not cars[0].status
        }

    def _measure_driving(self, lanes: dict[int, list[Car]]) -> None:
        """The last vehicle of a lane has met nothing yet, so its delay is what it lost in starting."""
        last = [cars[-1] for cars in lanes.values() if cars and not cars[-1].status]
        fastest = max((car.speed for car in last), default=0)
        if lags := [car.delay for car in last if car.speed >= self.cruise - 1 and car.delay > 0]:
            self.start_lag += 0.05 * (min(LONGEST_LAG, *lags) - self.start_lag)
        self.cruise += (fastest - self.cruise) * (0.5 if fastest > self.cruise else 0.01 if fastest > 2 else 0)

    def _measure_braking(self, lanes: dict[int, list[Car]]) -> None:
        """Drivers who run the yellow, and lights that change late, count as weak braking: the effect is the same."""
        for car in self._met_yellow:
            if not car.status and car.speed >= self.cruise - 1 and car.distance < car.speed * self.yellow:
                low, high = self._braking_range
                needed = car.braking_to_stop
                if any(other.id == car.id for cars in lanes.values() for other in cars):
                    low, high = max(low, needed), max(high, 1.5 * needed)
                else:
                    low, high = min(low, needed / 1.5), min(high, needed)
                self._braking_range, self.braking = (low, high), low * (high / low) ** CAUTION
        self._met_yellow = []
        controlled = self._service[self.phase].keys() - self._free_lanes
        self._at_green = [(lane, lanes[lane][0]) for lane in sorted(controlled) if lanes[lane]]

    def _wanting_green(self, lane: int, cars: list[Car]) -> list[Car]:
        for place, car in enumerate(cars):
            if car.status == CRASHED:
                cars = cars[:place]
                break
        for place, car in enumerate(cars):
            stands = not car.speed and car.wait > STALL_SECONDS
            if stands and car.distance > NEAR_LINE:
                return []
            through = lane in self._service[self.phase] and car.braking_to_stop > self.braking
            if stands or not (through or car.status == BREAKS_RULES or lane in self._free_lanes):
                return cars[place:]
        return []

    def _find_stalls(self, lanes: dict[int, list[Car]]) -> None:
        standing = {}
        for lane in self._service[self.phase]:
            if lane in lanes and not (car := lanes[lane][0]).speed:
                known, waited = self._first_at_green.get(lane, (None, 0.0))
                standing[lane] = car.id, waited if known == car.id else car.wait
                if car.wait - standing[lane][1] >= STALL_SECONDS:
                    stall = self._stalls.get((self.phase, lane))
                    since = stall.since if stall and stall.vehicle == car.id else self.now
                    pause = min(RETRY_SECONDS[0] + self.now - since, RETRY_SECONDS[1])  # longer each time
                    self._stalls[self.phase, lane] = _Stall(car.id, since, self.now + pause)
        self._first_at_green = standing

    def _stalled(self, phase: int, lane: int, first: Car) -> bool:
        stall = self._stalls.get((phase, lane))
        return stall is not None and stall.vehicle == first.id and not first.speed and self.now < stall.retry
