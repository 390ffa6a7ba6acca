"""Our own versions of ViZDoom's eight standard scenarios. They have its buttons, rewards, skills and time limits, and
maps and monsters of their own, so scores are not comparable.

Their maps are one PWAD, in this order, and its bytes are part of every state of theirs."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from numpy.random import Generator

from .actions import Button, one_at_a_time
from .request import Place
from .reward import Reward
from .script import Inventory, Script, Spawner, Until
from .task import NO_LIMIT, Layout, Sector, Task

Begin = Callable[[Generator], Mapping[str, Any]]

_WEST = 180
_TURN: tuple[Button, ...] = "turn_left", "turn_right"
_STRAFE: tuple[Button, ...] = "strafe_left", "strafe_right"
_GRAY = Sector(light=224, wall="GRAY1", floor_flat="FLAT19", ceiling_flat="FLAT19")
# In gray, a demon is as bright as a gray wall.
_DARK = Sector(ceiling=160, light=255, wall="COMPSPAN", floor_flat="CEIL5_1", ceiling_flat="CEIL5_1")


def _scenario(
    layout: Layout,
    begin: Begin,
    script: Script,
    buttons: Sequence[Button],
    reward: Reward,
    max_tics: int,
    ends: Sequence[str] = (),
) -> Task:
    return Task(layout, begin, reward, max_tics, one_at_a_time(buttons), ends, buttons, script)


class _Start:
    """A `begin` that takes one of these places. Unlike a closure, it can be pickled."""

    def __init__(self, skill: int, *places: tuple[int, int], faces_any_way: bool = False) -> None:
        self._skill, self._places, self._angles = skill, places, 360 if faces_any_way else 1

    def __call__(self, rng: Generator) -> dict[str, Any]:
        choices = len(self._places) * self._angles
        place, angle = divmod(int(rng.integers(choices)) if choices > 1 else 0, self._angles)
        return {"skill": self._skill, "starts": [Place(*self._places[place], angle)]}


def _hall(deep: int, wide: int, cell: int, sector: Sector) -> Layout:
    return Layout(["a" * deep] * wide, {"a": sector}, cell)


_BASIC = _scenario(
    _hall(2, 3, 240, _GRAY),
    _Start(5, (48, -360)),
    Script(Inventory(), [Spawner("cacodemon", (432, -560, 432, -160), _WEST, health=1, conduct="target")]),
    (*_STRAFE, "fire"),
    Reward(kill=106, ammo=-5, tic=-1),
    300,
    ["kill"],
)


def _from_the_rim(degrees: int) -> Spawner:
    x, y = (round(800 * it(math.radians(degrees))) for it in (math.cos, math.sin))
    return Spawner("demon", (896 + x, -1024 + y, 1024 + x, -896 + y), degrees + 180, every=140, health=1)


_DEFEND_THE_CENTER = _scenario(
    Layout(["#aaa#", "aaaaa", "aaaaa", "aaaaa", "#aaa#"], {"a": _DARK}, 384),
    _Start(3, (960, -960), faces_any_way=True),
    Script(Inventory(bullets=26), [_from_the_rim(72 * number) for number in range(5)]),
    (*_TURN, "fire"),
    Reward(kill=1, death=-1),
    2100,
)

_DEFEND_THE_LINE = _scenario(
    _hall(2, 3, 384, _DARK),
    _Start(3, (48, -576)),
    Script(
        Inventory(bullets=200),
        [
            Spawner(
                "imp" if number % 2 else "demon",
                (704, -y - 40, 728, -y + 40),
                _WEST,
                every=140,
                health=1,
                health_gain=4,
                conduct="turret" if number % 2 else "free",
            )
            for number, y in enumerate(range(176, 1000, 160))
        ],
    ),
    (*_TURN, "fire"),
    Reward(kill=1, death=-1),
    NO_LIMIT,
)

_CORRIDOR = Layout(
    ["###n##n##n##", "ccccccccccce", "###n##n##n##"],
    {
        "c": Sector(wall="BROWN1"),
        "n": Sector(wall="BRICK7"),
        "e": Sector(light=255, wall="BROWN1", exit=True),
    },
)
_GUARDS = "zombieman", "shotgun_guy", "zombieman", "shotgun_guy", "chaingunner", "shotgun_guy"

_DEADLY_CORRIDOR = _scenario(
    _CORRIDOR,
    _Start(5, (48, -192)),
    Script(
        Inventory(["shotgun"], bullets=0, shells=26),
        [
            *(
                Spawner(kind, (x - 16, y - 16, x + 16, y + 16), _WEST, health=10, conduct="turret")
                for kind, (x, y) in zip(_GUARDS, sorted(_CORRIDOR.centres("n")), strict=True)
            ),
            Spawner("green_armor", (1432, -192, 1432, -192)),
        ],
    ),
    (*_STRAFE, "fire", "forward", "back", *_TURN),
    Reward(east=1, death=-100),
    2100,
)

_HEALTH_GATHERING = _scenario(
    _hall(2, 2, 576, Sector(light=224, wall="STONE2", floor_flat="NUKAGE1", special=5)),
    _Start(3, (576, -576), faces_any_way=True),
    Script(
        Inventory([], bullets=0), [Spawner("medikit", (48, -1104, 1104, -48), count=16, every=30, most=32)]
    ),
    (*_TURN, "forward"),
    Reward(tic=1, death=-100),
    2100,
)

_ROOMS = {
    "a": "BRICK7", "b": "COMPBLUE", "c": "WOOD1", "d": "MARBLE1", "f": "SP_HOT1", "g": "SILVER1", "h": "ZIMMER1",
    "v": "TEKGREN2",
}  # fmt: skip
_HOUSE = Layout(
    [
        "aa#bb#cc",
        "aa.bb.cc",
        "###.###.",
        "dd#ff#gg",
        "dd.ff.gg",
        ".#####.#",
        "hh..##vv",
        "hh####vv",
    ],
    {letter: Sector(wall=wall) for letter, wall in _ROOMS.items()},
)

_MY_WAY_HOME = _scenario(
    _HOUSE,
    _Start(5, *_HOUSE.centres("abcdfgh"), faces_any_way=True),
    Script(Inventory([], bullets=0), [Spawner("green_armor", (928, -928, 928, -928))]),
    (*_TURN, "forward", *_STRAFE),
    Reward(pickup=1, tic=-0.0001),
    2100,
    ["pickup"],
)

_PREDICT_POSITION = _scenario(
    _hall(2, 3, 384, _GRAY),
    _Start(1, (48, -576)),
    Script(
        Inventory(["rocket_launcher"], bullets=0, rockets=1),
        [Spawner("cacodemon", (704, -1088, 704, -64), 90, health=100, conduct="target", speed=6)],
        Until(spent=True),
    ),
    (*_TURN, "fire"),
    Reward(kill=1, tic=-0.001),
    300,
    ["kill"],
)

_TAKE_COVER = _scenario(
    _hall(2, 3, 320, _GRAY),
    _Start(4, (32, -480)),
    Script(
        Inventory([], bullets=0),
        [Spawner("hell_knight", (592, -928, 608, -32), _WEST, count=2, every=140, most=8, conduct="turret")],
    ),
    _STRAFE,
    Reward(tic=1),
    NO_LIMIT,
)

SCENARIOS = {
    "basic": _BASIC,
    "defend_the_center": _DEFEND_THE_CENTER,
    "defend_the_line": _DEFEND_THE_LINE,
    "deadly_corridor": _DEADLY_CORRIDOR,
    "health_gathering": _HEALTH_GATHERING,
    "my_way_home": _MY_WAY_HOME,
    "predict_position": _PREDICT_POSITION,
    "take_cover": _TAKE_COVER,
}
