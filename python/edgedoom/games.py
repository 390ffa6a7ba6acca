"""Episodes, stepped together on either engine. The single, vector and multiplayer environments are layers over this."""

import json
import os
import tempfile
import zlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from numpy.typing import NDArray

from .batch import NUMBERS
from .engine import has_native
from .hosted import HostedBatch
from .local import LocalBatch
from .luggage import Luggage, pack, unpack
from .options import Options, whole
from .reply import Reply
from .request import USE, NewGame, Observable, Screen, split
from .reward import events
from .run import DEFAULT_URL, Run, address
from .server import StrPath

Observation = NDArray[np.uint8] | dict[str, NDArray[Any]]

INFO = NUMBERS[:-1]
_MOST_GAMES = 1000
_MOST_BYTES = 4 << 30
_DEAD = NUMBERS.index("dead")


class State(bytes):
    """What a pickle of release 2026-12-30's clones holds: a state, with its luggage as attributes."""

    frames: bytes | None = None
    view: object = None
    is_terminated = False


def link(state: bytes, url: str = DEFAULT_URL) -> str:
    """The address at which the page of `edgedoom serve`, or of a deployment at `url`, opens a state."""
    return address(url, "state", split(bytes(state))[0])


class Results(NamedTuple):
    """Each array has an entry for each player of each game, but `ends`, which has one for each game."""

    observations: Any
    rewards: NDArray[np.float64]
    ends: NDArray[np.bool_]
    """Two rows: terminated and truncated."""
    info: NDArray[np.int64]
    """A row for each of `INFO`."""


class Games:
    def __init__(self, options: Options, count: int = 1, threads: int = 1) -> None:
        self.options = options
        self.count = whole("num_envs", count, 1, _MOST_GAMES)
        self._threads = min(whole("threads", threads, 1, 1024), count)
        self._rows = count * options.players
        if self._rows * options.observation_bytes() > _MOST_BYTES:
            raise ValueError(
                f"one step's observations would take {self._rows * options.observation_bytes() >> 20} MiB, "
                f"and the limit is {_MOST_BYTES >> 20}"
            )
        self._planes = [((self._rows, *shape), kind) for shape, kind in options.planes.values()]
        self._view = options.planes, options.screen, options.view.aspect, options.view.hud, options.players
        self._view_sum = zlib.crc32(
            repr((self._view[1:], options.buffers, options.planes["screen"][0])).encode()
        )
        self._runs: dict[int, Run] = {}
        self._unopened = set(range(count))
        self.over: list[int] = []
        """The games whose episodes have ended."""
        self._ended: set[int] = set()
        """Those that an event has ended, which their states need not show."""
        self._numbers = np.zeros((len(NUMBERS), self._rows), np.int64)
        self._open: LocalBatch | HostedBatch | None = None
        is_local = not options.url and has_native()
        self._open = LocalBatch(options, count, self._threads) if is_local else HostedBatch(options)

    def __getstate__(self) -> tuple[Any, ...]:
        opened = [index for index in range(self.count) if index not in self._unopened]
        return self.options, self.count, self._threads, {index: self.clone(index) for index in opened}

    def __setstate__(self, pickled: tuple[Any, ...]) -> None:
        *arguments, states = pickled
        Games.__init__(self, *arguments)
        self.run(None, states)

    def close(self) -> None:
        if isinstance(self._open, HostedBatch):
            self._open.close()
        self._open = None

    def batch(self, index: int | None = None) -> LocalBatch | HostedBatch:
        if self._open is None:
            raise gymnasium.error.ClosedEnvironmentError("this environment is closed")
        if index is not None and whole("the environment's index", index, 0, self.count - 1) in self._unopened:
            raise gymnasium.error.ResetNeeded("call reset() or restore_state() first")
        return self._open

    def need_opened(self, but: Iterable[int] = ()) -> None:
        for index in self._unopened.difference(but):
            self.batch(index)

    def run(self, actions: Iterable[int] | None, starts: Mapping[int, NewGame | bytes]) -> Results:
        """Opens the games in `starts`, and steps the others if there are `actions`, one for each player."""
        cmds = None if actions is None else self._cmds(actions)
        unpacked = {index: self._unpack(start) for index, start in starts.items()}
        openings = {index: (start, luggage.frames) for index, (start, luggage) in unpacked.items()}
        planes = [np.empty(shape, kind) for shape, kind in self._planes]
        rewards, ends = np.zeros(self._rows), np.empty((2, self.count), np.bool_)
        self.over, happened, spent = self.batch().run(cmds, openings, planes, self._numbers, ends)
        if cmds:
            self._judge(rewards, happened, spent, starts)
            for index, run in self._runs.items():
                share = len(cmds) // self.count
                run.add(cmds[index * share : (index + 1) * share], self.options.frame_skip)
        for index, (_, luggage) in unpacked.items():
            self._unopened.discard(index)
            self._ended.discard(index)
            self._runs.pop(index, None)
            if luggage.is_terminated:
                self._ended.add(index)
            if luggage.run:
                self._runs[index] = luggage.run
        if self._ended:
            ends[0, list(self._ended)] = True
            self.over = sorted(self._ended.union(self.over))
        observations = dict(zip(self.options.planes, planes, strict=True)) if len(planes) > 1 else planes[0]
        return Results(observations, rewards, ends, self._numbers[: len(INFO)].copy())

    def _cmds(self, actions: Iterable[int]) -> bytes:
        if self._unopened:
            self.need_opened()
        table = self.options.actions
        try:
            cmds = [table[action] for action in actions]
        except KeyError as error:
            raise ValueError(f"action {error} is not in Discrete({len(table)})") from None
        if self.options.players > 1:
            # With others to play on, the dead come back at once.
            for row in self._numbers[_DEAD].nonzero()[0]:
                cmds[row] = cmds[row][:-1] + bytes([USE])
        return b"".join(cmds)

    def _unpack(self, start: NewGame | bytes) -> tuple[NewGame | bytes, Luggage]:
        if isinstance(start, NewGame):
            if not start.record:
                return start, Luggage()
            # The engine's own recording rounds turns to a demo's, which must not change the play.
            game = replace(start, record=self.options.has_whole_turns)
            return game, Luggage(run=Run.of(game))
        if isinstance(start, State):
            frames = start.frames if start.view == self._view else None
            return bytes(start), Luggage(start.is_terminated, frames=frames or b"")
        if not isinstance(start, bytes | bytearray | memoryview):
            raise TypeError(f"a state is bytes, not {type(start).__name__}")
        state, luggage = unpack(bytes(start))
        return state, luggage if luggage.view == self._view_sum else luggage._replace(frames=b"")

    def _judge(
        self,
        rewards: NDArray[Any],
        happened: dict[int, str],
        spent: dict[int, int],
        opened: Collection[int],
    ) -> None:
        """Fills in a step's rewards, and notes the episodes that it ended."""
        options, seats = self.options, self.options.players
        prices, ends = options.prices, options.ends
        self._ended = set(range(self.count)) if "tic" in ends else set()
        if prices.tic:
            rewards.fill(prices.tic * options.frame_skip)
        for index, text in happened.items():
            happenings = json.loads(text)
            for row in range(index * seats, (index + 1) * seats):
                for name, amount in events(happenings, row % seats):
                    rewards[row] += getattr(prices, name) * amount
                    if name in ends and amount:
                        self._ended.add(index)
                    if name == "death":
                        # What a new life takes away was not fired.
                        spent.pop(row, None)
        if prices.ammo or "ammo" in ends:
            for row, rounds in spent.items():
                rewards[row] += prices.ammo * rounds
                if "ammo" in ends and rounds:
                    self._ended.add(row // seats)
        if options.judge:
            for row in range(self._rows):
                if row // seats not in opened:
                    rewards[row] = options.judge(self.seen(*divmod(row, seats)))
        for index in opened:
            rewards[index * seats : (index + 1) * seats] = 0

    def clone(self, index: int) -> bytes:
        state, frames = self.batch(index).copy(index)
        view = self._view_sum if frames else 0
        return pack(state, Luggage(index in self._ended, view, frames, self._runs.get(index)))

    def recorded(self, index: int) -> Run:
        self.batch(index)
        if index not in self._runs:
            raise ValueError("this episode was not recorded from its start: it needs record=True")
        return self._runs[index]

    def reply(
        self, index: int, observe: Iterable[Observable] = (), screen: Screen | None = None, seat: int = 0
    ) -> Reply:
        return self.batch(index).reply(index, tuple(observe), screen, seat)

    def seen(self, index: int, seat: int = 0) -> Reply:
        """The last step's reply, with the frame and the buffers that the player saw."""
        return self.reply(index, self.options.buffers, self.options.view, seat)

    def render(self, index: int, seat: int = 0) -> NDArray[np.uint8]:
        return self.reply(index, screen=Screen(), seat=seat).frame.rgb()


class Exports:
    """What every kind of environment can hand to other programs. `index` chooses among a vector's games."""

    _games: Games

    def export_demo(self, path: StrPath | None = None, index: int = 0) -> bytes:
        """The episode so far as a demo, also written to `path`. It needs `record=True`."""
        return _save(self._games.batch(index).demo(self._games.recorded(index).request()), path)

    def link_to_run(self, url: str = DEFAULT_URL, index: int = 0) -> str:
        """The address at which the page replays the episode so far. It needs `record=True`."""
        return self._games.recorded(index).link(self._games.clone(index), url)

    def export_wad(self, path: StrPath | None = None) -> bytes:
        """The PWAD with a task's map, which a host needs to open its states."""
        if self._games.options.data.built is None:
            raise ValueError("only a task has a WAD of its own")
        return _save(self._games.options.data.built, path)

    def link(self, url: str = DEFAULT_URL, index: int = 0) -> str:
        """The address at which the page opens this moment."""
        return link(self._games.clone(index), url)


def _save(content: bytes, path: StrPath | None) -> bytes:
    if path is not None:
        # So that a full disk leaves an older file whole.
        with tempfile.TemporaryDirectory(dir=Path(path).resolve().parent) as folder:
            (draft := Path(folder, "draft")).write_bytes(content)
            os.replace(draft, Path(path).resolve())
    return content


def pick(observations: Any, row: int) -> Any:
    """One player's part of `Results.observations`."""
    if isinstance(observations, dict):
        return {name: plane[row] for name, plane in observations.items()}
    return observations[row]
