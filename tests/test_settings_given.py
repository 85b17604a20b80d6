"""What the user asks for, in a file or on the command line, is what the command gets."""

from pathlib import Path

import pytest
from leaderboard_helpers import SHORT, evaluate, furnish, signalkit

from signalkit.arena.scenario import load_scenario
from signalkit.arena.selection import select_scenarios
from signalkit.errors import UserError
from signalkit.files import Format, parse_assignments, read_settings


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(furnish(tmp_path))


def saved(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return Path(name)


@pytest.mark.parametrize(
    ("text", "value"),
    [("1e-3", 0.001), ("2.5E4", 25000.0), ("-.5", -0.5), ("[1e2]", [100.0]), ("3", 3), ("'1e3'", "1e3"), ("e3", "e3")],
)
def test_numbers_are_read_as_people_write_them(text, value):
    for read in (parse_assignments([f"own.eps={text}"]), read_settings(saved("mine.yaml", f"own:\n  eps: {text}"))):
        assert repr(read) == repr({"own": {"eps": value}})


@pytest.mark.parametrize("name", ["mine.yaml", "mine.toml"])
@pytest.mark.parametrize("text", ["", "\ufeff\r\n", "# steps: 100\n"])
def test_an_empty_file_is_refused_by_name(name, text):
    assert f"{name}: the file is empty" in signalkit("evaluate", "--scenario", str(saved(name, text)), status=2)


@pytest.mark.parametrize(
    "command", [("train", "--games"), ("evaluate", "--suite"), ("submit", "--out"), ("timing", "--json")]
)
def test_two_values_for_one_option_are_refused(command):
    printed = signalkit(*command, "1", f"{command[-1]}=2", status=2)
    assert f"{command[-1]} was given more than once (1 and 2)" in printed


def test_every_scenario_is_played_even_if_two_files_have_one_name():
    saved("busy/short.yaml", SHORT + "demand: {vehicles_per_hour: 3000}")
    where = "--scenario", "short.yaml", "--scenario", "busy/short.yaml", "--games", "1", "--games", "1"
    entries, _ = evaluate("fixed", *where)
    assert [row["scenario"] for row in entries["fixed"]["results"]] == ["short.yaml", "busy/short.yaml"]
    assert "2 scenarios" in signalkit("leaderboard", *where)
    assert "different junctions" in signalkit("evaluate", *where, "--scenario", "two-phase", status=2)


def test_tuning_and_training_share_a_base_and_no_driver_gives_up_in_training():
    saved("hasty.yaml", "drivers: {patience: 70}")
    saved("suite.yaml", "scenarios: {hasty: {extends: hasty.yaml}}")
    for purpose, base, patience in (("ranking", "default", 70), ("tuning", "ranges", 70), ("training", "ranges", None)):
        (from_file,) = select_scenarios(None, ["hasty.yaml"], purpose=purpose)
        (from_suite,) = select_scenarios("suite.yaml", None, purpose=purpose)
        assert from_file.roads == load_scenario(base).roads
        assert from_file.drivers.patience == from_suite.drivers.patience == patience


def test_a_stored_file_is_migrated_step_by_step_and_a_newer_one_is_refused():
    steps = {1: lambda old: {"length": old["size"]}, 2: lambda old: {"length": 10 * old["length"]}}
    stored = Format("note", 3, "Write it again", migrations=steps)
    for content in ({"format": 1, "size": 2}, {"format": 2, "length": 2}, {"format": 3, "length": 20}):
        assert stored.migrate(content, "a.json") == {"format": 3, "length": 20}
    for text, message in (('{"format": 4}', "newer"), ('{"format": "1"}', "damaged"), ("[]", "damaged"), ("{", "cut")):
        with pytest.raises(UserError, match=f"a.json: .*{message}"):
            stored.read(saved("a.json", text))


def test_the_version_is_shown():
    assert signalkit("--version").startswith("signalkit 0.")
