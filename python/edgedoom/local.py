"""A `Batch` in this process, whose games stay in their instances between steps."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from .batch import Opening, Report
from .engine import native
from .options import Options
from .reply import Reply
from .request import Observable, Screen, encode

if TYPE_CHECKING:
    from . import _native


class LocalBatch:
    def __init__(self, options: Options, count: int, threads: int) -> None:
        self._game = options.data.load()
        options.settle_map(self._game.maps)
        self._games: _native.Batch = native().Batch(self._game, options, count, threads)

    def run(self, cmds: bytes | None, openings: Mapping[int, Opening], *arrays: Any) -> Report:
        encoded = {
            index: (encode(start, (), False, (), 0, None), frames, demo)
            for index, (start, frames, demo) in openings.items()
        }
        return self._games.run(cmds, encoded, *arrays)

    def copy(self, index: int) -> tuple[bytes, bytes | None, bytes | None]:
        return self._games.copy(index)

    def reply(self, index: int, observe: tuple[Observable, ...], screen: Screen | None, seat: int) -> Reply:
        request = encode(b"?", (), screen is not None, observe, seat, None, screen)
        return Reply(self._games.reply(index, request))

    def demo(self, index: int) -> bytes:
        return self._games.demo(index)

    def close(self) -> None:
        """The games' memory goes with this object."""
