"""The engine in this process, whose games stay in their instances between steps."""

from collections.abc import Mapping
from typing import Any

from .batch import Opening
from .options import Options
from .reply import Reply
from .request import Observable, Screen, encode, encode_opening


class LocalBatch:
    def __init__(self, options: Options, count: int, threads: int) -> None:
        self._game = options.data.load()
        options.settle_map(self._game.maps)
        self._games = self._game.batch(options, count, threads)
        self.copy, self.demo = self._games.copy, self._game.demo

    def run(self, cmds: bytes | None, openings: Mapping[int, Opening], *rest: Any) -> list[int]:
        encoded = {index: (encode_opening(it[0]), it[1], it[2]) for index, it in openings.items()}
        return self._games.run(cmds, encoded, *rest)

    def reply(self, index: int, observe: tuple[Observable, ...], screen: Screen | None, seat: int) -> Reply:
        request = encode(b"?", (), screen is not None, observe, seat, None, screen)
        return Reply(self._games.reply(index, request))
