"""The manual's own commands and code, and its Chinese pages."""

import json
import re
import shlex
import zipfile
from pathlib import Path

import pytest
from leaderboard_helpers import signalkit
from training_helpers import QUICK, append

from signalkit import project
from signalkit.training.run import Run

DOCS = project.STARTER / "docs"
COMMAND_OF = {f"python {script}": f"signalkit {command}" for command, script in project.SCRIPTS.items()}
SMALL = {  # added to the manual's commands, so that they take seconds
    "evaluate": "--scenario short.yaml --games 2 --cores 1",
    "experiment": "--scenario short.yaml --seeds 2 --games 2 --cores 1",
    "train": "--games 1 --set training.validation_games=1 --set training.replay_ratio=2 --debug",
    "calibrate": "--cores 1",
}


def blocks(page):
    return re.findall(r"```(\w+)\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


def follow(language, text, *options):
    if language == "python":
        append(text.splitlines()[0].removeprefix("# "), f"\n\n{text}")
        return
    for line in text.splitlines():
        for script, command in COMMAND_OF.items():
            line = line.replace(script, command)
        _, command, *arguments = shlex.split(line)
        if command == "calibrate":  # a local task stands in for the platform's
            signalkit("train", "--package", "mine.zip", "--games", "1", "--out", "task")
            Path("task/training.log").rename("task.log")
        signalkit(command, *arguments, *SMALL.get(command, "").split(), *options)


def test_the_tutorial_goes_from_a_bad_decision_to_a_calibrated_zip(editable):
    for block in blocks("tutorial.md"):
        follow(*block)
    final = Run(Path("runs/final"))
    assert "platoon" in final.plan.recipe.features
    assert [stage["started_from"] for stage in final.trained().model.history[-2:]] == ["shipped", "mine"]
    assert Path("final.zip").is_file()


def test_the_agent_pages_feature_reward_and_network_train(editable):
    for block in blocks("agent.md"):
        follow(*block, "--scenario", "short.yaml")
    first, second = (Run(folder).trained().model for folder in sorted(Path("runs").iterdir()))
    assert "longest_wait.0" in first.inputs
    assert first.settings.reward.terms["long_waits"] == 0.05
    assert "attention.in_proj_weight" in second.weights


def test_a_recipe_file_with_ones_own_feature_and_hand_set_terms_goes_through_to_a_zip(editable):
    for block in blocks("agent.md")[:2]:
        follow(*block)
    features = (
        "[acceleration, waiting, departures, stopping, postponing, queues, junction, signal, physics, longest_wait]"
    )
    terms = "{queue: 0.05, delay: 0.04, wait: 0.033, speed: 0.5, short_switch: 0.55, decision: 0.06, long_waits: 0.05}"
    Path("mine.yaml").write_text(f"features: {features}\nreward:\n  terms: {terms}\n", encoding="utf-8")
    signalkit("train", "--recipe", "mine.yaml", *QUICK, "--games", "2", "--members", "1", "--debug", "--out", "runs/it")
    assert "reward/long_waits" in Run(Path("runs/it")).curves()[-1]
    assert "Wrote" in signalkit("submit", "--out", "mine.zip")
    recipe = json.loads(zipfile.ZipFile("mine.zip").read("agent_diy/conf/recipe.json"))["recipe"]
    assert "longest_wait" in recipe["features"]
    assert "long_waits" in recipe["reward"]["terms"]


@pytest.mark.parametrize("page", ["tutorial", "agent", "upload"])
def test_a_chinese_page_has_the_same_code_and_commands_as_the_english_one(page):
    def commands(name):
        text = (DOCS / name).read_text(encoding="utf-8")
        inline = set(re.findall(r"`((?:python|signalkit|make|--)[^`\n]*)`", text)) - {"--language zh"}
        return blocks(name), inline

    assert commands(f"{page}.zh.md") == commands(f"{page}.md") != ([], set())


def test_every_link_in_the_manual_leads_to_a_file_and_a_heading():
    for page in [*DOCS.glob("*.md"), project.STARTER / "README.md"]:
        for path, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if heading:
                titles = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
                assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles], (
                    page.name
                )
