"""What an engine does for an environment: it plays a batch of games and draws them. It knows no reward."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from numpy.typing import NDArray

from .reply import Reply
from .request import NewGame, Observable, Screen

NUMBERS = (
    "tic", "x", "y", "z", "angle", "health", "armor", "kills", "items", "secrets", "frags", "weapon", "keys",
    "bullets", "shells", "cells", "rockets", "dead",
)  # fmt: skip
"""What an engine says of each player. python/native has the same order."""

Opening = tuple[NewGame | bytes, bytes | None, bytes | None]
"""A start, and a clone's stacks of frames and demo."""

Report = tuple[list[int], dict[int, str], dict[int, int]]
"""The games that `ends` marks. By game, a step's happenings as JSON. By player, the rounds by which the ammunition
of one who was alive has fallen. Most steps have none of these, and so cost little time in Python."""


class Batch(Protocol):
    def run(
        self,
        cmds: bytes | None,
        openings: Mapping[int, Opening],
        planes: Sequence[NDArray[Any]],
        numbers: NDArray[Any],
        ends: NDArray[Any],
        /,
    ) -> Report:
        """Opens these games, and steps the others if there are `cmds`, packed, one for each player. Then fills
        the arrays for all games. `ends` has two rows: whether the game stands outside a level or at a death that
        ends it, and whether its time is up."""

    def copy(self, index: int) -> tuple[bytes, bytes | None, bytes | None]:
        """The state, the stacks if they hold more than the state would draw, and the demo if there is one."""

    def reply(self, index: int, observe: tuple[Observable, ...], screen: Screen | None, seat: int) -> Reply:
        """The reply that the last step would have had, if it had asked for these."""

    def demo(self, index: int) -> bytes: ...

    def close(self) -> None: ...
