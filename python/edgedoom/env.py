"""One level for one player, as a Gymnasium environment."""

from collections.abc import Iterable
from typing import Any, Literal

import gymnasium

from .games import INFO, Exports, Games, Observation, Results
from .observations import pick
from .options import Options
from .reply import Reply
from .request import Observable, Screen


class DoomEnv(Exports, gymnasium.Env[Observation, Any]):
    """It takes `info` and the arguments of `edgedoom.options.Options`, which docs/learning.md explains."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 35 / 4}  # noqa: RUF012 (Gymnasium asks for it)

    def __init__(
        self, map: str | None = None, *, info: Literal["numbers", "player"] = "numbers", **options: Any
    ) -> None:
        if info not in ("numbers", "player"):
            raise ValueError(f"info is 'numbers' or 'player', not {info!r}")
        self._info = info
        checked = Options(map, **options).alone()
        self._games = Games(checked)
        self.render_mode = checked.render_mode
        self.metadata = {**self.metadata, "render_fps": 35 / checked.frame_skip}
        self.action_space = checked.actions.space()
        self.observation_space = checked.observations.space()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """`options` may set any field of `NewGame` for this episode."""
        super().reset(seed=seed)
        return self._seen(self._games.run(None, {0: self._games.options.new_game(self.np_random, options)}))

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """`action` is one of the action space, or any `Cmd`."""
        results = self._games.run([self._games.options.actions.pack(action)], {})
        (observation, info), ends = self._seen(results), results.ends
        return observation, results.rewards.item(), ends.item(0), ends.item(1), info

    def clone_state(self) -> bytes:
        """The episode as it stands, with its time limit and its stack of frames."""
        return self._games.clone(0)

    def restore_state(self, state: bytes) -> tuple[Observation, dict[str, Any]]:
        """Goes on from a clone, or from any state of the same game data. Returns what `reset` would."""
        return self._seen(self._games.run(None, {0: state}))

    def describe(self, observe: Iterable[Observable] = (), screen: Screen | None = None) -> Reply:
        """The last step's reply, with these observations, and with a frame if there is a `screen`."""
        return self._games.reply(0, observe, screen)

    @property
    def reply(self) -> Reply:
        """The last step's reply, with the frame and the buffers that the player saw."""
        return self._games.seen(0)

    def render(self) -> Any:
        return self._games.render(0) if self.render_mode else None

    def close(self) -> None:
        self._games.close()

    def _seen(self, results: Results) -> tuple[Observation, dict[str, Any]]:
        if self._info == "numbers":
            info = dict(zip(INFO, self._games.numbers.ravel().tolist(), strict=False))
        else:
            reply = self.describe()
            info = {"tic": reply.tic, **(reply.players[0]._asdict() if 0 in reply.players else {})}
        return pick(results.observations, 0), info
