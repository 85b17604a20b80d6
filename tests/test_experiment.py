"""`signalkit experiment`: its statistics, its variants, and whole experiments on very short games."""

import contextlib
import csv
import dataclasses
import json
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from browser_helpers import chromium, cut_off, opened, texts

from signalkit import project, seeds
from signalkit.arena.metrics import Result, ScoreWeights
from signalkit.arena.scenario import load_scenario
from signalkit.cli import main
from signalkit.errors import UserError
from signalkit.experiment import export
from signalkit.experiment.findings import Findings
from signalkit.experiment.request import Request
from signalkit.experiment.running import fit_to_time
from signalkit.experiment.statistics import Gain
from signalkit.experiment.trial import Checkpoint, Record
from signalkit.training.recipe import assign, load_recipe
from signalkit.training.run import create_run
from signalkit.workers import InlineExecutor

SHORT = "base: ranges\nscenarios:\n  short: {env_conf: {max_step: 100}, roads: {lane_length: 60}}\n"
SMALL = ["training.suite=short.yaml", "network.hidden=[8]", "teacher.name=actuated", "longest_red=20"]
BAD = "durations=[90] longest_red=null"
COMMAND = ["experiment", BAD, ".", "--suite", "short.yaml", "--games", "9", "--cores", "1"]
COMMAND += [word for change in SMALL for word in ("--set", change)]


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("short.yaml").write_text(SHORT, encoding="utf-8")
    return tmp_path


def signalkit(*words):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as end:
        patch.setattr(sys, "argv", ["signalkit", *words])
        main()
    return end.value.code


def stored_trials():
    return {path: path.read_bytes() for path in Path("runs/experiments/trials").glob("*.json")}


def invented(request, gains):
    """Findings in which each variant's games are `gains` seconds of delay better than the base's, give or take."""
    design, rng = request.design(), np.random.default_rng(0)

    def record(delay):
        games = [Result(1, delay + rng.normal(0, 0.02), 1, 0.5, 0, False, 100) for _ in range(6)]
        points = [Checkpoint(trained_games=9, results=games[:2]), Checkpoint(trained_games=36, results=games)]
        return Record(checkpoints=points, seconds=20)

    arms = zip(design.arms, [0, *gains], strict=True)
    return Findings(design, {arm.name: [record(2 - gain) for _ in range(10)] for arm, gain in arms}, ScoreWeights())


@pytest.mark.parametrize("variants", [1, 5])
def test_one_experiment_in_twenty_calls_a_change_that_does_nothing(variants):
    scores = np.random.default_rng(0).normal(size=(2000, 1 + variants, 4))
    alarms = [
        any(Gain((each - base).tolist(), variants).verdict != "unclear" for each in others) for base, *others in scores
    ]
    assert 0.03 < np.mean(alarms) < 0.06


def test_the_advised_number_of_seeds_finds_the_gain_four_times_in_five():
    first = Gain([-10, 0, 10])
    samples = np.random.default_rng(0).normal(8, 10, size=(1000, first.seeds_to_find(8)))
    assert 0.77 < np.mean([Gain(each.tolist()).verdict == "better" for each in samples]) < 0.87


@pytest.mark.parametrize(
    "text",
    ["learner.rate=1e-3 features+=speed,lanes", "learner.rate = 0.001, features+=[speed, lanes]", "my idea.yaml"],
)
def test_a_variant_may_hold_several_changes(desk, text):
    expected = assign(load_recipe(), ["learner.rate=0.001", "features+=speed", "features+=lanes"])
    Path("my idea.yaml").write_text(f"learner: {{rate: 0.001}}\nfeatures: {expected.features}", encoding="utf-8")
    assert Request([text]).design().variants[0].recipe == expected


def test_a_variant_keeps_whatever_it_does_not_name(desk):
    run = create_run(Path("runs/old"), assign(load_recipe(), ["learner.rate=0.02"]), [load_scenario("ranges")])
    (run.folder / "agent_diy/old.py").write_text("", encoding="utf-8")
    texts = [".", "learner.tau=1", "ppo", ". ppo learner.tau=1"]
    design = Request(texts, base="old", changes=("learner.batch=64",)).design()
    assert ["agent_diy/old.py" in side.source for side in design.variants] == [False, True, True, False]
    assert design.variants[0].recipe == design.base.recipe
    assert design.variants[1].changes_from(design.base) == [f"learner.tau: {design.base.recipe.learner.tau} → 1.0"]
    assert [side.recipe.learner.name for side in design.variants] == ["dqn", "dqn", "ppo", "ppo"]
    assert all((side.recipe.learner.batch, side.scenarios) == (64, run.plan.scenarios) for side in design.variants)


def test_sides_share_their_traffic_and_each_seed_has_test_games_of_its_own(desk):
    design = Request(["objective=trip-delay"]).design()
    base, variant = map(design.trials, design.arms)
    assert [(each.plan.seed, each.games, each.trips) for each in base] == [
        (each.plan.seed, each.games, each.trips) for each in variant
    ]
    used = [seed for trial in base for _, seed in trial.games]
    assert len(set(used)) == len(used)
    assert all(seed in seeds.EXPERIMENT and seed not in seeds.TRAINING for seed in used)
    assert design.objective == "platform"


def test_ensembles_of_different_sizes_train_on_the_same_number_of_games(desk):
    design = Request(["training.members=2", "features+=speed"], games=36, start="shipped").design()
    sizes = [
        [(trial.start.members, trial.plan.games) for arm in pair for trial in design.trials(arm)[:1]]
        for pair in design.pairs
    ]
    assert sizes == [[(3, 12), (2, 18)], [(1, 36), (1, 36)]]


def test_a_trial_is_reused_only_if_nothing_that_decides_it_has_changed(desk):
    def file(variant="features+=speed", **options):
        design = Request([variant], **options).design()
        return design.trials(design.arms[0])[0].file

    assert file() == file("learner.tau=1", seeds=20)
    options = [{}, {"games": 37}, {"first_seed": 1}, {"suite": "contest"}, {"changes": ("learner.tau=1",)}]
    files = [file(**each) for each in options]
    shutil.copytree(project.folder("feature"), "feature")
    Path("feature/mine.py").write_text("", encoding="utf-8")
    files.append(file())
    Path("conf").mkdir()
    Path("conf/score.yaml").write_text("delay: 2", encoding="utf-8")
    assert len({*files, file()}) == len(options) + 2


@pytest.mark.parametrize(
    ("minutes", "keep_seeds", "size"), [(20, False, (16, 36)), (2, False, (4, 15)), (20, True, (10, 60))]
)
def test_minutes_buy_seeds_or_else_longer_trainings(desk, minutes, keep_seeds, size):
    class OneSecondEachGame(InlineExecutor):
        def submit(self, task, trial):
            return super().submit(Record, checkpoints=[], seconds=trial.plan.games)

    design = dataclasses.replace(Request(["features+=speed"], seeds=10).design(), games=36)
    design = fit_to_time(design, OneSecondEachGame(), 60 * minutes, keep_seeds, keep_games=False)
    assert (design.seeds, design.games) == size


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["learner.rte=1"], "learner.rte=1: learner.rte"),
        (["features-=sped"], "features has no 'sped'"),
        (["mine.yaml"], "mine.yaml: no such file"),
        (["ppo", "ppo"], "Give each variant once"),
        (["training.suite=two-phase"], "another junction"),
        (["network.hidden=[8]", "--from", "shipped"], "Use the same network"),
        (["ppo", "--json", "short.yaml"], "will not replace it"),
        (["ppo", "--minutes", "0"], "above 0"),
    ],
)
def test_a_mistake_is_named_before_any_training(desk, capsys, words, message):
    assert signalkit("experiment", *words) == 2
    assert message in capsys.readouterr().err
    assert not stored_trials()


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    with contextlib.chdir(folder := tmp_path_factory.mktemp("finished")):
        Path("short.yaml").write_text(SHORT, encoding="utf-8")
        assert signalkit(*COMMAND, "--seeds", "5", "--json", "answer.json", "--out", "out") == 0
    return folder


def test_a_bad_idea_is_worse_and_no_change_is_unclear(finished):
    bad, same = json.loads((finished / "answer.json").read_bytes())["variants"]
    assert (bad["name"], bad["verdict"]) == (BAD, "worse")
    assert (same["name"], same["gain"], same["margin"], same["verdict"]) == (".", 0, 0, "unclear")
    assert {path.name for path in (finished / "out").iterdir()} == export.FILES.keys() - {export.WINNER}


def test_a_stopped_experiment_trains_only_what_is_missing_and_ends_the_same(finished, desk, capsys):
    shutil.copytree(finished, desk, dirs_exist_ok=True)
    lost = max(stored_trials(), key=lambda path: path.stat().st_mtime)
    lost.unlink()
    kept = stored_trials()
    assert signalkit(*COMMAND, "--seeds", "5", "--json", "answer.json", "--out", "out") == 0
    assert "Trainings: 10, of which 9 are already done" in capsys.readouterr().out
    assert kept.items() < stored_trials().items()
    assert Path("answer.json").read_bytes() == (finished / "answer.json").read_bytes()


def test_a_mistake_that_only_the_agent_can_find_costs_one_game(finished, desk, capsys):
    shutil.copytree(finished, desk, dirs_exist_ok=True)
    before = stored_trials()
    assert signalkit(*COMMAND, "features+=sped", "--seeds", "50") == 2
    assert "features+=sped: the recipe's features" in capsys.readouterr().err
    assert stored_trials() == before


def test_the_winner_is_one_command_from_a_full_run(desk):
    request = Request(["features+=speed", "reward.terms.pressure=0.1", "learner.tau=1"], start="shipped")
    winner = invented(request, [0.1, 0.3, -0.5]).winner.variant
    words = shlex.split(request.full_run(winner, export.write_recipe(Path("my results"), winner.recipe)))
    assert words[:3] + words[4:] == ["signalkit", "train", "--recipe", "--from", "shipped"]
    assert load_recipe(words[3]) == request.design().variants[1].recipe


@pytest.mark.parametrize("language", ["en", "zh"])
def test_names_stay_text_in_every_table_and_on_the_page(desk, language):
    name = "own.a_b='<b>|$1 & 100%'"
    Path("@mine.yaml").write_text("features: [signal]", encoding="utf-8")
    findings = invented(Request([name, "@mine.yaml"]), [0.2, 0])
    export.write_files(findings, desk, None, language, "signalkit train")
    export.check_files(desk, None)
    rows = list(csv.DictReader(Path("table.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["name"], row["verdict"]) for row in rows] == [(name, "better"), ("'@mine.yaml", "unclear")]
    assert r"| own.a\_b='\<b\>\|\$1 \& 100%' |" in Path("table.md").read_text(encoding="utf-8")
    assert r"own.a\_b='\textless{}b\textgreater{}\textbar{}\$1 \& 100\%' &" in Path("table.tex").read_text("utf-8")
    with chromium() as browser:
        for width in (1200, 380):
            with opened(browser, "report.html", width) as page:
                assert texts(page, "#ranking .name") == ["base", name, "@mine.yaml"]
                assert texts(page, "td.better") == [{"en": "better", "zh": "更好"}[language]]
                assert "--seeds" in texts(page, ".note")[0]
                assert not cut_off(page)


def test_a_file_of_the_users_is_never_replaced(desk):
    Path("table.md").write_text("My notes on signalkit experiment", encoding="utf-8")
    with pytest.raises(UserError, match="will not replace it"):
        export.check_files(desk, None)
