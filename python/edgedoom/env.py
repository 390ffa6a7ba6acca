"""One level of a single-player game as a Gymnasium environment."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Literal, SupportsInt

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from .client import Client
from .reply import HEIGHT, WIDTH, Frame, Reply
from .request import FIRE, USE, Cmd, NewGame, Observable, Tic
from .server import StrPath, serve

Observation = NDArray[np.uint8] | dict[str, NDArray[Any]]

ACTIONS = (
    Cmd(),
    Cmd(forward=50),
    Cmd(forward=-50),
    Cmd(side=-40),
    Cmd(side=40),
    Cmd(turn=768),
    Cmd(turn=-768),
    Cmd(forward=50, turn=768),
    Cmd(forward=50, turn=-768),
    Cmd(buttons=FIRE),
    Cmd(forward=50, buttons=FIRE),
    Cmd(buttons=USE),
)

_SCREENS = {"rgb": Frame.rgb, "gray": Frame.gray, "indexed": Frame.indexed}


def default_reward(reply: Reply) -> float:
    """10 for the exit, 1 for a kill or a secret, 0.1 for a pickup, -0.01 a point of damage, -1 for dying."""
    total = 0.0
    for happening in reply.happenings:
        match happening:
            case {"kind": "level_end"}:
                total += 10
            case {"kind": "death", "player": 0}:
                total -= 1
            case {"kind": "death", "by": 0, "thing": thing} if thing != "barrel":
                total += 1
            case {"kind": "secret"}:
                total += 1
            case {"kind": "pickup"}:
                total += 0.1
            case {"kind": "damage", "player": 0}:
                # Being telefragged or crushed deals thousands.
                total -= min(happening["amount"], 100) / 100
    return total


class DoomEnv(gymnasium.Env[Observation, SupportsInt]):
    """An action is an index into `actions`, held for `frame_skip` tics. An episode terminates at the exit
    or with the player's death, and is truncated after `max_tics`.

    The observation is the screen, or with `buffers` a dict of it and them. Without `url` the environment
    starts a server of its own on the given game data. Without `map` it plays the first.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 35 / 4}  # noqa: RUF012 (Gymnasium asks for it)

    def __init__(
        self,
        map: str | None = None,
        *,
        skill: int = 3,
        nomonsters: bool = False,
        frame_skip: int = 4,
        max_tics: int = 35 * 60 * 5,
        actions: Sequence[Cmd] = ACTIONS,
        screen: Literal["rgb", "gray", "indexed"] = "rgb",
        buffers: Sequence[Literal["depth", "labels"]] = (),
        reward: Callable[[Reply], float] = default_reward,
        url: str | None = None,
        iwad: StrPath | None = None,
        files: Sequence[StrPath] = (),
        patches: Sequence[StrPath] = (),
        render_mode: str | None = None,
    ) -> None:
        if screen not in _SCREENS:
            raise ValueError(f"screen is one of {', '.join(_SCREENS)}, not {screen!r}")
        if not {"depth", "labels"}.issuperset(buffers):
            raise ValueError(f"buffers is a list of 'depth' and 'labels', not {buffers!r}")
        if render_mode not in (None, "rgb_array"):
            raise ValueError(f"render_mode is None or 'rgb_array', not {render_mode!r}")
        if frame_skip < 1:
            raise ValueError(f"frame_skip is 1 or more, not {frame_skip}")
        if url and (iwad or files or patches):
            raise ValueError("the host at `url` has its own game data: leave out iwad, files and patches")

        self.render_mode = render_mode
        self.metadata = {**self.metadata, "render_fps": 35 / frame_skip}
        self.action_space = spaces.Discrete(len(actions))
        picture = spaces.Box(0, 255, (HEIGHT, WIDTH, 3) if screen == "rgb" else (HEIGHT, WIDTH), np.uint8)
        planes: dict[str, Any] = {name: spaces.Box(0, 65535, (HEIGHT, WIDTH), np.uint16) for name in buffers}
        space: spaces.Space[Any] = spaces.Dict({"screen": picture, **planes}) if buffers else picture
        self.observation_space = space

        self._tics = [[Tic([cmd], frame_skip)] for cmd in actions]
        self._screen = _SCREENS[screen]
        self._buffers: tuple[Observable, ...] = tuple(buffers)
        self._reward = reward
        self._max_tics = max_tics
        self._reply: Reply | None = None
        self._url, self._data = url, (iwad, files, patches)
        self._connect()
        self._game = NewGame(map or self._client.info()["maps"][0], skill, nomonsters=nomonsters)

    def _connect(self) -> None:
        self._server = None if self._url else serve(*self._data)
        self._client = Client(self._server.url if self._server else str(self._url))

    def __getstate__(self) -> dict[str, Any]:
        """A copy has a server of its own, so that closing one leaves the other running."""
        return {name: value for name, value in vars(self).items() if name not in ("_server", "_client")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._connect()

    @property
    def reply(self) -> Reply:
        """All that the function said about the present moment."""
        if self._reply is None:
            raise gymnasium.error.ResetNeeded("call reset() or restore_state() first")
        return self._reply

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """`seed` leads to one of DOOM's 256 random indexes. `options` may set any field of `NewGame`."""
        super().reset(seed=seed)
        game = replace(replace(self._game, seed=int(self.np_random.integers(256))), **(options or {}))
        if game.record and game.seed:
            warnings.warn(
                "this run cannot be exported, as a demo always starts from random index 0: "
                'use options={"record": True, "seed": 0}',
                stacklevel=2,
            )
        return self._run(game, ())

    def step(self, action: SupportsInt) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not 0 <= int(action) < len(self._tics):
            raise ValueError(f"action {action} is not in {self.action_space}")
        observation, info = self._run(self.reply.state, self._tics[int(action)])
        reply = self.reply
        # A death is looked for among the happenings too, as `use` starts the level again within a step.
        terminated = (
            reply.phase != "level"
            or reply.players[0].dead
            or any(
                h["kind"] == "level_end" or h["kind"] == "death" and h["player"] == 0
                for h in reply.happenings
            )
        )
        return observation, self._reward(reply), terminated, reply.level.time >= self._max_tics, info

    def clone_state(self) -> bytes:
        """The whole episode as it stands, time limit included. Any environment on the same game data can
        restore it, in any process."""
        return self.reply.state

    def restore_state(self, state: bytes) -> tuple[Observation, dict[str, Any]]:
        """Goes back to a cloned state, and returns what `reset` would."""
        return self._run(state, ())

    def render(self) -> Any:
        return self.reply.frame.rgb() if self.render_mode else None

    def close(self) -> None:
        self._client.close()
        if self._server:
            self._server.close()

    def _run(self, start: NewGame | bytes, tics: Sequence[Tic]) -> tuple[Observation, dict[str, Any]]:
        reply = self._reply = self._client.step(start, tics, observe=self._buffers)
        screen = self._screen(reply.frame)
        planes: dict[str, Any] = {name: getattr(reply, name) for name in self._buffers}
        info = {"tic": reply.tic, **(reply.players[0]._asdict() if 0 in reply.players else {})}
        return {"screen": screen, **planes} if planes else screen, info
