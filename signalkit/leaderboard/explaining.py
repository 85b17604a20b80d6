"""A moment as text for the terminal."""

from collections.abc import Sequence

import numpy as np

from signalkit.arena.traffic import STANDING
from signalkit.console import say, table, wrapped
from signalkit.errors import UserError, suggest
from signalkit.leaderboard.moments import Moment
from signalkit.leaderboard.report.wording import load_words

COLUMNS_ACROSS = 4


def show_moment(moment: Moment, features: Sequence[str] = ()) -> None:
    """Every number is printed for the `features` named, and only the largest for the others."""
    for name in features:
        if name not in moment.features:
            raise UserError(f"--feature {name}: this entry has no such feature; {suggest(name, moment.features)}")
    words, seconds = load_words("en"), moment.observation["frame_state"]["frame_time"] / 1000
    say(f"The decision at step {moment.step} ({seconds:.1f} s)\n")
    _paragraph(words.sentences(words.action(moment, moment.names.phases), words.reason(moment)))
    _show_road(moment)
    if moment.memory is not None:
        numbers = {key: value for key, value in vars(moment.memory).items() if isinstance(value, int | float)}
        shown = [f"{key}={value:.4g}" for key, value in numbers.items() if not key.startswith("_")]
        _paragraph(f"Memory: {', '.join(shown)}")
    if moment.q_values is None:
        say("This entry does not tell its Q-values or features.")
    else:
        _show_q_values(moment, moment.q_values)
    if moment.features:
        _show_features(moment)
    for name in features:
        _show_feature(moment, name)


def _paragraph(text: str) -> None:
    say(wrapped(text) + "\n")


def _show_road(moment: Moment) -> None:
    rows, vehicles = [], moment.observation["frame_state"]["vehicles"]
    for lane, arm in moment.names.arms.items():
        if own := [each for each in vehicles if each["lane"] == lane and each["target_junction"] != -1]:
            standing, wait = sum(each["speed"] <= STANDING for each in own), max(each["waiting_time"] for each in own)
            nearest = min(each["position_in_lane"]["y"] for each in own)
            figures = [str(len(own) - standing), str(standing), f"{nearest:.0f}", f"{wait:.0f}"]
            rows.append([f"{lane} {arm} {moment.names.turns[lane]}", *figures])
    headings = ["lane", "moving", "standing", "nearest (m)", "longest wait (s)"]
    say(table(headings, rows) if rows else "No vehicle is in sight on the entry lanes.")
    say()


def _show_q_values(moment: Moment, q_values: np.ndarray) -> None:
    asked = {(member, phase): f"({seconds} s) " for member, (phase, seconds) in enumerate(moment.votes)}
    rows = [
        [
            f"{phase} {name}",
            *(f"{asked.get((member, phase), '')}{row[phase]:.3f}" for member, row in enumerate(q_values)),
        ]
        for phase, name in enumerate(moment.names.phases)
    ]
    say(table(["Q-value of phase", *(f"model {member + 1}" for member in range(len(q_values)))], rows))
    say("Each model's vote is marked with the seconds that it asked for.\n")


def _row_names(moment: Moment, values: np.ndarray) -> list[str]:
    lanes, phases = moment.names.arms, range(len(moment.names.phases))
    if len(values) == len(lanes) != len(phases):
        return [f"lane {lane}" for lane in lanes]
    return [f"phase {phase}" for phase in phases] if len(values) == len(phases) != len(lanes) else [""] * len(values)


def _show_features(moment: Moment) -> None:
    rows = []
    for name in moment.importance or moment.features:
        values, columns = moment.features[name].astype(float), moment.columns[name]
        row, column = np.unravel_index(np.abs(values).argmax(), values.shape)
        where = ", ".join(filter(None, [_row_names(moment, values)[row], f"column {columns[column]}"]))
        effect = f"{moment.importance[name]:+z.3f}" if moment.importance else "-"
        rows.append([name, f"{values[row, column]:.2f} ({where})" if values.any() else "all 0", effect])
    say(table(["feature", " largest value", "effect"], rows, texts=2))
    effect = load_words("en")["define.importance"] if moment.importance else "This entry cannot tell their effects."
    _paragraph(f"{effect} To see all the values of a feature, add --feature NAME.")


def _show_feature(moment: Moment, name: str) -> None:
    values, columns = moment.features[name], moment.columns[name]
    for start in range(0, len(columns), COLUMNS_ACROSS):
        part = slice(start, start + COLUMNS_ACROSS)
        rows = zip(_row_names(moment, values), values[:, part], strict=True)
        headings = [column.replace("_", "\n", 2) if len(column) > 15 else column for column in columns[part]]
        say(table([name, *headings], [[label, *(f"{value:z.2f}" for value in row)] for label, row in rows]))
        say()
