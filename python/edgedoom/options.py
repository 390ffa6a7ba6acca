"""The options that the environments share, checked."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np

from .actions import (
    ACTIONS,
    BUTTONS,
    Actions,
    Button,
    Continuous,
    Listed,
    Pressed,
    checked_buttons,
    one_at_a_time,
)
from .engine import Data, paths
from .observations import Buffer, Observations
from .reply import HEIGHT, WIDTH
from .request import SEATS, Cmd, Complevel, NewGame, Screen
from .reward import DEFAULT_PRICES, Judge, Reward, needs_index
from .script import Script
from .server import StrPath
from .task import NO_LIMIT, Task, build_wad
from .tasks import TASKS, map_of

FIELDS = tuple(vars(NewGame()))


def whole(name: str, value: Any, least: int, most: int) -> int:
    if not hasattr(value, "__index__") or not least <= value <= most:
        raise ValueError(f"{name} is a whole number from {least} to {most}, not {value!r}")
    return operator.index(value)


def _pair(name: str, value: Any) -> tuple[int, int]:
    if np.shape(value) != (2,):
        raise ValueError(f"{name} is a width and a height, not {value!r}")
    return whole(f"{name}'s width", value[0], 1, 16384), whole(f"{name}'s height", value[1], 1, 16384)


def _actions(
    actions: Sequence[Cmd] | str | None, buttons: Sequence[str] | None, task: Task | None
) -> Actions:
    kind = actions if isinstance(actions, str) else None
    if kind not in (None, "buttons", "continuous"):
        raise ValueError(f"actions is a list of Cmd, 'buttons' or 'continuous', not {actions!r}")
    if kind == "buttons":
        return Pressed(checked_buttons((task.buttons if task else BUTTONS) if buttons is None else buttons))
    if buttons is not None:
        if actions is not None:
            raise ValueError("buttons goes with actions='buttons', or with no actions for one at a time")
        return Listed(one_at_a_time(checked_buttons(buttons)))
    if isinstance(actions, str):
        return Continuous()
    return Listed((task.actions if task else ACTIONS) if actions is None else actions)


def _checked_fields(fields: Mapping[str, Any]) -> Mapping[str, Any]:
    if unknown := sorted(fields.keys() - FIELDS):
        raise TypeError(f"there is no option {unknown[0]!r}; those of a new game are {', '.join(FIELDS)}")
    if not isinstance(fields.get("script"), Script | None):
        raise TypeError(f"script is an edgedoom.Script, not {fields['script']!r}")
    return fields


class Options:
    """docs/learning.md lists them. `game` has any other field of `NewGame`. python/native reads the attributes."""

    def __init__(
        self,
        map: str | None = None,
        *,
        task: str | Task | None = None,
        skill: int | None = None,
        frame_skip: int = 4,
        max_tics: int | None = None,
        actions: Sequence[Cmd] | Literal["buttons", "continuous"] | None = None,
        buttons: Sequence[Button] | None = None,
        reward: Reward | Judge | None = None,
        screen: Literal["rgb", "gray", "indexed"] = "rgb",
        size: tuple[int, int] = (WIDTH, HEIGHT),
        aspect: tuple[int, int] = (4, 3),
        hud: bool = False,
        buffers: Sequence[Buffer] = (),
        frame_stack: int = 1,
        channels: Literal["first", "last"] | None = None,
        normalize: bool = False,
        variables: Sequence[str] = (),
        url: str | None = None,
        iwad: StrPath | None = None,
        files: Sequence[StrPath] = (),
        patches: Sequence[StrPath] = (),
        gameversion: str | None = None,
        complevel: Complevel | None = None,
        render_mode: str | None = None,
        players: int = 1,
        **game: Any,
    ) -> None:
        _checked_fields(game)
        if render_mode not in (None, "rgb_array"):
            raise ValueError(f"render_mode is None or 'rgb_array', not {render_mode!r}")
        if not (reward is None or isinstance(reward, Reward) or callable(reward)):
            raise ValueError(f"reward is an edgedoom.Reward or a function of a Reply, not {reward!r}")
        if task is not None and map is not None:
            raise ValueError("a task has its own map: leave out one of the two")
        if task is not None and game.get("record"):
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
            (map, built), task = map_of(task), TASKS[task]
        named = iwad and paths(iwad)[0] or None
        is_sequel = (map or "").upper().startswith("MAP")
        level = None if complevel is None else str(complevel)
        self.data = Data(named, paths(files), paths(patches), gameversion, level, built, is_sequel)

        self.players = whole("players", players, 1, SEATS)
        self._usual = {"script": task.script} if task else {}
        self._begin = task.begin if task else None
        self._chosen = {**game, "map": map, "players": self.players}
        if skill is not None:
            self._chosen["skill"] = whole("skill", skill, 1, 5)
        if complevel is not None:
            self._chosen["complevel"] = complevel
        self.frame_skip = whole("frame_skip", frame_skip, 1, 1024)
        if max_tics is None:
            max_tics = task.max_tics if task else 35 * 60 * 5
        self.max_tics = whole("max_tics", max_tics, 1, NO_LIMIT)
        self.actions = _actions(actions, buttons, task)

        if reward is None:
            reward = task.reward if task else DEFAULT_PRICES
        self.prices = reward if isinstance(reward, Reward) else Reward()
        self.judge = None if isinstance(reward, Reward) else reward
        self.tells_index = self.judge is not None and needs_index(self.judge)
        ends = {"exit", *(["death"] if players == 1 else []), *(task.ends if task else ())}
        if not ends.issubset(Reward._fields):
            raise ValueError(f"a task's ends are among {', '.join(Reward._fields)}, not {ends}")
        self.ends = tuple(name in ends for name in Reward._fields)
        """For each field of `Reward`, whether that event ends an episode."""

        self.screen, self.render_mode = screen, render_mode
        self.view = Screen(*_pair("size", size), _pair("aspect", aspect), bool(hud))
        self.frame_stack = whole("frame_stack", frame_stack, 1, 64)
        self.observations = Observations(
            screen, self.view, buffers, self.frame_stack, channels, bool(normalize), variables
        )
        self.buffers = self.observations.buffers

    def alone(self) -> Self:
        if self.players != 1:
            raise ValueError("this environment has one player: for more, use edgedoom.multiplayer")
        return self

    def settle_map(self, maps: Sequence[str]) -> None:
        """Takes the first of the game's maps if none was chosen, and refuses one that it lacks."""
        name = (self._chosen["map"] or maps[0]).upper()
        if name not in maps:
            raise ValueError(f"this game has no map {self._chosen['map']!r}: choose from {', '.join(maps)}")
        self._chosen["map"] = name

    def new_game(self, rng: np.random.Generator, fields: Mapping[str, Any] | None) -> NewGame:
        """One episode's rules. `fields` come before the constructor's, and those before the task's."""
        drawn = {"seed": int(rng.integers(256)), **self._usual, **(self._begin(rng) if self._begin else {})}
        every = _checked_fields({**drawn, **self._chosen, **(fields or {})})
        script = every.get("script")
        if script is None:
            return NewGame(**every)
        if every.get("record"):
            raise ValueError(
                "a script cannot be recorded: a demo begins with everything where its map has it"
            )
        seed = int(rng.integers(2**32)) if script.seed is None else script.seed
        return NewGame(**{**every, "script": replace(script, seed=seed)})
