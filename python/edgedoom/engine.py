"""The engine in this process, which only the wheel has."""

import importlib.util
import json
import os
import warnings
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from .client import Client, StepError
from .request import Complevel
from .server import StrPath

if TYPE_CHECKING:
    from ._native import Game

# Environments on the same data share its memory, for as long as any of them lives.
_GAMES: "weakref.WeakValueDictionary[object, Game]" = weakref.WeakValueDictionary()


def has_native() -> bool:
    return importlib.util.find_spec("edgedoom._native") is not None


def native() -> Any:
    if not has_native():
        raise ImportError(
            "this copy of edgedoom can only call a host. For tasks and the engine in this process, run "
            "`make wheel` and then `pip install --force-reinstall target/wheels/*.whl`"
        )
    return importlib.import_module("edgedoom._native")


def paths(given: StrPath | Sequence[StrPath]) -> tuple[str, ...]:
    """Those that exist are made absolute, so that a copy finds them from another folder."""
    names = [given] if isinstance(given, str | os.PathLike) else given
    return tuple(os.path.abspath(name) if os.path.exists(name) else os.fspath(name) for name in names)


class Data(NamedTuple):
    """Game data. `built` is a PWAD of tasks' maps. Without `iwad` it is the wheel's own Freedoom: Phase 2 if
    `is_sequel` or the files ask for it."""

    iwad: str | None
    files: tuple[str, ...]
    patches: tuple[str, ...]
    gameversion: str | None
    complevel: str | None = None
    built: bytes | None = None
    is_sequel: bool = False

    def load(self) -> "Game":
        named = filter(None, (self.iwad, *self.files, *self.patches))
        key = self, *(os.stat(name).st_mtime_ns for name in named if os.path.exists(name))
        game = _GAMES.get(key)
        if game is None:
            wads = Path(__file__).with_name("wads")
            iwad = self.iwad or (wads / "freedoom2.wad" if self.is_sequel else None)
            game = _GAMES[key] = native().Game(iwad, *self[1:-1], wads)
            for warning in game.warnings:
                warnings.warn(warning, stacklevel=2)
        return game


class Engine(Client):
    """A `Client` with no host: the function runs in this process. It takes the game data of `serve`. Use one
    for each thread; they run at the same time."""

    def __init__(
        self,
        iwad: StrPath | None = None,
        files: Sequence[StrPath] = (),
        patches: Sequence[StrPath] = (),
        gameversion: str | None = None,
        complevel: Complevel | None = None,
    ) -> None:
        named, level = iwad and paths(iwad)[0] or None, None if complevel is None else str(complevel)
        self._game = Data(named, paths(files), paths(patches), gameversion, level).load()
        self._instance = self._game.instance()

    def close(self) -> None:
        """There is no connection. The engine's memory goes with this object."""

    def _call(self, method: str, path: str, body: bytes | None) -> bytes:
        status, content = self._instance.call(method, path, body or b"")
        if status != 200:
            raise StepError(status, json.loads(content)["detail"])
        return content
