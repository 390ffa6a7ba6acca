"""What a task is made of: a map, a way to fill it for each episode, and a reward."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .actions import ACTIONS, BUTTONS, Button
from .engine import native
from .request import SEATS, Cmd
from .reward import Reward
from .script import Script

_ROCK = "#"
_MOST_CELLS = 48
_MOST_UNITS = 4096
_DEATHMATCH_START = 11

NO_LIMIT = 2**32 - 1
"""As `max_tics`, it is nearly four years."""


@dataclass(frozen=True)
class Sector:
    """The cells of one letter. A `special` is DOOM's number, such as 5 for a floor that burns. Walking into an
    `exit` ends the level."""

    floor: int = 0
    ceiling: int = 128
    light: int = 208
    wall: str = "STARTAN3"
    floor_flat: str = "FLOOR4_8"
    ceiling_flat: str = "CEIL3_5"
    special: int = 0
    exit: bool = False


@dataclass(frozen=True)
class Layout:
    """A map of square cells, each `cell` units wide. `#` is solid, and any other letter is a sector. The first
    row is the northernmost, and the north-west corner is at 0, 0."""

    rows: Sequence[str]
    sectors: Mapping[str, Sector] = field(default_factory=dict)
    cell: int = 128

    def __post_init__(self) -> None:
        if isinstance(self.rows, str) or not self.centres():
            raise ValueError("a layout's rows are a list of strings, with at least one cell that is not '#'")
        extent = max(len(self.rows), *map(len, self.rows))
        if self.cell < 64 or extent > _MOST_CELLS or extent * self.cell > _MOST_UNITS:
            raise ValueError(
                f"this layout is {extent} cells of {self.cell} units across; a cell has at least 64, and the "
                f"limits are {_MOST_CELLS} cells and {_MOST_UNITS} units"
            )
        for letter, sector in self.sectors.items():
            if len(letter) != 1 or not self.centres(letter):
                raise ValueError(f"sectors has {letter!r}, which is no open cell of the rows")
            if any(len(name.encode()) > 8 for name in (sector.wall, sector.floor_flat, sector.ceiling_flat)):
                raise ValueError(f"sector {letter!r}: a texture's name has at most 8 letters")

    def centres(self, letters: str | None = None) -> list[tuple[int, int]]:
        """The middle of each cell of these letters, or of every open one, in map units."""
        return [
            (column * self.cell + self.cell // 2, -row * self.cell - self.cell // 2)
            for row, line in enumerate(self.rows)
            for column, letter in enumerate(line)
            if letter != _ROCK and (letters is None or letter in letters)
        ]

    def _starts(self) -> list[tuple[int, int, int, int]]:
        """Each player's, and up to eight for a deathmatch, spread over the cells that are no exit."""
        exits = {letter for letter, sector in self.sectors.items() if sector.exit}
        centres = self.centres("".join(set("".join(self.rows)) - exits)) or self.centres()
        cells = [(x // self.cell, -y // self.cell) for x, y in centres]
        spread = [cells[at * (len(cells) - 1) // 7] for at in range(8)]
        players = [(seat + 1, *spread[2 * seat], 0) for seat in range(SEATS)]
        return players + [(_DEATHMATCH_START, *cell, 0) for cell in spread]


@dataclass(frozen=True)
class Task:
    """`begin` takes the environment's random generator, and gives the fields of an episode's `NewGame`, such as
    `starts` and `spawn`. The exit and a lone player's death end an episode, and so do the events in `ends`
    and the `script`'s `until`. `buttons` are those of `actions="buttons"`."""

    layout: Layout
    begin: Callable[[np.random.Generator], Mapping[str, Any]]
    reward: Reward
    max_tics: int = 35 * 60
    actions: Sequence[Cmd] = ACTIONS
    ends: Sequence[str] = ()
    buttons: Sequence[Button] = BUTTONS
    script: Script | None = None


def build_wad(layouts: Sequence[Layout]) -> bytes:
    """A PWAD for Freedoom Phase 2, from MAP01 on."""
    return bytes(native().build_wad([(f"MAP{at:02}", it, it._starts()) for at, it in enumerate(layouts, 1)]))
