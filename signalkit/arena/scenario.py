"""What a scenario file may say, and how scenarios and suites are loaded."""

import hashlib
import math
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field, TypeAdapter, ValidationError, model_validator
from pydantic_core import PydanticCustomError

from signalkit import project
from signalkit.errors import UserError
from signalkit.files import Settings, merge, read_settings, validate

STEP_SECONDS = 0.667
LONGEST_LANE = 1000.0
MOST_VEHICLES_PER_HOUR = 30_000
MOST_STEPS = 100_000
VehicleKind = Literal["car", "bus", "truck", "motorcycle", "bicycle"]
Compass = Literal["north", "east", "south", "west"]
Chance = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0)]
Span = Annotated[tuple[float, float], BeforeValidator(lambda v: v if isinstance(v, list | tuple) else (v, v))]
_ONE_OR_MORE = BeforeValidator(lambda v: v if isinstance(v, list) else [v])
SecondsToDraw = Annotated[list[Annotated[float, Field(ge=0, le=60)]], Field(min_length=1), _ONE_OR_MORE]


def _within(least: float, most: float) -> AfterValidator:
    def check(span: tuple[float, float]) -> tuple[float, float]:
        if not least <= span[0] <= span[1] <= most:
            reason = f"must be a number or [low, high], from {least:g} to {most:g}"
            raise PydanticCustomError("out_of_range", reason, {"ge": least, "le": most})
        return span

    return AfterValidator(check)


# The platform's settings for which -1 draws a value from these ranges for each game.
DRAWN = {
    "weather": (0, 3),
    "rush_hour": (0, 1),
    "speed_limit": (5, 17),
    "speeding_cars_rate": (0, 4),
    "max_waiting_cars": (150, 450),
    "max_waiting_cars_duration": (80, 200),
}


def _drawable(key: str) -> AfterValidator:
    def check(value: int) -> int:
        least, most = DRAWN[key]
        if value != -1 and not least <= value <= most:
            raise ValueError(f"must be from {least} to {most}, or -1 to draw it for each game")
        return value

    return AfterValidator(check)


class Incident(Settings):
    lane: int = Field(validation_alias=AliasChoices("lane", "lane_index"))
    start_time: int = Field(ge=0)
    end_time: int = Field(ge=0)


class Incidents(Settings):
    random_count: int = Field(0, ge=0, le=4)
    custom_configuration: list[Incident] = Field([], max_length=4)


class EnvConf(Settings):
    """The platform's [env_conf] table, with the platform's defaults."""

    weather: Annotated[int, _drawable("weather")] = 0
    rush_hour: Annotated[int, _drawable("rush_hour")] = 0
    speed_limit: Annotated[int, _drawable("speed_limit")] = 10
    speeding_cars_rate: Annotated[int, _drawable("speeding_cars_rate")] = 1
    max_waiting_cars: Annotated[int, _drawable("max_waiting_cars")] = 300
    max_waiting_cars_duration: Annotated[int, _drawable("max_waiting_cars_duration")] = 140
    max_step: int = Field(1000, ge=100, le=2000)
    traffic_accidents: Incidents = Incidents()
    traffic_control: Incidents = Incidents()


class Layout(Settings):
    """A crossroads for signalkit to build."""

    name: str
    arms: dict[Compass, dict[int, Annotated[str, Field(pattern="^[slr]+$")]]]  # lane: its turns, kerb lane first
    phases: list[list[int]] = Field(min_length=2)
    free_turns: list[int] = []  # lanes that `roads.free_turn` may take out of the signal's control

    @property
    def lanes(self) -> list[int]:
        return [lane for arm in self.arms.values() for lane in arm]

    @model_validator(mode="after")
    def _phases_match_lanes(self) -> Self:
        if len(set(self.lanes)) < len(self.lanes):
            raise ValueError("each lane needs a number of its own")
        if odd := set(self.lanes) ^ {lane for phase in self.phases for lane in phase}:
            raise ValueError(f"lanes {sorted(odd)} must be both in an arm and in a phase")
        return self


class Network(Settings):
    """A signal in a SUMO simulation of the user's own, which brings its roads, traffic and drivers."""

    file: str  # a .sumocfg
    signal: str | None = Field(None, coerce_numbers_to_str=True)  # needed if there are several
    sight: float = Field(300, ge=10, le=LONGEST_LANE)  # m before the stop line in which vehicles are seen and scored
    yellow: float | None = Field(None, ge=1, le=10)  # s, instead of the programme's
    all_red: float | None = Field(None, ge=0, le=120)  # likewise
    decide_every: int | None = Field(None, ge=1, le=120)  # s, yellow included, instead of the player's durations
    # Filled in on loading.
    steps: int = 0
    digest: str = ""


class Roads(Settings):
    lane_length: Annotated[Span, _within(30, LONGEST_LANE)]
    yellow: Annotated[Span, _within(1, 10)]
    turn_speed: Annotated[Span, _within(2, 17)]
    free_turn: Chance
    sight: Annotated[Span, _within(10, LONGEST_LANE)] | None = None  # m from the line; vehicles beyond are only scored


class DemandChange(Settings):
    second: Weight
    factors: dict[int, Weight]  # by lane; 1 for lanes not named


class Demand(Settings):
    vehicles_per_hour: Annotated[Span, _within(0, MOST_VEHICLES_PER_HOUR)]
    rush_factor: float = Field(ge=1, le=3)
    split: dict[int, Weight]  # each lane's share, in any unit; empty for equal shares
    unevenness: Annotated[Span, _within(0, 3)]
    drift: Annotated[Span, _within(0, 1)]
    bunching: Annotated[Span, _within(0, 0.9)]
    changes: list[DemandChange]  # straight lines are drawn between them
    most_vehicles: Annotated[Span, _within(1, 10_000)] | None = None  # on the map at once; the rest wait to appear


class Drivers(Settings):
    following: list[Literal["Krauss", "IDM", "EIDM", "W99", "Wiedemann", "ACC"]] = Field(min_length=1)
    acceleration: Annotated[Span, _within(0.5, 15)]
    braking: Annotated[Span, _within(2, 30)]
    startup_delay: Annotated[Span, _within(0, 5)]
    headway: Annotated[Span, _within(STEP_SECONDS, 4)]  # with less than a step, SUMO's vehicles collide
    gap: Annotated[Span, _within(0.5, 10)]
    imperfection: Annotated[Span, _within(0, 1)]
    speed_spread: Annotated[Span, _within(0, 0.3)]
    lane_changing: Chance
    patience: float | None = Field(None, ge=60)  # s of standing, after which a driver leaves the road
    mix: dict[VehicleKind, Annotated[Span, _within(0, 1000)]]
    yellow_running: Annotated[Span, _within(0, 10)] = (0, 0)  # s of yellow in which they go on, though they could stop


class Weather(Settings):
    """Factors on how everyone drives."""

    speed: float = Field(1, ge=0.2, le=1)
    acceleration: float = Field(1, ge=0.2, le=1)
    headway: float = Field(1, ge=1, le=3)


class Rules(Settings):
    """Readings of the contest's rules that may differ from the platform's."""

    cut_integers: Chance  # otherwise they are rounded
    extensions_are_switches: bool
    zero_seconds: Annotated[list[Annotated[int, Field(ge=0, le=60)]], _ONE_OR_MORE] = Field([0], min_length=1)
    action_delay: Annotated[list[Annotated[int, Field(ge=0, le=10)]], _ONE_OR_MORE] = Field([0], min_length=1)  # steps
    min_green: SecondsToDraw = [0]
    min_extension: SecondsToDraw = [0]


class Scenario(Settings):
    name: str
    env_conf: EnvConf = EnvConf()
    steps: int | None = Field(None, ge=1, le=MOST_STEPS)  # a game length that the platform does not offer
    network: Network | None = None  # replaces all that follows, and env_conf
    junction: Layout
    roads: Roads
    demand: Demand
    drivers: Drivers
    weather: dict[Literal["sun", "rain", "snow", "fog"], Weather]
    rules: Rules

    @property
    def step_limit(self) -> int:
        return self.steps or (self.network.steps if self.network else self.env_conf.max_step)

    @property
    def digest(self) -> str:
        """Equal for scenarios with the same settings, whatever their names."""
        left_out: dict[str, Any] = {"name": True}
        for name, keys in _OPTIONAL.items():
            table = getattr(self, name)
            left_out[name] = {key for key in keys if getattr(table, key) == type(table).model_fields[key].default}
        return hashlib.sha256(self.model_dump_json(exclude=left_out).encode()).hexdigest()[:16]

    @model_validator(mode="after")
    def _is_playable(self) -> Self:
        named = {"demand.split": list(self.demand.split)}
        named["demand.changes"] = [lane for change in self.demand.changes for lane in change.factors]
        for kind in ("traffic_accidents", "traffic_control"):
            key, incidents = f"env_conf.{kind}.custom_configuration", getattr(self.env_conf, kind).custom_configuration
            named[key] = [incident.lane for incident in incidents]
            if not all(each.start_time <= each.end_time <= self.step_limit for each in incidents):
                raise ValueError(f"{key}: need start_time <= end_time <= max_step ({self.step_limit})")
        for key, lanes in named.items():
            if unknown := set(lanes) - set(self.junction.lanes):
                raise ValueError(f"{key}: no lane {min(unknown)}; the lanes are {self.junction.lanes}")
        if self.demand.split and not any(self.demand.split.values()):
            raise ValueError("demand.split: give at least one lane a share above 0")
        if not any(high for _, high in self.drivers.mix.values()):
            raise ValueError("drivers.mix: give at least one kind of vehicle a share above 0")
        peak = max((factor for change in self.demand.changes for factor in change.factors.values()), default=1)
        if peak * self.demand.vehicles_per_hour[1] > MOST_VEHICLES_PER_HOUR:
            raise ValueError(f"demand.changes: demand may not pass {MOST_VEHICLES_PER_HOUR} vehicles an hour")
        return self

    def changed(self, changes: dict[str, Any], source: object = "scenario", beside: Path = Path()) -> "Scenario":
        scenario = _resolve(merge(self.model_dump(), changes, _WHOLE), source, beside)
        return _inspected(scenario, changes, source, beside) if "network" in changes else scenario


def limits(key: str) -> tuple[float, float]:
    """The least and the most that a setting such as "drivers.braking" may be, as its validation reports them."""
    table, name = key.split(".")
    settings: Any = Scenario.model_fields[table].annotation
    setting: TypeAdapter[Any] = TypeAdapter(settings.model_fields[name].rebuild_annotation())
    found = {"ge": -math.inf, "le": math.inf}
    for extreme in (-(10**9), 10**9):
        try:
            setting.validate_python(extreme)
        except ValidationError as error:
            found |= error.errors()[0]["ctx"]
    return found["ge"], found["le"]


_WHOLE = ("split", "mix", "junction")
# Stored games are found by a scenario's digest. A setting that is added must be listed here, so that it changes the
# digest only where it is used. `network` is not listed, because some networks play differently from release 0.1.
_OPTIONAL = {
    "roads": ["sight"],
    "demand": ["most_vehicles"],
    "drivers": ["yellow_running"],
    "rules": ["action_delay", "min_green", "min_extension"],
}


def _resolve(content: dict[str, Any], source: object, beside: Path = Path()) -> Scenario:
    if isinstance(content.get("junction"), str):
        path = project.find("junctions", content["junction"], beside)
        content["junction"] = validate(Layout, {"name": path.stem} | read_settings(path), path)
    if isinstance(content.get("network"), str):
        content["network"] = {"file": content["network"]}
    return validate(Scenario, content, source)


def _inspected(scenario: Scenario, given: dict[str, Any], source: object, beside: Path) -> Scenario:
    if not scenario.network:
        return scenario
    from signalkit.arena.network import inspect  # which imports this module

    if unused := sorted(given.keys() - {"name", "extends", "network", "steps"}):
        raise UserError(f"{source}: {unused[0]}: has no effect beside `network`; set it in the SUMO files")
    network = scenario.network.model_copy(update={"file": str((beside / scenario.network.file).resolve())})
    return scenario.model_copy(update={"network": inspect(network, scenario.steps)})


def load_scenario(name: str | Path, base: str = "default", signal: str | None = None) -> Scenario:
    """A YAML, TOML or .sumocfg file, or a name in conf/scenarios. What the file leaves unsaid comes from `base`."""
    path = project.find("scenarios", name)
    if path.suffix.lower() == ".sumocfg":
        return load_scenario(base).changed({"name": path.stem, "network": {"file": str(path), "signal": signal}}, path)
    if path.name.lower().endswith((".xml", ".xml.gz", ".osm")):
        raise UserError(f"{path}: give the .sumocfg file that names the network and its routes")
    scenario = _resolve({"name": path.stem} | project.read_layered("scenarios", path, base, _WHOLE), path, path.parent)
    if signal is not None:
        if not scenario.network:
            raise UserError(f"--signal {signal}: only a SUMO network has signals to choose from, and {name} is not one")
        scenario = scenario.model_copy(update={"network": scenario.network.model_copy(update={"signal": signal})})
    return _inspected(scenario, read_settings(path), path, path.parent)


class _Suite(Settings):
    base: str = "default"
    scenarios: dict[str, dict[str, Any] | None] = Field(min_length=1)


def load_suite(name: str | Path) -> list[Scenario]:
    """A suite names its scenarios, each as changes to the suite's `base`, or to the scenario it `extends`."""
    path = project.find("suites", name)
    suite = validate(_Suite, read_settings(path), path)
    scenarios = []
    for title, given in suite.scenarios.items():
        changes = {**(given or {}), "name": title}
        base = load_scenario(project.find("scenarios", changes.pop("extends", suite.base), path.parent))
        scenarios.append(base.changed(changes, f"{path}: {title}", path.parent))
    if len({each.network.signal if each.network else each.junction.name for each in scenarios}) > 1:
        raise UserError(f"{path}: all of a suite's scenarios must be at one junction")
    return scenarios
