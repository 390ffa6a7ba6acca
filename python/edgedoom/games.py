"""Resident games, stepped together. The three in-process environments are thin layers over this."""

import base64
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import gymnasium
import numpy as np
from numpy.typing import NDArray

from .engine import native
from .options import Options, whole
from .reply import Reply
from .request import NewGame, Observable, Screen, encode
from .server import StrPath
from .task import save

if TYPE_CHECKING:
    from ._native import Batch

DEFAULT_URL = "http://127.0.0.1:8666"
_MOST_BYTES = 4 << 30


class State(bytes):
    """A game's state, which any host with the same game data opens. Beside those bytes it carries what only an
    environment knows: its stack of frames, its recorded moves, and whether its episode had terminated.
    `bytes(state)` is the state alone."""

    frames: bytes | None = None
    view: object = None
    demo: bytes | None = None
    is_terminated = False


def link(state: bytes, url: str = DEFAULT_URL) -> str:
    """The address at which the page of `edgedoom serve`, or of a deployment at `url`, opens a state."""
    page = url.partition("#")[0]
    if "?" not in page:
        page = page.rstrip("/") + "/"
    return f"{page}#state={base64.urlsafe_b64encode(state).rstrip(b'=').decode()}"


class Results(NamedTuple):
    """Each array has an entry for each player of each game, but `ends`, which has one for each game."""

    observations: Any
    rewards: NDArray[np.float64]
    ends: NDArray[np.bool_]
    """Two rows: terminated and truncated."""
    info: NDArray[np.int64]
    """A row for each of `Games.info_names`."""


class Games:
    def __init__(self, options: Options, count: int = 1, threads: int = 1) -> None:
        self.options = options
        self.count = whole("num_envs", count, 1, native().MAX_INSTANCES)
        self._threads = min(whole("threads", threads, 1, 1024), count)
        self._rows = count * options.players
        if self._rows * options.observation_bytes() > _MOST_BYTES:
            raise ValueError(
                f"one step's observations would take {self._rows * options.observation_bytes() >> 20} MiB, "
                f"and the limit is {_MOST_BYTES >> 20}"
            )
        self.info_names: list[str] = native().INFO
        self._planes = [((self._rows, *shape), kind) for shape, kind in options.planes.values()]
        self._view = options.planes, options.screen, options.aspect, options.hud, options.players
        self._unopened = set(range(count))
        self.over: list[int] = []
        """The games whose episodes have ended."""
        self._game = options.data.load()
        options.settle_map(self._game.maps)
        self._open: Batch | None = native().Batch(self._game, options, count, self._threads)

    def __getstate__(self) -> tuple[Any, ...]:
        opened = [index for index in range(self.count) if index not in self._unopened]
        return self.options, self.count, self._threads, {index: self.clone(index) for index in opened}

    def __setstate__(self, pickled: tuple[Any, ...]) -> None:
        *arguments, states = pickled
        Games.__init__(self, *arguments)
        self.run(None, states)

    def close(self) -> None:
        self._open = None
        vars(self).pop("_game", None)

    def _batch(self, index: int | None = None) -> "Batch":
        if self._open is None:
            raise gymnasium.error.ClosedEnvironmentError("this environment is closed")
        if index is not None and whole("the environment's index", index, 0, self.count - 1) in self._unopened:
            raise gymnasium.error.ResetNeeded("call reset() or restore_state() first")
        return self._open

    def need_opened(self, but: Iterable[int] = ()) -> None:
        for index in self._unopened.difference(but):
            self._batch(index)

    def run(self, actions: NDArray[np.int64] | None, starts: Mapping[int, NewGame | bytes]) -> Results:
        """Opens the games in `starts`, and steps the others if there are `actions`, one for each player."""
        if actions is not None and self._unopened:
            self.need_opened()
        planes = [np.empty(shape, kind) for shape, kind in self._planes]
        info = np.empty((len(self.info_names), self._rows), np.int64)
        rewards, ends = np.empty(self._rows), np.empty((2, self.count), np.bool_)
        openings = {index: self._opening(start) for index, start in starts.items()}
        self.over = self._batch().run(actions, openings, planes, (info, rewards, ends))
        self._unopened.difference_update(starts)
        if actions is not None and self.options.judge:
            for row in range(self._rows):
                index, seat = divmod(row, self.options.players)
                if index not in starts:
                    rewards[row] = self.options.judge(self.reply(index, seat=seat))
        observations = dict(zip(self.options.planes, planes, strict=True)) if len(planes) > 1 else planes[0]
        return Results(observations, rewards, ends, info)

    def _opening(self, start: NewGame | bytes) -> tuple[bytes, bytes | None, bytes | None, bool]:
        if not isinstance(start, NewGame | bytes | bytearray | memoryview):
            raise TypeError(f"a state is bytes, not {type(start).__name__}")
        request = encode(start if isinstance(start, NewGame) else bytes(start), (), False, (), 0, None)
        if not isinstance(start, State):
            return request, None, None, False
        return request, start.frames if start.view == self._view else None, start.demo, start.is_terminated

    def clone(self, index: int) -> State:
        content, frames, demo, is_terminated = self._batch(index).copy(index)
        state = State(content)
        state.frames, state.view, state.demo, state.is_terminated = frames, self._view, demo, is_terminated
        return state

    def reply(
        self, index: int, observe: Iterable[Observable] = (), screen: Screen | None = None, seat: int = 0
    ) -> Reply:
        request = encode(b"?", (), screen is not None, observe, seat, None, screen)
        return Reply(self._batch(index).reply(index, request))

    def render(self, index: int, seat: int = 0) -> NDArray[np.uint8]:
        return self.reply(index, screen=Screen(), seat=seat).frame.rgb()

    def export_demo(self, index: int, path: StrPath | None) -> bytes:
        return save(self._batch(index).demo(index), path)

    def export_wad(self, path: StrPath | None) -> bytes:
        if self.options.data.built is None:
            raise ValueError("only a task has a WAD of its own")
        return save(self.options.data.built, path)


def pick(observations: Any, row: int) -> Any:
    """One player's part of `Results.observations`."""
    if isinstance(observations, dict):
        return {name: plane[row] for name, plane in observations.items()}
    return observations[row]
