"""What a game does beyond its map. The engine runs it, and it is part of the state (docs/api.md)."""

import json
import operator
from collections.abc import Sequence
from dataclasses import dataclass, is_dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Inventory:
    """What every player begins with. The first of the `weapons` is in hand, and the fist is always owned."""

    weapons: Sequence[str] = ("pistol",)
    keys: Sequence[str] = ()
    health: int = 100
    armor: int = 0
    bullets: int = 50
    shells: int = 0
    cells: int = 0
    rockets: int = 0


@dataclass(frozen=True)
class Spawner:
    """Adds `count` things at the tic `at`. After that it adds one for each `every` tics in which it has fewer than
    `most` that are alive or not yet picked up. `area` is the x and y of two opposite corners.

    A `turret` attacks without leaving its place. A `target` never attacks: it moves `speed` units a tic, and turns
    round where it is stopped. A `health` of 0 is the kind's own, and each thing has `health_gain` more than the last.
    """

    type: str
    area: tuple[int, int, int, int]
    angle: int = 0
    count: int = 1
    at: int = 0
    every: int = 0
    most: int = 0
    health: int = 0
    health_gain: int = 0
    conduct: Literal["free", "turret", "target"] = "free"
    speed: int = 0


@dataclass(frozen=True)
class Until:
    """The level ends as at its exit once any of these holds; 0 is never. It is `spent` when no player has a round
    left, or a missile in the air."""

    kills: int = 0
    items: int = 0
    tics: int = 0
    spent: bool = False


@dataclass(frozen=True)
class Script:
    """Any script, even an empty one, also gives each thing an `id` that lasts. `seed` chooses the spawners' places;
    without one, an environment draws it for each episode."""

    inventory: Inventory | None = None
    spawners: Sequence[Spawner] = ()
    until: Until = Until()
    seed: int | None = None


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {name: it for name, it in vars(value).items() if it is not None}
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "__index__"):
        return operator.index(value)
    raise ValueError(f"a script is made of Script, Inventory, Spawner and Until, and cannot hold {value!r}")


_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=_plain)


def encode_script(script: Script) -> bytes:
    return _ENCODER.encode(script).encode()
