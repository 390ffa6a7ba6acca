"""Episodes, stepped together on either engine. The single, vector and multiplayer environments are layers over this."""

import os
import tempfile
import zlib
from collections.abc import Iterable, Mapping, Sequence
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
from .request import CMD, USE, Cmd, NewGame, Observable, Screen, split
from .run import DEFAULT_URL, Run, address
from .server import StrPath

Observation = NDArray[np.uint8] | dict[str, NDArray[Any]]

_MOST_GAMES = 1000
_MOST_BYTES = 4 << 30
_DEAD = NUMBERS.index("dead")
INFO = NUMBERS[:_DEAD]


class State(bytes):
    """What a pickle of release 2026-12-30's clones holds: a state, with its luggage as attributes."""

    frames: bytes | None = None
    view: object = None
    is_terminated = False


def link(state: bytes, url: str = DEFAULT_URL) -> str:
    """The address at which the page of `edgedoom serve`, or of a deployment at `url`, opens a state."""
    return address(url, "state", split(bytes(state))[0])


class Results(NamedTuple):
    """Each array has an entry for each player of each game that was asked for, but `ends` one for each such game."""

    observations: Any
    rewards: NDArray[np.float64]
    ends: NDArray[np.bool_]
    """Two rows: terminated and truncated."""


class Games:
    def __init__(self, options: Options, count: int = 1, threads: int = 1) -> None:
        self.options = options
        self.count = whole("num_envs", count, 1, _MOST_GAMES)
        self._threads = min(whole("threads", threads, 1, 1024), count)
        self._rows = count * options.players
        if (size := self._rows * options.observations.bytes()) > _MOST_BYTES:
            raise ValueError(
                f"one step's observations would take {size >> 20} MiB, and the limit is {_MOST_BYTES >> 20}"
            )
        planes = options.observations.planes
        self._planes = list(planes.values())
        self._view = planes, options.screen, options.view.aspect, options.view.hud, options.players
        self._view_sum = zlib.crc32(repr((self._view[1:], options.buffers, planes["screen"][0])).encode())
        self._runs: dict[int, Run] = {}
        self._unopened = set(range(count))
        self.over: list[int] = []
        """The games whose episodes have ended."""
        self.numbers = np.zeros((len(NUMBERS), self._rows), np.int64)
        """A row for each of `NUMBERS`, which begin with `INFO`. Each run writes over it."""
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

    def run(
        self,
        cmds: list[bytes] | None,
        starts: Mapping[int, NewGame | bytes],
        only: Sequence[int] | None = None,
    ) -> Results:
        """Opens the games in `starts`, and steps the others if there are `cmds`, one for each player. Without `cmds`,
        `only` may name the games whose results are wanted, in rising order, with those of `starts` among them."""
        seats, joined = self.options.players, None if cmds is None else self._joined(cmds, starts)
        luggage, openings = {}, {}
        for index, given in starts.items():
            start, own = self._unpack(given)
            luggage[index], openings[index] = own, (start, own.frames, own.is_terminated)
        count, chosen = (self.count, None) if only is None else (len(only), set(only))
        planes = [np.empty((count * seats, *shape), kind) for shape, kind in self._planes]
        rewards, ends, numbers = np.empty(count * seats), np.empty((2, count), np.bool_), self.numbers
        over = self.batch().run(joined, openings, chosen, planes, numbers, rewards, ends)
        self.over = over if chosen is None else sorted({*over, *(it for it in self.over if it not in chosen)})
        if cmds:
            if self.options.judge:
                self._judge(rewards, starts)
            for index, run in self._runs.items():
                run.add(b"".join(cmds[index * seats : (index + 1) * seats]), self.options.frame_skip)
        for index, own in luggage.items():
            self._unopened.discard(index)
            self._runs.pop(index, None)
            if own.run:
                self._runs[index] = own.run
        if only is not None:
            numbers = numbers[:, [index * seats + seat for index in only for seat in range(seats)]]
        return Results(self.options.observations.of(planes, numbers), rewards, ends)

    def _joined(self, cmds: list[bytes], opened: Mapping[int, object]) -> bytes:
        if self._unopened:
            self.need_opened()
        seats = self.options.players
        if seats > 1:
            # With others to play on, the dead come back at once.
            for row in self.numbers[_DEAD].nonzero()[0]:
                cmds[row] = cmds[row][:-1] + bytes([USE])
        if self._runs and self.options.actions.has_whole_turns:
            for row, cmd in enumerate(cmds):
                turn = Cmd(*CMD.unpack(cmd)).turn
                if turn % 256 and row // seats in self._runs and row // seats not in opened:
                    raise ValueError(
                        f"this episode is recorded for a demo, whose turns are multiples of 256, unlike {turn}. "
                        "With actions='continuous' it holds any"
                    )
        return b"".join(cmds)

    def _unpack(self, start: NewGame | bytes) -> tuple[NewGame | bytes, Luggage]:
        if isinstance(start, NewGame):
            if not start.record:
                return start, Luggage()
            # The engine's own recording rounds turns to a demo's, which must not change the play.
            game = replace(start, record=self.options.actions.has_whole_turns)
            return game, Luggage(run=Run.of(game))
        if isinstance(start, State):
            frames = start.frames if start.view == self._view else None
            return bytes(start), Luggage(start.is_terminated, frames=frames or b"")
        if not isinstance(start, bytes | bytearray | memoryview):
            raise TypeError(f"a state is bytes, not {type(start).__name__}")
        state, luggage = unpack(bytes(start))
        return state, luggage if luggage.view == self._view_sum else luggage._replace(frames=b"")

    def _judge(self, rewards: NDArray[Any], opened: Mapping[int, object]) -> None:
        """Asks the user's function for the rewards of the games that have stepped."""
        judge: Any = self.options.judge
        for row in range(self._rows):
            index, seat = divmod(row, self.options.players)
            if index not in opened:
                reply = self.seen(index, seat)
                rewards[row] = judge(reply, row) if self.options.tells_index else judge(reply)

    def clone(self, index: int) -> bytes:
        state, frames, is_ended = self.batch(index).copy(index)
        view = self._view_sum if frames else 0
        return pack(state, Luggage(is_ended, view, frames, self._runs.get(index)))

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
