"""A vector's observations, kept so that restoring one game need not copy those of all the others."""

import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .observations import parts, put

# A caller's variable still holds the last result during the next call, so two take turns.
_MOST_COPIES = 2


@dataclass(eq=False)
class _Copy:
    observations: Any
    stale: set[int] = field(default_factory=set)
    loans: list[weakref.ref[Any]] = field(default_factory=list)

    def is_lent(self) -> bool:
        return any(loan() is not None for loan in self.loans)

    def lend(self) -> Any:
        # NumPy's views refer to the array that is over a buffer, so each of these lasts while any part of it does.
        lent = [np.asarray(memoryview(part).toreadonly()) for part in parts(self.observations)]  # type: ignore[arg-type, unused-ignore]
        self.loans = [weakref.ref(it) for it in lent]
        return (
            dict(zip(self.observations, lent, strict=True))
            if isinstance(self.observations, dict)
            else lent[0]
        )


class Mirror:
    """It lends its arrays read-only, and writes to them again only once nothing refers to any part of them."""

    def __init__(self) -> None:
        self._copies: list[_Copy] = []

    def __reduce__(self) -> tuple[type["Mirror"], tuple[()]]:
        return Mirror, ()

    def forget(self) -> None:
        """For when any game may change."""
        self._copies.clear()

    def after(self, index: int, change: Callable[[list[int] | None], Any]) -> Any:
        """All the observations after a change to one game. `change` makes it, and gives those of the games that it is
        asked for, or of all."""
        for copy in self._copies:
            copy.stale.add(index)
        free = next((copy for copy in self._copies if not copy.is_lent()), None)
        if free is None:
            free = _Copy(change(None))
        else:
            stale = sorted(free.stale)
            put(free.observations, stale, change(stale))
            free.stale.clear()
            self._copies.remove(free)
        self._copies = [free, *self._copies][:_MOST_COPIES]
        return free.lend()
