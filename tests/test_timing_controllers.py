"""`td-plan` and `scats`, and the suite they play."""

import itertools
from statistics import fmean

import pytest

from signalkit.arena.game import junction_of, play
from signalkit.arena.scenario import STEP_SECONDS, load_scenario, load_suite
from signalkit.baselines import default_names, load_baseline
from signalkit.baselines.cyclic import ArrivalCounter
from signalkit.errors import UserError
from signalkit.timing.library import find_library

STEADY, DRIFTING, JUMPING = load_suite("two-phase")
SCATS = {"least_split": 0.2, "most_split": 0.8, "cycle_step": 4, "min_cycle": 50, "max_cycle": 58, "lost_seconds": 5}


def controller(name, **changes):
    return load_baseline(name).changed(changes).player(junction_of(STEADY), 0)


def test_they_are_default_entries_only_at_two_phase_junctions():
    contest = junction_of(load_scenario("ranges"))
    assert set(default_names(junction_of(STEADY))) - set(default_names(contest)) == {"td-plan", "scats"}
    with pytest.raises(UserError, match="--suite two-phase"):
        load_baseline("td-plan").player(contest, 0)


def test_scats_adopts_a_split_on_two_wins_in_three_cycles():
    scats, first, second = controller("scats", **SCATS | {"max_cycle": 50}), [0.4, 0.1], [0.1, 0.4]
    greens = [scats.greens(ratios) for ratios in (first, second, first, second, second)]
    assert greens == [[16, 24], [16, 24], [32, 8], [32, 8], [8, 32]]


def test_scats_steps_its_cycle_every_other_cycle_and_within_limits():
    scats = controller("scats", **SCATS)
    cycles = [sum(scats.greens([ratio, ratio])) + 10 for ratio in [0.5] * 6 + [0.1] * 6]
    assert cycles == [50, 54, 54, 58, 58, 58, 58, 54, 54, 50, 50, 50]


def counted_and_true_flows(name, scenario):
    """Plays a game. Gives the mean flow that the controller planned with, and the flow that SUMO really let in."""
    player, entered, readings = load_baseline(name).player(junction_of(scenario), 0), set(), []

    def watch(game):
        entered.update(game.simulation.vehicle.getIDList())
        if len(entered) > 1:
            readings.append(sum(player.arrivals.flows().values()))

    result = play(scenario, 1, player, watch=watch)
    return fmean(readings), len(entered) * 3600 / (result.steps * STEP_SECONDS)


@pytest.mark.parametrize("name", ["td-plan", "scats", "webster-two-phase", "webster"])
def test_in_sumo_the_counted_flow_is_the_flow_that_arrives(name):
    counted, true = counted_and_true_flows(name, STEADY)
    assert counted == pytest.approx(true, rel=0.04)


def test_a_vehicle_that_waits_longer_than_the_memory_is_counted_once():
    counter, waiting = ArrivalCounter(memory=60), {"v_id": 1, "lane": 4, "target_junction": 0}
    flows = {}
    for second in range(0, 200, 6):
        counter.update({"frame_time": second * 1000, "vehicles": [waiting] if second else []})
        flows[second] = counter.flows()
    assert flows[60] == {4: 60}
    assert not any(flow for second, flow in flows.items() if second > 60)


def test_in_sumo_td_plan_keeps_playing_when_flows_pass_its_learned_range():
    demand = {"vehicles_per_hour": 2000, "split": {1: 200, 2: 800, 3: 200, 4: 800}}
    player, phases = controller("td-plan"), []
    play(
        STEADY.changed({"steps": 900, "demand": demand}), 1, player, watch=lambda game: phases.append(game.signal.phase)
    )
    assert max(player.arrivals.flows().values()) > 600
    assert fmean(phases[300:]) > 0.6


def test_td_plans_stored_results_go_stale_when_its_library_changes(tmp_path):
    path, digests = tmp_path / "mine.json", set()
    for variant in ("variable-graded", "fixed-plain"):
        path.write_bytes(find_library(variant).read_bytes())
        digests.add(load_baseline("td-plan").changed({"library": str(path)}).digest)
    assert len(digests) == 2


@pytest.mark.parametrize("name", ["td-plan", "scats", "webster-two-phase"])
def test_in_sumo_green_time_follows_the_jump_in_demand(name):
    phases = []
    result = play(JUMPING, 1, controller(name), watch=lambda game: phases.append(game.signal.phase))
    before, after = phases[300:900], phases[1800:]
    assert sum(before) / len(before) > 0.5 > sum(after) / len(after)
    assert not result.timed_out


def test_the_suites_drivers_clear_the_papers_saturation_flow():
    jammed = STEADY.changed({"steps": 400, "demand": {"vehicles_per_hour": 3000, "split": {1: 1}}})
    actions, cleared, at_gates = itertools.cycle([[0, 1, 60], [0, 0, 45]]), set(), []

    def player(*_):
        at_gates.append(len(cleared))
        return next(actions)

    play(jammed, 1, player, watch=lambda game: cleared.update(game.simulation.edge.getLastStepVehicleIDs("south-exit")))
    assert at_gates[3] * 3600 / 45 == pytest.approx(1600, rel=0.06)
