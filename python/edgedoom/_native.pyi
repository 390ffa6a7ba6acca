# python/native, which only the wheel has.

from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

from .server import StrPath

class Game:
    maps: list[str]
    warnings: list[str]
    def __init__(
        self,
        iwad: StrPath | None,
        files: Sequence[StrPath],
        patches: Sequence[StrPath],
        gameversion: str | None,
        complevel: str | None,
        built: bytes | None,
        own_wads: StrPath,
    ) -> None: ...
    def batch(self, options: object, count: int, threads: int) -> Batch: ...
    def demo(self, request: bytes) -> bytes: ...
    def instance(self) -> Instance: ...

class Instance:
    def call(self, method: str, path: str, body: bytes) -> tuple[int, bytes]: ...

class Batch:
    def run(
        self,
        cmds: bytes | None,
        openings: Mapping[int, tuple[bytes, bytes, bool]],
        only: set[int] | None,
        planes: Sequence[NDArray[Any]],
        numbers: NDArray[Any],
        rewards: NDArray[Any],
        ends: NDArray[Any],
    ) -> list[int]: ...
    def copy(self, index: int) -> tuple[bytes, bytes, bool]: ...
    def reply(self, index: int, request: bytes) -> bytes: ...

def build_wad(maps: Sequence[tuple[str, object, Sequence[tuple[int, int, int, int]]]]) -> bytes: ...
