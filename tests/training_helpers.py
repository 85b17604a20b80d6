"""Training at a tiny size."""

from pathlib import Path

QUICK = ("--scenario", "short.yaml", "--set", "training.validation_games=1", "--set", "learner.batch=16")
QUICK += ("--set", "training.replay_ratio=2")


def append(path, code):
    Path(path).write_text(Path(path).read_text(encoding="utf-8") + code, encoding="utf-8")
