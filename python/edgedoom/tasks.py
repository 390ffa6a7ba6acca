"""The built-in tasks. The maps of each set are one PWAD, in its order, whose bytes are part of every state of theirs: a
new task needs a set of its own."""

import math
from functools import cache
from typing import Any

from numpy.random import Generator

from .request import FIRE, Cmd, Place, Spawn
from .reward import Reward
from .scenarios import SCENARIOS
from .task import Layout, Sector, Task, build_wad

_WAIT, _FORWARD, _FIRE = Cmd(), Cmd(forward=50), Cmd(buttons=FIRE)
_LEFT, _RIGHT = Cmd(turn=768), Cmd(turn=-768)
_STRAFE = Cmd(side=-40), Cmd(side=40)
_WALK = _FORWARD, _LEFT, _RIGHT, Cmd(forward=50, turn=768), Cmd(forward=50, turn=-768)
_GOAL = Sector(light=255, wall="GSTFONT1", floor_flat="GATE1", ceiling_flat="TLITE6_5", exit=True)


def _between(rng: Generator, least: int, most: int) -> int:
    return int(rng.integers(least, most + 1))


def _anywhere(rng: Generator, layout: Layout, letters: str, count: int, slack: int) -> list[Place]:
    """In different cells, facing any way, and up to `slack` units off their middles."""
    centres = layout.centres(letters)
    cells = rng.choice(len(centres), count, replace=False).tolist()
    shifts = rng.integers((-slack, -slack, 0), (slack + 1, slack + 1, 360), (count, 3)).tolist()
    return [
        Place(centres[cell][0] + east, centres[cell][1] + north, angle)
        for cell, (east, north, angle) in zip(cells, shifts, strict=True)
    ]


def _around(x: int, y: int, degrees: int, distance: int) -> tuple[int, int]:
    angle = math.radians(degrees)
    return x + round(distance * math.cos(angle)), y + round(distance * math.sin(angle))


_RANGE = Layout(["aa", "aa"], {"a": Sector(wall="BROWN1", floor_flat="FLAT5_4")}, cell=256)


def _target(rng: Generator) -> dict[str, Any]:
    barrel = _around(256, -256, _between(rng, 0, 359), _between(rng, 96, 192))
    return {"starts": [Place(256, -256, _between(rng, 0, 359))], "spawn": [Spawn("barrel", *barrel)]}


_ARENA = Layout(
    ["#aaa#", "aaaaa", "aaaaa", "aaaaa", "#aaa#"],
    {"a": Sector(ceiling=192, wall="STONE2", floor_flat="FLAT1", ceiling_flat="F_SKY1")},
    cell=256,
)


def _centre(rng: Generator) -> dict[str, Any]:
    first = _between(rng, 0, 359)
    bearings = [first + 45 * number + _between(rng, -10, 10) for number in range(8)]
    monsters = [
        Spawn(
            "imp" if number % 4 == 0 else "zombieman",
            *_around(640, -640, bearing, _between(rng, 380, 490)),
            bearing + 180,
        )
        for number, bearing in enumerate(bearings)
    ]
    return {"skill": 1, "starts": [Place(640, -640, _between(rng, 0, 359))], "spawn": monsters}


_CORRIDOR = Layout(
    ["###n##n##n##n##", "sccccccccccccce", "###n##n##n##n##"],
    {"s": Sector(wall="GRAY1"), "c": Sector(wall="GRAY1"), "n": Sector(wall="BRICK7", light=176), "e": _GOAL},
)


def _corridor(rng: Generator) -> dict[str, Any]:
    guards = [
        Spawn("shotgun_guy", x, y, 270 if y > -192 else 90)
        for x, y, _ in _anywhere(rng, _CORRIDOR, "n", 6, 24)
    ]
    trail = [Spawn("armor_bonus", x, y) for x, y in _CORRIDOR.centres("c")]
    start = Place(64, -192 + _between(rng, -32, 32), _between(rng, -45, 45))
    return {"starts": [start], "spawn": guards + trail}


_SWAMP = Layout(["aaaa"] * 4, {"a": Sector(wall="STONE2", floor_flat="NUKAGE1", special=7)}, cell=256)


def _health(rng: Generator) -> dict[str, Any]:
    kits = rng.integers(32, 992, (20, 2)).tolist()
    return {
        "starts": _anywhere(rng, _SWAMP, "a", 1, 96),
        "spawn": [Spawn("stimpack" if at % 2 else "medikit", x, -y) for at, (x, y) in enumerate(kits)],
    }


_HOUSE = Layout(
    [
        "aa#bb#cc",
        "aa.bb.cc",
        "#.##.##.",
        "dd#ff#gg",
        "dd.ff#gg",
        ".#####.#",
        "hh.ii#jj",
        "hh#ii#je",
    ],
    {
        letter: Sector(wall=wall)
        for letter, wall in zip(
            "abcdfghij",
            ("BRICK7", "COMPBLUE", "WOOD1", "MARBLE1", "SP_HOT1", "SILVER1", "ZIMMER1", "TEKGREN2", "STONE2"),
            strict=True,
        )
    }
    | {"e": _GOAL},
)


def _home(rng: Generator) -> dict[str, Any]:
    return {
        "starts": _anywhere(rng, _HOUSE, "abcdfghi", 1, 40),
        "spawn": [Spawn("tall_green_torch", 1000, -1000)],
    }


_YARD = Layout(
    ["aaaaaa", "a#aa#a", "aaaaaa", "aaaaaa", "a#aa#a", "aaaaaa"],
    {"a": Sector(ceiling=160, wall="BRICK7", floor_flat="FLAT1", ceiling_flat="F_SKY1")},
)


def _duel(rng: Generator) -> dict[str, Any]:
    kinds = ("shotgun", "shotgun", "chaingun", "shell_box", "bullet_box", "medikit", "medikit")
    places = _anywhere(rng, _YARD, "a", len(kinds), 40)
    return {"spawn": [Spawn(kind, *place) for kind, place in zip(kinds, places, strict=True)]}


_SMALL = {
    "target": Task(
        _RANGE, _target, Reward(hit=1, ammo=-0.1, tic=-0.002), 35 * 8, (_LEFT, _RIGHT, _FIRE), ends=("hit",)
    ),
    "centre": Task(_ARENA, _centre, Reward(kill=1, death=-1), 35 * 60, (_WAIT, _LEFT, _RIGHT, _FIRE)),
    "corridor": Task(
        _CORRIDOR, _corridor, Reward(exit=5, kill=1, pickup=0.2, death=-1), 35 * 30, (*_WALK, *_STRAFE, _FIRE)
    ),
    "health": Task(_SWAMP, _health, Reward(pickup=1, death=-1), 35 * 60, _WALK),
    "home": Task(_HOUSE, _home, Reward(exit=1, tic=-0.0001), 35 * 60, _WALK),
    "duel": Task(_YARD, _duel, Reward(frag=1, death=-1, hit=0.02), 35 * 60),
}

_SETS = _SMALL, SCENARIOS
TASKS = {name: task for tasks in _SETS for name, task in tasks.items()}


@cache
def map_of(name: str) -> tuple[str, bytes]:
    """A built-in task's map, and the PWAD that holds it."""
    tasks = next(it for it in _SETS if name in it)
    return f"MAP{list(tasks).index(name) + 1:02}", build_wad([it.layout for it in tasks.values()])
