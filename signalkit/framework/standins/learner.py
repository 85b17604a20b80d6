"""The platform's learner: an agent of its own, fed from a pool of flattened samples. It alone saves models."""

import collections
import random
import re
import shutil
import tempfile
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from .log import Log
from .modules import without_tools
from .routing import Host, Method, PlatformFault
from .samples import Rows2025, Rows2026
from .slot import TASK_CONF, Slot, preload_folder

SAVES_A_MINUTE = 2
SAVES_A_TASK = 200


class Learner(Host):
    """The models that the package asks for go to `saves`. `clock` gives the task's time in seconds."""

    def __init__(
        self, slot: Slot, settings: dict[str, Any], log: Log, seed: int, saves: Path, clock: Callable[[], float]
    ) -> None:
        super().__init__(slot.edition, log)
        self._slot, self._settings, self._saves, self._clock = slot, settings, saves, clock
        with without_tools():
            slot.seed(seed)
            slot.build_agent(self, "learner")
            definition = slot.module("feature.definition")
        self.rows = Rows2025(definition) if slot.edition == 2025 else Rows2026(definition, log)
        self.pool: collections.deque[np.ndarray] = collections.deque(maxlen=settings["replay_buffer_capacity"])
        self._random = random.Random(seed)
        self._draws_owed = settings["train_batch_size"]
        self.steps = 0
        self.save_times: dict[int, float] = {}  # by checkpoint id
        self.saved: set[Path] = set()
        self._saving_for: int | None = None
        self.shared = Path(tempfile.mkdtemp(prefix="signalkit-"))  # holds the checkpoint that workflows can load
        weakref.finalize(self, shutil.rmtree, self.shared, ignore_errors=True)
        self.first_id = int(settings["preload_model_id"]) if settings["preload_model"] else 0
        with without_tools():
            self.preload(self)
        self._share()

    def preload(self, host: Host) -> None:
        if self._settings["preload_model"]:
            folder = preload_folder(self._settings, self._slot.name)
            if not any((self._slot.root / folder).glob(f"*model.ckpt-{self.first_id}*")):
                raise PlatformFault(
                    f"{TASK_CONF}: preload_model is on, but {folder}/model.ckpt-{self.first_id}.pkl is missing; "
                    "add that file, or set preload_model = false"
                )
            host.call("load_model", path=str(self._slot.root / folder), id=self.first_id)

    @property
    def checkpoint_id(self) -> int:
        return self.first_id + self.steps

    def serve(self, name: str, method: Method, *args: Any, **kwargs: Any) -> Any:
        """What `learn` calls on its own agent. The learner does not act, so `predict` and the like give None."""
        if name == "save_model":
            self._save_if_allowed()
        elif name == "load_model":
            method(*args, **kwargs)

    def receive(self, rows: list[np.ndarray]) -> None:
        """Once the pool is full enough, each new row pays for `reverb_samples_per_insert` draws from it."""
        settings = self._settings
        for row in rows:
            if self.pool and row.shape != self.pool[0].shape:
                raise PlatformFault(
                    f"one sample has {self.pool[0].size} numbers and another has {row.size}; "
                    "give each field the same size in every sample"
                )
            self.pool.append(row)
            if len(self.pool) < int(settings["replay_buffer_capacity"] * settings["preload_ratio"]):
                continue
            while self._draws_owed >= settings["train_batch_size"]:
                self._draws_owed -= settings["train_batch_size"]
                self.learn()
                self.steps += 1
                if self.checkpoint_id % settings["dump_model_freq"] == 0:
                    self._share()
            self._draws_owed += settings["reverb_samples_per_insert"]

    def learn(self, place: Callable[[Any], Any] = lambda batch: batch) -> None:
        import torch

        batch = torch.tensor(np.stack(self._random.choices(self.pool, k=self._settings["train_batch_size"])))
        with without_tools():
            self.call("learn", self.rows.restore(place(batch)))

    def _share(self) -> None:
        for old in self.shared.iterdir():
            old.unlink()
        self.save(self.shared)
        self.shared_id = self.checkpoint_id

    def ask_to_save(self, process_index: int) -> None:
        """The first workflow that asks is the only one that is heard, even if its request is dropped."""
        if self._saving_for in (None, process_index):
            self._saving_for = process_index
            self._save_if_allowed()

    def _save_if_allowed(self) -> None:
        if self.checkpoint_id == 0 or self.checkpoint_id in self.save_times:
            return
        now = self._clock()
        recent = sum(now - then < 60 for then in self.save_times.values())
        if recent >= SAVES_A_MINUTE or len(self.save_times) >= SAVES_A_TASK:
            self.log.warn_once(
                f"save_model ignored: the limits are {SAVES_A_MINUTE} a minute and {SAVES_A_TASK} a task"
            )
            return
        self.save_times[self.checkpoint_id] = now
        self.saved.update(self.save(self._saves))

    def save(self, folder: Path) -> list[Path]:
        """The platform picks up only the files that are named for the checkpoint."""
        name = f"model.ckpt-{self.checkpoint_id}"
        with tempfile.TemporaryDirectory() as scratch, without_tools():
            self.call("save_model", path=scratch, id=self.checkpoint_id)
            written = sorted(Path(scratch).iterdir())
            kept = [file for file in written if re.search(rf"{re.escape(name)}(?!\d)", file.name)]
            if not kept:
                raise PlatformFault(
                    f"save_model wrote {', '.join(file.name for file in written) or 'nothing'} in `path`, but a "
                    f'checkpoint\'s name must contain {name}; write to f"{{path}}/model.ckpt-{{id}}.pkl"',
                    self.agent.save_model,
                )
            folder.mkdir(parents=True, exist_ok=True)
            for file in kept:  # through a second name, so that a kill never leaves half a checkpoint
                Path(shutil.move(file, folder / ".partial")).replace(folder / file.name)
        return [folder / file.name for file in kept]
