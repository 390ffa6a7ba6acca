"""The options that the environments share, checked."""

import math
import operator
import struct
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from gymnasium import spaces

from .engine import Data, paths
from .reply import HEIGHT, WIDTH, Reply
from .request import CMD, SEATS, Cmd, Complevel, Mode, NewGame, Observable, Screen
from .reward import DEFAULT_PRICES, Reward
from .server import StrPath
from .task import ACTIONS, Task, build_wad
from .tasks import TASKS

_BUFFERS: tuple[Observable, ...] = ("depth", "labels")


def whole(name: str, value: Any, least: int, most: int) -> int:
    if not hasattr(value, "__index__") or not least <= value <= most:
        raise ValueError(f"{name} is a whole number from {least} to {most}, not {value!r}")
    return operator.index(value)


def _pair(name: str, value: Any) -> tuple[int, int]:
    if np.shape(value) != (2,):
        raise ValueError(f"{name} is a width and a height, not {value!r}")
    return whole(f"{name}'s width", value[0], 1, 16384), whole(f"{name}'s height", value[1], 1, 16384)


def _packed(action: Any) -> bytes:
    try:
        return CMD.pack(*action)
    except (struct.error, TypeError) as error:
        raise ValueError(f"actions has {action!r}, which is not a tic command ({error})") from None


class Options:
    """docs/learning.md lists them. python/native reads the attributes."""

    def __init__(
        self,
        map: str | None = None,
        *,
        task: str | Task | None = None,
        skill: int | None = None,
        nomonsters: bool = False,
        record: bool = False,
        frame_skip: int = 4,
        max_tics: int | None = None,
        actions: Sequence[Cmd] | None = None,
        reward: Reward | Callable[[Reply], float] | None = None,
        screen: Literal["rgb", "gray", "indexed"] = "rgb",
        size: tuple[int, int] = (WIDTH, HEIGHT),
        aspect: tuple[int, int] = (4, 3),
        hud: bool = False,
        buffers: Sequence[Literal["depth", "labels"]] = (),
        frame_stack: int = 1,
        url: str | None = None,
        iwad: StrPath | None = None,
        files: Sequence[StrPath] = (),
        patches: Sequence[StrPath] = (),
        gameversion: str | None = None,
        complevel: Complevel | None = None,
        render_mode: str | None = None,
        players: int = 1,
        mode: Mode = "coop",
    ) -> None:
        if screen not in ("rgb", "gray", "indexed"):
            raise ValueError(f"screen is one of rgb, gray, indexed, not {screen!r}")
        if not set(_BUFFERS).issuperset(buffers):
            raise ValueError(f"buffers is a list of 'depth' and 'labels', not {buffers!r}")
        if render_mode not in (None, "rgb_array"):
            raise ValueError(f"render_mode is None or 'rgb_array', not {render_mode!r}")
        if not (reward is None or isinstance(reward, Reward) or callable(reward)):
            raise ValueError(f"reward is an edgedoom.Reward or a function of a Reply, not {reward!r}")
        if task is not None and map is not None:
            raise ValueError("a task has its own map: leave out one of the two")
        if task is not None and record:
            raise ValueError("a task cannot be recorded: a demo begins with everything where its map has it")
        if url and (iwad or files or patches or gameversion or task):
            raise ValueError(
                "the host at `url` has its own game data: leave out iwad, files, patches, gameversion and task"
            )

        self.url, built = url, None
        if isinstance(task, Task):
            map, built = "MAP01", build_wad([task.layout])
        elif task is not None:
            if task not in TASKS:
                raise ValueError(f"task is an edgedoom.Task or one of {', '.join(TASKS)}, not {task!r}")
            map, built = (
                f"MAP{list(TASKS).index(task) + 1:02}",
                build_wad([it.layout for it in TASKS.values()]),
            )
            task = TASKS[task]
        named = iwad and paths(iwad)[0] or None
        is_sequel = (map or "").upper().startswith("MAP")
        level = None if complevel is None else str(complevel)
        self.data = Data(named, paths(files), paths(patches), gameversion, level, built, is_sequel)

        self.players = whole("players", players, 1, SEATS)
        self._game = NewGame(
            map, players=self.players, mode=mode, nomonsters=nomonsters, record=record, complevel=complevel
        )
        self._skill = {} if skill is None else {"skill": whole("skill", skill, 1, 5)}
        self._begin = task.begin if task else None
        self.frame_skip = whole("frame_skip", frame_skip, 1, 1024)
        if max_tics is None:
            max_tics = task.max_tics if task else 35 * 60 * 5
        self.max_tics = whole("max_tics", max_tics, 1, 2**32 - 1)
        if actions is None:
            actions = task.actions if task else ACTIONS
        self.actions = dict(enumerate(_packed(it) for it in actions))
        if not self.actions:
            raise ValueError("actions is empty")
        self.has_whole_turns = all(Cmd(*CMD.unpack(it)).turn % 256 == 0 for it in self.actions.values())

        if reward is None:
            reward = task.reward if task else DEFAULT_PRICES
        self.prices = reward if isinstance(reward, Reward) else Reward()
        self.judge = None if isinstance(reward, Reward) else reward
        self.ends = {"exit", *(["death"] if players == 1 else []), *(task.ends if task else ())}
        if not self.ends.issubset(Reward._fields):
            raise ValueError(f"a task's ends are among {', '.join(Reward._fields)}, not {self.ends}")
        self.death_ends = "death" in self.ends

        self.screen, self.render_mode = screen, render_mode
        self.view = Screen(*_pair("size", size), _pair("aspect", aspect), bool(hud))
        self.buffers = tuple(name for name in _BUFFERS if name in buffers)
        self.frame_stack = whole("frame_stack", frame_stack, 1, 64)
        shape = (*([self.frame_stack] if self.frame_stack > 1 else []), self.view.height, self.view.width)
        self.planes: dict[str, tuple[tuple[int, ...], type[np.unsignedinteger[Any]]]] = {
            "screen": ((*shape, 3) if screen == "rgb" else shape, np.uint8),
            **dict.fromkeys(self.buffers, (shape, np.uint16)),
        }

    def alone(self) -> Self:
        if self.players != 1:
            raise ValueError("this environment has one player: for more, use edgedoom.multiplayer")
        return self

    def observation_bytes(self) -> int:
        return sum(math.prod(shape) * np.dtype(kind).itemsize for shape, kind in self.planes.values())

    def observation_space(self) -> spaces.Space[Any]:
        boxes: dict[str, Any] = {
            name: spaces.Box(0, np.iinfo(kind).max, shape, kind)
            for name, (shape, kind) in self.planes.items()
        }
        space: spaces.Space[Any] = spaces.Dict(boxes) if self.buffers else boxes["screen"]
        return space

    def settle_map(self, maps: Sequence[str]) -> None:
        """Takes the first of the game's maps if none was chosen, and refuses one that it lacks."""
        name = (self._game.map or maps[0]).upper()
        if name not in maps:
            raise ValueError(f"this game has no map {self._game.map!r}: choose from {', '.join(maps)}")
        self._game = replace(self._game, map=name)

    def new_game(self, rng: np.random.Generator, fields: Mapping[str, Any] | None) -> NewGame:
        """One episode's rules."""
        drawn = {"seed": int(rng.integers(256)), **(self._begin(rng) if self._begin else {}), **self._skill}
        return replace(self._game, **{**drawn, **(fields or {})})
