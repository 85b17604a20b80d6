"""The report, in headless Chromium."""

import base64
import contextlib
import json
import re
import shlex
import shutil
import string
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pypdfium2
import pytest
from browser_helpers import chromium, cut_off, opened, texts
from leaderboard_helpers import ONE_SCENARIO, evaluate, furnish, signalkit
from PIL import Image
from playwright.sync_api import expect
from small_package import small_package

from signalkit.arena.metrics import ScoreWeights
from signalkit.arena.scenario import load_suite
from signalkit.baselines import load_baseline
from signalkit.leaderboard.probe import Explanation
from signalkit.leaderboard.report import recording
from signalkit.leaderboard.report.costs import costly_moments, points_lost
from signalkit.leaderboard.report.curves import learning_curves
from signalkit.leaderboard.report.method import method_of
from signalkit.leaderboard.report.wording import load_words
from signalkit.training.run import Run, find_run

MARKUP = "</script><img src=x onerror=alert(1)>{0}=1+1"
SUITE = """
base: short.yaml
scenarios:
  normal: {demand: {vehicles_per_hour: 1000}}
  accident:
    roads: {lane_length: 200}
    demand: {vehicles_per_hour: 3000}
    env_conf:
      traffic_accidents: {custom_configuration: [{lane: 128, start_time: 20, end_time: 90}]}
      traffic_control: {custom_configuration: [{lane: 10, start_time: 30, end_time: 60}]}
  rain: {env_conf: {weather: 1}}
  snow: {env_conf: {weather: 2}}
  fog: {env_conf: {weather: 3}}
"""
GAMES = ("--suite", "five.yaml", "--games", "1")
SPECS = {"score": ".0f", "platform_score": ".0f", "trip_delay": ".1f"}


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def entries(tmp_path_factory):
    """shipped, a new run, a run of release 0.1 that is named with markup, and two rules. Tests run in their folder."""
    with contextlib.chdir(furnish(tmp_path_factory.mktemp("报告 report"))):
        Path("five.yaml").write_text(SUITE, encoding="utf-8")
        quick = ("--games", "2", "--set", "training.validation_games=1", "--set", "learner.batch=8", "--cores", "1")
        signalkit("train", "--scenario", "short.yaml", *quick, "--out", "runs/mine")
        zipfile.ZipFile(Path(__file__).parent / "samples/run-1.zip").extractall("runs")
        evaluate("run-1", *GAMES)
        signalkit("leaderboard", "--rename", "run-1", MARKUP)
        names = ("shipped", "mine", "run-1", "actuated", "hold")
        yield evaluate(*names, *GAMES, "--report", "report.html", "--replay", "accident:12")[0]


@pytest.fixture(scope="module")
def opened_page(browser, entries):
    with opened(browser, "report.html") as page:
        yield page


@pytest.fixture
def page(opened_page):
    opened_page.check("[value=score]")
    return opened_page


@pytest.fixture(scope="module")
def chinese(entries):
    return evaluate("mine", "run-1", *GAMES, "--report", "zh.html", "--language", "zh", "--rank-by", "trip-delay")[0]


def recordings(page):
    return json.loads(page.locator("#replay-data").text_content())["recordings"]


def side_of_shipped(page):
    number = texts(page, ".side h3").index("shipped")
    return page.locator(".side").nth(number), recordings(page)[number]


def scrub(page, step):
    page.locator("#scrub").evaluate("(slider, to) => { slider.value = to; slider.oninput(); }", step)


def picture(page):
    return page.locator(".junction").first.evaluate("canvas => canvas.toDataURL()")


def written_in_picture(page, step):
    """{text: whether all of it is inside the canvas}"""
    page.evaluate(
        """() => { window.written = {};
        CanvasRenderingContext2D.prototype.fillText = function (text) {
            const { e: x, f: y, a: scale } = this.getTransform(), half = this.measureText(text).width * scale / 2;
            written[text] = x - half >= 0 && x + half <= this.canvas.width && y > 0 && y < this.canvas.height; } }"""
    )
    scrub(page, step)
    return page.evaluate("written")


def shown(values, spec):
    return [format(value, spec).replace("-", "−") for value in values]


@pytest.mark.parametrize(("measure", "option"), list(zip(SPECS, ("score", "platform", "trip-delay"), strict=True)))
def test_the_whole_page_follows_the_chosen_measure_and_equals_the_json(page, measure, option):
    printed = signalkit("leaderboard", *GAMES, "--rank-by", option, "--json", "board.json")
    rows, spec = json.loads(Path("board.json").read_bytes())["entries"], SPECS[measure]
    page.check(f"[value={measure}]")
    assert [row[measure] for row in rows] == sorted((row[measure] for row in rows), reverse=measure != "trip_delay")
    assert texts(page, ".measure .mean") == shown([row[measure] for row in rows], spec)
    assert texts(page, ".measure .margin") == shown([row["margins"][measure] for row in rows], spec)
    assert texts(page, ".behind .mean") == shown([row["behind_leader"][measure]["mean"] for row in rows[1:]], spec)
    leads = [row["ahead_of_next"] for row in rows[:-1]]
    assert texts(page, ".lead .mean") == shown([gap["mean"] for gap in leads], spec)
    assert ["≈" not in text for text in texts(page, "td.lead")[:-1]] == [gap["clear"] for gap in leads]
    cells = [cell[measure] for row in rows for cell in row["scenarios"].values()]
    assert texts(page, "#scenarios .value") == shown(cells, spec)
    assert texts(page, "[data-key=queue]") == shown([row["queue"] for row in rows], ".2f")
    terms = [row["lost_points"].get(measure, {}) for row in rows]
    lost = [points for each in terms for term, points in each.items() if term != "lost_games"]
    assert texts(page, ".lost .value") == shown(lost, ".0f")
    verdicts = texts(page, ".verdict, .also")
    assert verdicts[0].startswith(f"On {measure.replace('_', ' ')},")
    assert ("too close to call" in verdicts[0]) != leads[0]["clear"]
    assert {"On score", "On platform score"} <= {each.partition(",")[0] for each in verdicts}
    assert all(each in " ".join(printed.split()) for each in verdicts)


def test_a_very_weak_entry_does_not_change_the_others_shades(browser, page):
    def shades(page):
        cells = page.locator("#scenarios tr:visible", has_text="actuated").locator("td")
        return cells.evaluate_all("cells => cells.map((cell) => getComputedStyle(cell).backgroundColor)")

    evaluate("shipped", "mine", "run-1", "actuated", *GAMES, "--report", "strong.html")
    with opened(browser, "strong.html") as without_hold:
        assert shades(without_hold) == shades(page)
    assert len(set(shades(page))) > 1


def test_a_name_with_markup_stays_text(page):
    assert page.locator("img").count() == 0
    assert MARKUP in texts(page, "#ranking .name")
    assert MARKUP in texts(page, ".chart .legend bdi")


def test_lanes_phases_and_time_are_named(page):
    phases = ["north–south straight", "north–south left", "east–west straight", "east–west left"]
    assert texts(page, ".phases span")[:4] == [f"Phase {number} ({name})" for number, name in enumerate(phases)]
    side = page.locator(".side").first
    assert {"north left 8", "east right 129", "west straight+right 163"} < set(texts(side, ".lane-names span"))
    assert texts(side, ".ticks span")[:3] == ["0:00", "0:10", "0:20"]
    assert {"north", "west", "8", "163"} < set(written_in_picture(page, 5))


def test_a_far_wreck_and_a_closure_are_on_the_timeline_and_in_the_picture(page):
    (wreck,) = [each for each in recordings(page)[0]["incidents"] if each["kind"] == "wreck"]
    assert wreck["distance"] > 110
    assert texts(page.locator(".side").first, ".incident") == ["Closed lane", "Wreck"]
    during, after = written_in_picture(page, 40), written_in_picture(page, 95)
    assert during[f"Wreck, lane 128, {wreck['distance']:.0f} m →"]
    assert during["Lane 10 closed"]
    assert not any("lane" in text.lower() for text in after)


def test_the_controls_scrub_play_and_pause(page):
    scrub(page, 0)
    start = picture(page)
    step, _, _, queues = recordings(page)[0]["frames"][90]
    scrub(page, step)
    assert texts(page, "#clock") + texts(page, ".standing")[:1] == ["1:00 / 1:06", str(sum(queues))]
    assert (later := picture(page)) != start
    page.select_option("#zoom", "45")
    assert picture(page) != later
    page.locator(".track").first.click()
    assert page.inner_text("#clock") == "0:33 / 1:06"
    page.select_option("#pace", "1")
    page.click("#play")
    expect(page.locator("#clock")).not_to_have_text("0:33 / 1:06")
    page.get_by_text("Pause", exact=True).click()
    paused = page.input_value("#scrub")
    page.wait_for_timeout(200)
    assert page.input_value("#scrub") == paused


def test_stepping_stops_only_at_changes_of_phase_and_says_what_changes(page):
    changes = [
        (each["step"], number, each["previous_phase"], each["phase"])
        for number, recorded in enumerate(recordings(page))
        for each in recorded["decisions"]
        if each["step"] and each["phase"] != each["previous_phase"]
    ]
    steps = sorted({change[0] for change in changes})[:4]
    assert len(steps) > 1
    scrub(page, 0)
    for step in steps:
        page.click("#forward")
        assert float(page.input_value("#scrub")) == step
        _, number, old, new = next(change for change in changes if change[0] == step)
        assert texts(page, ".lights")[number] == f"Changing from {old} to {new}"
        assert re.search(f"changes from phase {old} .* to phase {new} ", texts(page, ".action")[number])
    page.click("#back")
    assert float(page.input_value("#scrub")) == steps[-2]


def test_a_decision_shows_its_q_values_and_a_command_that_prints_the_same(page):
    side, recorded = side_of_shipped(page)
    decision = recorded["decisions"][len(recorded["decisions"]) // 2]
    scrub(page, decision["step"])
    assert [text.partition("✓ ")[2] for text in texts(side, ".voted")] == [
        f"{seconds} s" for _, seconds in sorted(decision["votes"], key=lambda vote: vote[0])
    ]
    printed = " ".join(signalkit(*shlex.split(side.locator(".command code").text_content())[1:]).split())
    assert f"step {decision['step']} " in printed
    assert texts(side, ".action")[0] in printed
    values = re.findall(r"-?\d+\.\d{3}", " ".join(texts(side, ".ballot td")).replace("−", "-"))
    assert len(values) == 12
    assert re.search(".*".join(values), printed)
    weighed = [text.replace("−", "-").split() for text in texts(side, ".weights > div > div")]
    assert len(weighed) == 4
    assert re.search(".*".join(f" {name} .*{re.escape(effect)}" for name, effect in weighed[:2]), printed)


@pytest.mark.parametrize(
    ("decision", "reason"),
    [
        (Explanation(9, 0, 1, 5, [], "red cap"), "The red cap decided"),
        (Explanation(9, 0, 1, 1, [(1, 0)] * 3, "vote"), "gave 0 s, but a new green gets at least 1 s"),
        (Explanation(9, 1, 1, 1, [(1, 0)] * 3, "vote"), "it has seen 0 s last longer"),
        (Explanation(9, 0, 1, 2, [(0, 0), (1, 2), (2, 4)], "tie"), "drawn at random"),
        (Explanation(9, 0, 1, 3, [(0, 0), (1, 2), (1, 4)], "vote"), r"2 of the 3 .* mean of their choices \(2, 4 s\)"),
    ],
)
def test_every_kind_of_decision_has_its_reason(decision, reason):
    assert re.search(reason, load_words("en").reason(decision))


def test_a_costly_moment_takes_the_replay_there(page):
    button = page.locator(".costs button:visible").first
    button.click()
    assert page.inner_text("#clock").split()[0] == re.search(r"\d+:\d\d", button.inner_text())[0]


@pytest.mark.parametrize("score", ["score", "platform_score"])
def test_the_points_lost_at_each_step_add_up_to_the_gap_in_the_score(entries, score):
    scenario, weights = load_suite("two.yaml")[1], ScoreWeights(queue=2)
    own, rival = (recording.record(load_baseline(name), scenario, 1, False) for name in ("random", "actuated"))
    lost = points_lost(own.measured, rival.measured, score, weights)
    scores = [each.result.score(weights) if score == "score" else each.result.platform_score for each in (own, rival)]
    assert sum(each.sum() for each in lost.values()) == pytest.approx(scores[1] - scores[0])
    worst, *others = costly_moments(lost, own.step_seconds)
    windows = [sum(each[start : start + 30].sum() for each in lost.values()) for start in range(71)]
    assert worst.points == pytest.approx(max(windows))
    assert all(each.end <= worst.start or each.start >= worst.end for each in others)


def test_the_runs_curves_are_drawn_together(page):
    assert {"mine", MARKUP} == set(texts(page.locator("[data-file=loss]"), ".legend bdi"))
    assert f"{MARKUP} has too few validations" in page.inner_text("#curves")
    assert {"Mean Q-value", "Reward for queue"} < set(texts(page, ".chart figcaption"))
    assert find_run("mine").plan.baseline.name in texts(page, "[data-file=validation] .legend bdi")


@pytest.mark.parametrize(("end", "trend"), [((40, 50, 60), "still improving"), ((29, 32, 28), "not clearly improving")])
def test_the_curves_say_whether_a_run_was_still_learning(entries, tmp_path, end, trend):
    run = Run(shutil.copytree("runs/mine", tmp_path / "run"))
    rows = [f"{games},{score}" for games, score in enumerate((-900, 0, 10, 28, 30, 31, *end))]
    run.curves_file.write_text("\n".join(["games,validation", *rows]), encoding="utf-8")
    curves = learning_curves({"run": run}, load_words("en"))
    assert trend in curves.notes[0]
    assert [min(chart.lines[0].means) for chart in curves.charts] == [-900, min(30, *end)]


def test_a_contestants_own_feature_is_described_by_its_docstring(entries):
    trained = find_run("mine").trained()
    code = '@feature("lane")\ndef platoon(road, memory):\n    """车队的长度。\n\n    More."""'.encode()
    model = replace(trained.model, recipe=trained.model.recipe | {"features": ["platoon"]})
    edited = replace(trained, model=model, source=trained.source | {"agent_diy/feature/own.py": code})
    parts = [part for topic in method_of("mine", edited, None, load_words("zh")).topics for part in topic.parts]
    assert (parts[0].name, parts[0].meaning) == ("platoon", "车队的长度。")


def test_the_method_is_in_sentences_and_tells_of_the_imitation(page):
    method, recipe = page.locator(".method", has_text="Method: mine"), find_run("mine").plan.recipe
    assert set(recipe.features) < set(texts(method, "dt code"))
    assert all(re.fullmatch(r"(It|This) .*\.", text) for text in texts(method, "dd"))
    for name in ("mine", "shipped"):
        assert "started by imitating" in page.locator(".method", has_text=f"Method: {name}").inner_text()
    assert "1000 × (1/(1 + delay/9) + 1/(1 + queue/10) + speed)" in texts(page, ".formula")


def test_a_figure_is_saved_as_plain_svg_and_as_png(page, entries):
    figure = page.locator("#ranking figure:visible")
    for kind in ("SVG", "PNG"):
        with page.expect_download() as saving:
            figure.get_by_text(kind).click()
        saving.value.save_as(saving.value.suggested_filename)
    shapes = list(ElementTree.parse("ranking-score.svg").iter())
    assert {shape.tag.partition("}")[2] for shape in shapes} == {"svg", "rect", "text"}
    assert {"shipped", f"{entries['hold']['score']:.0f}"} < {shape.text for shape in shapes}
    with Image.open("ranking-score.png") as image:
        assert image.width > 3000
        assert image.convert("L").getextrema()[0] < 60


def test_printed_on_a4_nothing_is_cut_off_and_the_pages_are_full(browser, entries):
    with opened(browser, "report.html", width=688) as page:  # A4 inside its margins
        pages = list(pypdfium2.PdfDocument(page.pdf(format="A4")))
        page.emulate_media(media="print")
        assert cut_off(page) == []
    printed = " ".join(each.get_textpage().get_text_range() for each in pages)
    assert all(word in printed for word in ("Timeouts", "fog", "Q-value of each phase", "longest_red"))
    for sheet in pages[:-1]:
        lowest = min(each.get_bounds()[1] for each in sheet.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_TEXT]))
        assert lowest < 0.4 * sheet.get_height()


def test_the_chinese_page_has_no_english_except_names_and_code(browser, chinese):
    with opened(browser, "zh.html") as page:
        page.add_style_tag(content="code, pre, .save { display: none }")
        text = page.inner_text("body").replace(MARKUP, "")
    allowed = {"mine", "signalkit", "SUMO", "Q", "DQN", "dqn", "Dueling", "PPO", "logits", "SOAP", "Adam", "Double"}
    allowed |= set(re.findall("[A-Za-z]+", " ".join(re.findall("“.*?”", text))))
    assert set(re.findall("[A-Za-z]+", re.sub("[0-9a-f]{16}", "", text))) <= allowed


def test_both_languages_fill_in_the_same_blanks():
    def blanks(language):
        words = load_words(language).items()
        return {key: {each[1] for each in string.Formatter().parse(text)} - {None} for key, text in words}

    assert blanks("en") == blanks("zh")


def test_the_replay_is_the_leaders_worst_game_as_it_was_scored(browser, chinese):
    worst = max(next(iter(chinese.values()))["results"], key=lambda game: game["trip_delay"])
    with opened(browser, "zh.html") as page:
        assert f"随机种子 {worst['seed']}。" in page.inner_text("#replay")
        assert texts(page, ".side .score")[0] == f"{worst['score']:.0f}"
        frames = recordings(page)[0]["frames"]
        assert page.locator(".ballot .voted").count() == sum(
            len(recorded["decisions"][0]["votes"]) for recorded in recordings(page)
        )
    assert sum(sum(frame[3]) for frame in frames) / len(frames) == pytest.approx(worst["queue"])


def test_a_phone_shows_every_column_and_scrolling_leaves_the_replay_alone(browser, entries):
    with opened(browser, "report.html", width=360, has_touch=True, is_mobile=True) as page:
        assert cut_off(page) == []
        assert len(texts(page, "#scenarios .value")) == 5 * len(entries)
        track, touch = page.locator(".track").first, page.context.new_cdp_session(page)
        track.evaluate("track => track.scrollIntoView({ block: 'center' })")
        box, before, top = track.bounding_box(), page.input_value("#scrub"), page.evaluate("scrollY")
        for kind, lift in (("touchStart", 0), ("touchMove", 40), ("touchMove", 120), ("touchEnd", None)):
            points = [] if lift is None else [{"x": box["x"] + 20, "y": box["y"] + 100 - lift}]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        page.wait_for_function("top => scrollY > top", arg=top)
        assert page.input_value("#scrub") == before


@pytest.mark.parametrize(("fault", "recorded"), [("1 / 0", 0), ('assert obs["frame_state"]["frame_no"] < 400', 1)])
def test_a_package_that_fails_every_game_still_gets_a_page(browser, entries, tmp_path, fault, recorded):
    small_package(edits={"def choose(self, obs):": f"def choose(self, obs):\n        {fault}"}).unpack(tmp_path)
    evaluate(str(tmp_path), "fixed", *ONE_SCENARIO, "--rank-by", "trip-delay", "--report", "failed.html")
    with opened(browser, "failed.html") as page:
        assert "failed games: 2" in page.inner_text("#ranking")
        assert page.locator(".junction").count() == len(texts(page, ".action")) == 1 + recorded


@pytest.mark.parametrize(("limit", "value"), [("MOST_BYTES", 2000), ("MOST_FRAMES", 30)])
def test_a_replay_too_large_for_the_page_drops_frames_evenly(entries, monkeypatch, limit, value):
    monkeypatch.setattr(recording, limit, value)
    recorded = recording.record(load_baseline("actuated"), load_suite("two.yaml")[1], 1, False)
    packed, steps = base64.b64decode(recorded.vehicles), [frame[0] for frame in recorded.frames]
    assert len(packed) <= recording.MOST_BYTES
    assert len(recorded.decisions) <= len(steps) == len(recorded.counts) <= min(50, recording.MOST_FRAMES)
    assert steps == list(range(1, 101, steps[1] - 1))
    assert len(zlib.decompress(packed)) == sum(recorded.counts) * recording.COLUMNS * 2
