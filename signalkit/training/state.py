"""How far a run has come: all that `--resume` needs besides the replay pool."""

from dataclasses import dataclass, field

from signalkit.training.curves import Point
from signalkit.training.jobs import Learned
from signalkit.training.model_file import Arrays, pack, unpack
from signalkit.training.replay import Replay
from signalkit.training.run import Run

_COUNTERS = ("games", "seconds", "best_score", "best_games", "baseline_score", "curves")


@dataclass
class State:
    members: list[Learned]
    best: Arrays  # the ensemble that is kept
    replay: Replay
    games: int = 0  # for each member
    seconds: float = 0.0
    best_score: float | None = None
    best_games: int = 0  # how many it had been trained on
    baseline_score: float | None = None
    curves: list[Point] = field(default_factory=list)

    def to_bytes(self) -> bytes:
        groups = [self.best, *(group for each in self.members for group in (each.state, each.online, each.average))]
        arrays = {f"{number}:{name}": array for number, group in enumerate(groups) for name, array in group.items()}
        sizes = {"members": len(self.members), "replay": [self.replay.width, self.replay.added]}
        return pack(arrays, {name: getattr(self, name) for name in _COUNTERS} | sizes)

    @classmethod
    def load(cls, run: Run) -> "State":
        arrays, header = unpack(run.state_file)
        groups: list[Arrays] = [{} for _ in range(1 + 3 * header["members"])]
        for key, array in arrays.items():
            number, _, name = key.partition(":")
            groups[int(number)][name] = array
        replay = Replay(run.replay_file, run.plan.recipe.training.replay, *header["replay"])
        return cls(
            members=[Learned(*each) for each in zip(groups[1::3], groups[2::3], groups[3::3], strict=True)],
            best=groups[0],
            replay=replay if replay.is_whole else Replay(replay.path, replay.capacity),
            **{name: header[name] for name in _COUNTERS},
        )
