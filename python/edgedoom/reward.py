"""What a step is worth to a player."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from .reply import Happening, Reply


class Reward(NamedTuple):
    """The price of each kind of event."""

    exit: float = 0
    death: float = 0
    kill: float = 0
    """Of a monster."""
    frag: float = 0
    """A kill of another player."""
    hit: float = 0
    """Each time that the player harms a monster, a barrel or another player."""
    secret: float = 0
    pickup: float = 0
    damage: float = 0
    """Each point taken, up to 100 a blow."""
    ammo: float = 0
    """Each round by which a kind of ammunition has fallen."""
    tic: float = 0
    east: float = 0
    """Each map unit moved east. West is paid in reverse."""


Judge = Callable[[Reply], float] | Callable[[Reply, int], float]
"""One that needs a second argument is told its index: the game's in a vector, or the player's seat."""

DEFAULT_PRICES = Reward(exit=10, kill=1, frag=1, secret=1, pickup=0.1, damage=-0.01, death=-1)


def default_reward(reply: Reply) -> float:
    """10 for the exit, 1 for a kill or a secret, 0.1 for a pickup, -0.01 a point of damage, -1 for dying."""
    return sum((getattr(DEFAULT_PRICES, name) * amount for name, amount in events(reply.happenings, 0)), 0.0)


def needs_index(judge: Judge) -> bool:
    try:
        signature = inspect.signature(judge)
    except ValueError:
        return False
    try:
        signature.bind(None)
    except TypeError:
        return True
    return False


def step_events(before: Reply, after: Reply, tics: int, seat: int) -> list[tuple[str, float]]:
    """All that befell a seat between two replies. python/native has the same, in the same order."""
    found: list[tuple[str, float]] = [("tic", tics), *events(after.happenings, seat)]
    had, has, has_died = before.players.get(seat), after.players.get(seat), ("death", 1) in found
    # What a new life takes away was not fired, and the way to its start was not walked.
    if had and has and not had.dead and (has.dead or not has_died):
        rounds = 0 if has_died else sum(max(had.ammo[it] - has.ammo[it], 0) for it in had.ammo)
        found += ("ammo", rounds), ("east", (has.x - had.x) / 65536)
    return found


def events(happenings: Iterable[Happening], seat: int) -> Iterator[tuple[str, int]]:
    """What befell a seat: a field of `Reward`, and how much of it. No happening tells of `ammo`, `tic` or `east`."""
    for it in happenings:
        kind, is_own, is_by = it["kind"], it.get("player") == seat, it.get("by") == seat
        if kind == "level_end":
            yield "exit", 1
        elif kind == "damage" and is_own:
            # Being telefragged or crushed deals thousands.
            yield "damage", min(it["amount"], 100)
        elif kind == "damage" and is_by:
            yield "hit", 1
        elif kind in ("death", "secret", "pickup") and is_own:
            yield kind, 1
        elif kind == "death" and is_by and it["thing"] != "barrel":
            yield "kill" if it.get("player") is None else "frag", 1
