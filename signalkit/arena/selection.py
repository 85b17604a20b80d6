"""The scenarios that a command's --suite, --scenario and --signal select."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from signalkit.arena.game import junction_of
from signalkit.arena.scenario import Scenario, load_scenario, load_suite
from signalkit.errors import UserError

Purpose = Literal["ranking", "tuning", "training"]  # tuning is of a baseline; tuning a recipe is training


def select_scenarios(
    suite: str | None,
    names: Sequence[str] | None,
    signal: str | None = None,
    *,
    purpose: Purpose = "ranking",
    default_suite: str = "platform-like",
) -> list[Scenario]:
    """A file that extends nothing is laid over `default` for ranking, and over `ranges` for tuning and training."""
    if suite and names:
        raise UserError("give --suite or --scenario, not both")
    if signal and not names:
        raise UserError("--signal chooses a signal in a SUMO network. Also give --scenario FILE.sumocfg")
    if names:
        scenarios = _load_together(names, "default" if purpose == "ranking" else "ranges", signal)
    else:
        scenarios = load_suite(suite or default_suite)
    return [_without_giving_up(each) for each in scenarios] if purpose == "training" else scenarios


def _load_together(names: Sequence[str], base: str, signal: str | None) -> list[Scenario]:
    loaded = {name: load_scenario(name, base, signal) for name in names}
    for name in list(loaded)[1:]:
        if junction_of(loaded[name]) != junction_of(loaded[names[0]]):
            raise UserError(f"--scenario: {names[0]} and {name} are at different junctions. Run one command for each")
    # Results are grouped by name, so a/rain.yaml and b/rain.yaml must not both be called "rain".
    uses = Counter(each.name for each in loaded.values())
    return [each.model_copy(update={"name": name}) if uses[each.name] > 1 else each for name, each in loaded.items()]


def _without_giving_up(scenario: Scenario) -> Scenario:
    """To a learner, a driver who leaves the queue would look like a reward for keeping the light red."""
    return scenario.model_copy(update={"drivers": scenario.drivers.model_copy(update={"patience": None})})
