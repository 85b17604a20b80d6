import contextlib
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from signalkit import project, seeds
from signalkit.arena.game import junction_of
from signalkit.arena.scenario import load_scenario
from signalkit.baselines import load_baseline
from signalkit.errors import UserError
from signalkit.leaderboard.entries import load_entry
from signalkit.leaderboard.games import play_games, schedule
from signalkit.training.recipe import load_recipe
from signalkit.tuning import session
from signalkit.tuning.journal import Confirmation, Journal, Trial, read_journal
from signalkit.tuning.proposing import Round
from signalkit.tuning.search import Search
from signalkit.tuning.space import load_space
from signalkit.tuning.subjects import load_subject, median_curve
from signalkit.workers import open_executor

SHORT = """
extends: ranges
env_conf: {max_step: 100}
roads: {lane_length: 60}
demand: {vehicles_per_hour: 1000, unevenness: 0, bunching: 0}
"""
# It starts from greens far too long for such short games, so there is much to find.
SLOW = "controller: actuated\nmin_green: 40\n"
GREENS = """
baseline: slow.yaml
trials: 8
games: 8
confirm_games: 6
parameters:
  min_green: {low: 1, high: 40, whole: true}
"""
RATES = """
recipe: small.yaml
trials: 2
games: 2
confirm_games: 2
confirm_seeds: 2
training_games: 9
parameters:
  reward.terms.mine: {low: 0.1, high: 1}
  network.hidden: [[8], [8, 8]]
"""
SMALL = "network: {hidden: [8]}\ntraining: {validation_games: 1, replay_ratio: 1}\n"


def furnish(folder):
    for name, content in {"short": SHORT, "slow": SLOW, "greens": GREENS, "rates": RATES, "small": SMALL}.items():
        (folder / f"{name}.yaml").write_text(content, encoding="utf-8")
    return folder


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(furnish(tmp_path))
    return tmp_path


def tune(space="greens.yaml", **options):
    session.tune(*load_space(space), **{"scenario_names": ["short.yaml"], "cores": 1} | options)


def search_of(space, scenario="short.yaml", **changes):
    path, loaded = load_space(space, **changes)
    return Search(path, loaded, load_subject(loaded), [load_scenario(scenario)])


def journal_in(folder):
    paths = list(folder.glob("runs/tuning/*/trials.json"))
    assert len(paths) <= 1
    return read_journal(paths[0]) if paths else Journal()


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A folder in which the search ran undisturbed, on one core."""
    with contextlib.chdir(folder := furnish(tmp_path_factory.mktemp("finished"))):
        tune(out=Path("best.yaml"))
    return folder


def test_the_winner_is_confirmed_and_written_as_a_baseline(finished):
    journal = journal_in(finished)
    assert ": confirmed." in (finished / "best.yaml").read_text(encoding="utf-8").replace("\n#", "")
    winner = load_baseline(finished / "best.yaml").settings
    assert winner.min_green == journal.trials[journal.best].changes["min_green"] < 20
    assert journal.confirmation.start_values != journal.trials[0].values[:6]


def test_poor_trials_are_stopped_early(finished):
    journal = journal_in(finished)
    pruned = [trial.values for trial in journal.trials if trial.state == "pruned"]
    assert pruned
    assert all(sum(values) < sum(journal.trials[journal.best].values[: len(values)]) for values in pruned)
    assert all(len(values) < 8 for values in pruned)


def test_a_stopped_trial_guides_the_search_by_its_mean_and_not_by_its_last_game(desk):
    search = search_of("greens.yaml")
    trials = [Trial(changes={}, state="complete", values=[0] * 8)]
    for green in [*range(1, 40)] * 2:  # on average 10 s is best, but the last game favours the longest greens
        values = [-100 - 10 * abs(green - 10), -100 + green]
        trials.append(Trial(changes={"min_green": green}, state="pruned", values=values))
    proposed = Round(search.space, search.start, Journal(trials=trials), 5).changes
    assert abs(statistics.median(each["min_green"] for each in proposed) - 10) < 5


def test_search_and_confirmation_have_games_of_their_own(desk):
    searches = [search_of("greens.yaml", seed=seed) for seed in (0, 1, 399)]
    used = [seed for search in searches for _, seed in search.games + search.fresh_games]
    assert len(set(used)) == len(used)
    assert all(seed in seeds.TUNING for seed in used)


def test_a_killed_search_resumes_to_the_same_end(desk, finished, capsys):
    command = [sys.executable, "-m", "signalkit", "tune", "greens.yaml", "--scenario", "short.yaml", "--cores", "1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            wait_for(lambda: len(journal_in(desk).trials) >= 2 or process.poll() is not None)
        finally:
            process.kill()
    assert 2 <= len(journal_in(desk).trials) < 8
    tune()
    printed = capsys.readouterr().out
    assert "Resuming" in printed
    assert "trial   1" not in printed
    assert journal_in(desk) == journal_in(finished)


def test_more_trials_go_on_with_a_search_and_other_changes_begin_another(desk):
    folder = search_of("greens.yaml").folder
    assert search_of("greens.yaml", trials=50).folder == folder
    others = [{"games": 9}, {"objective": "scores"}, {"seed": 1}, {"start": "actuated"}, {"scenario": "default"}]
    assert len({folder, *(search_of("greens.yaml", **changes).folder for changes in others)}) == 6


def test_a_winner_that_loses_on_fresh_games_is_not_written(desk):
    search = search_of("greens.yaml", trials=2)
    start, lucky = (Trial(changes=each, state="complete", values=[len(each)] * 8) for each in ({}, {"min_green": 3}))
    fresh = Confirmation(trial=1, values=[1] * 6, start_values=[2] * 6)
    Journal(trials=[start, lucky], confirmation=fresh).save(search.folder / "trials.json")
    session.tune(*load_space("greens.yaml", trials=2), scenario_names=["short.yaml"], out=Path("best.yaml"))
    assert load_baseline("best.yaml").settings.min_green == 40
    assert "not confirmed" in Path("best.yaml").read_text(encoding="utf-8").replace("\n#", "")


def test_a_file_that_tune_did_not_write_is_never_replaced(desk):
    with pytest.raises(UserError, match="will not replace"):
        tune(out=Path("slow.yaml"))
    assert Path("slow.yaml").read_text(encoding="utf-8") == SLOW


def test_a_search_whose_trials_all_fail_stops_with_the_reason(desk):
    Path("greens.yaml").write_text("baseline: hold\ngames: 1\nparameters: {phase: [7, 8]}", encoding="utf-8")
    with pytest.raises(UserError, match="phases 0 to 3"):
        tune()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("baseline: actuated\nparameters: {gapp: [1]}", "gapp: unknown key; did you mean 'gap'"),
        ("baseline: actuated\nparameters: {min_green: {low: 1, high: 5}}", "min_green: .*integer"),
        ("baseline: actuated\nparameters: {gap: {low: 3, high: 1}}", "gap: give"),
        ("baseline: actuated\nparameters: {gap: {low: 0, high: 1, log: true}}", "low must be above 0"),
        ("recipe: default\nparameters: {learner.rate: {low: 0.1, high: 5}}", "learner.rate: .* 1"),
        ("parameters: {gap: [1]}", "say what to tune"),
    ],
)
def test_a_mistake_in_a_space_is_named_before_any_game(desk, content, message):
    Path("mine.yaml").write_text(content, encoding="utf-8")
    with pytest.raises(UserError, match=f"mine.yaml.*{message}"):
        tune("mine.yaml")
    assert not Path("runs").exists()


@pytest.mark.parametrize("name", sorted(project.conf_names("spaces")))
def test_the_kits_spaces_name_settings_that_exist(desk, name):
    assert None not in search_of(name).start.values()


def test_stored_searches_open_and_newer_or_cut_ones_are_refused(tmp_path):
    sample = Path(__file__).parent / "samples" / "tuning-trials-1.json"
    journal = read_journal(sample)
    assert (journal.best, journal.gains(journal.trials[1].values)) == (1, [10, 30])
    for content, message in ((json.dumps({"format": 2}), "newer"), (sample.read_text("utf-8")[:40], "cut off")):
        (path := tmp_path / "trials.json").write_text(content, encoding="utf-8")
        with pytest.raises(UserError, match=message):
            read_journal(path)


def test_training_is_judged_only_where_three_trials_went_before():
    assert median_curve([[1, 5, 9], [2, 4], [6, 8, 9], []]) == [2, 5]


def test_a_poor_trial_of_the_default_recipe_is_stopped_in_training(desk):
    space = "recipe: default\ntrials: 4\ngames: 1\ntraining_games: 18\nparameters: {durations: [[40]]}"
    # In a game of 67 s, greens of 40 s leave half of the phases unserved.
    Path("poor.yaml").write_text(space, encoding="utf-8")
    search = search_of("poor.yaml")
    trials = search.journal.trials

    def copy_the_start(number):  # cheaper than training two more good trials
        trials.extend(trials * 2 if number == 0 else [])

    with open_executor(1) as executor:
        search.run(executor, 1, copy_the_start)
    start, poor = trials[0], trials[3]
    assert (poor.state, poor.values) == ("pruned", [])
    assert 1 < len(poor.curve) < len(start.curve)


def test_the_default_objective_is_the_recipes_or_the_platform_score(desk):
    assert search_of("greens.yaml").subject.objective == search_of("learner").subject.objective == "platform"
    assert search_of("learner", start="trip-delay").subject.objective == "trip-delay"
    assert search_of("learner", objective="score").subject.settings({}, "")["objective"] == "score"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler's address and its two workers, whose working folder holds none of the contestant's files."""
    folder = tmp_path_factory.mktemp("cluster")
    contact = folder / "scheduler.json"
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    started = []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *common]
        environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)}
        started.append(psutil.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL))
        return started[-1]

    try:
        start("scheduler", "--port", "0", "--scheduler-file", str(contact))
        wait_for(lambda: contact.exists() and contact.read_bytes().rstrip().endswith(b"}"))
        address = json.loads(contact.read_bytes())["address"]
        with pytest.raises(UserError, match="has no workers"), open_executor(cluster=address):
            pass
        yield address, lambda: start("worker", address, "--nthreads", "1", "--no-nanny")
    finally:
        for process in started:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
            process.wait()


@pytest.fixture(scope="module")
def workers(cluster):
    from distributed import Client

    address, start_worker = cluster
    started = [start_worker(), start_worker()]
    with Client(address) as client:
        client.wait_for_workers(2, timeout=180)
    return started


def test_a_cluster_tunes_the_same_though_a_worker_is_killed(desk, finished, cluster, workers):
    def kill_one():
        wait_for(lambda: len(journal_in(desk).trials) >= 2 and workers[0].children())
        orphans = workers[0].children()
        workers[0].kill()
        return len(journal_in(desk).trials), orphans

    with ThreadPoolExecutor(1) as killer:
        killing = killer.submit(kill_one)
        tune(cluster=cluster[0])
    trials_before, orphans = killing.result()
    assert trials_before < 8
    assert journal_in(desk) == journal_in(finished)
    assert not workers[1].children()
    wait_for(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in orphans))


def test_a_cluster_trains_and_ranks_the_contestants_edited_code(desk, cluster, workers):
    shutil.copytree(project.folder("feature"), "feature")
    rewards, mine = Path("feature/rewards.py"), "@term\ndef mine(step):\n    return len(step.vehicles)\n\n\n@term"
    rewards.write_text(rewards.read_text(encoding="utf-8").replace("@term", mine, 1), encoding="utf-8")
    search, scenarios = search_of("rates.yaml"), [load_scenario("short.yaml")]
    changes = {"reward.terms.mine": 0.5}
    with open_executor(cluster=cluster[0]) as remote, open_executor(1) as local:
        (trained,) = search.subject.prepare([changes], scenarios, 0, [], remote)
        assert trained.entry, trained.error
        entries, games = [trained.entry, load_entry("actuated", junction_of(scenarios[0]))], schedule(scenarios, 2)
        outcomes = play_games(entries, games, remote)
        assert outcomes == play_games(entries, games, local)
    assert all(outcome.result for row in outcomes for outcome in row)


def test_a_tuned_recipe_file_holds_the_changes_and_nothing_of_the_trials_own(desk):
    search = search_of("rates.yaml", trials=2)
    changes = {"network.hidden": [8, 8], "reward.terms.mine": 0.5}
    start, better = (Trial(changes=each, state="complete", values=[len(each)] * 2) for each in ({}, changes))
    fresh = Confirmation(trial=1, values=[5, 6], start_values=[1, 2])
    Journal(trials=[start, better], confirmation=fresh).save(search.folder / "trials.json")
    tune("rates.yaml", out=Path("best.yaml"))
    expected = load_recipe("small.yaml", {"network": {"hidden": [8, 8]}, "reward": {"terms": {"mine": 0.5}}})
    assert load_recipe("best.yaml") == expected


def test_a_recipes_winner_is_confirmed_by_an_experiment_which_runs_on_a_cluster(desk, cluster, workers, capsys):
    search = search_of("rates.yaml", trials=2)
    changes = {"network.hidden": [8, 8]}
    start, lucky = (Trial(changes=each, state="complete", values=[len(each)] * 2) for each in ({}, changes))
    Journal(trials=[start, lucky]).save(search.folder / "trials.json")
    tune("rates.yaml", cluster=cluster[0])
    confirmation = journal_in(desk).confirmation
    assert len({*confirmation.values, *confirmation.start_values}) == 4
    assert "With 2 new training seeds and 2 fresh games, trial 1 gained" in capsys.readouterr().out
