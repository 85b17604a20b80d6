"""The arena behind the platform's `env.reset` and `env.step`, 2026 edition."""

from collections.abc import Iterable
from typing import Any

from signalkit.arena.frames import Record
from signalkit.arena.game import Action, Game
from signalkit.arena.scenario import Scenario


class Env:
    def __init__(
        self, games: Iterable[tuple[Scenario, int]], gridlock: tuple[int, int] | None = None, trips: bool = False
    ) -> None:
        """Each reset starts the next (scenario, seed). `gridlock` replaces the timeout's (standing, steps).

        With `trips`, `game.finish()` also gives the trip delay.
        """
        self._games = iter(games)
        self._gridlock = gridlock
        self._trips = trips
        self.game: Game | None = None

    def reset(self, usr_conf: dict[str, Any] | None = None) -> Record:
        self.close()
        scenario, seed = next(self._games)
        if usr_conf:
            scenario = scenario.changed({"env_conf": usr_conf.get("env_conf", usr_conf)}, "usr_conf")
        self.game = Game(scenario, seed, trips=self._trips)
        cap = scenario.demand.most_vehicles
        if self._gridlock and not (cap and cap[1] < self._gridlock[0]):  # a low cap makes a backlog without any jam
            self.game.stage.timeout = self._gridlock
        return self._env_obs(self.game)

    def step(self, action: Action) -> tuple[Record, Record]:
        if not self.game or self.game.over:
            raise RuntimeError("no game is running: call env.reset first")
        self.game.step(action)
        env_obs = self._env_obs(self.game)
        return {"frame_no": env_obs["frame_no"], "reward": env_obs["extra_info"]["score_info"]["score"]}, env_obs

    def close(self) -> None:
        if self.game:
            self.game.close()

    @staticmethod
    def _env_obs(game: Game) -> Record:
        observation, extra_info = game.observe()
        return {
            "frame_no": observation["frame_state"]["frame_no"],
            "observation": observation,
            "terminated": game.over and not game.timed_out,
            "truncated": game.timed_out,
            "extra_info": extra_info,
        }
