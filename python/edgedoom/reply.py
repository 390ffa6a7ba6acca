"""What a step gives. Each part is read from the binary reply (docs/wire.md) when it is first asked for."""

import json
import struct
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple, TypedDict, TypeVar, get_args

import numpy as np
from numpy.typing import NDArray

from .request import CMD, SEATS, Cmd, Mode, NewGame, Setting

WIDTH = 320
HEIGHT = 200
WEAPONS = (
    "fist", "pistol", "shotgun", "chaingun", "rocket_launcher", "plasma_rifle", "bfg", "chainsaw",
    "super_shotgun",
)  # fmt: skip
AMMO = ("bullets", "shells", "cells", "rockets")
KEYS = ("blue_card", "yellow_card", "red_card", "blue_skull", "yellow_skull", "red_skull")

Phase = Literal["title", "level", "intermission", "finale"]
_PHASES: tuple[Phase, ...] = get_args(Phase)
_T = TypeVar("_T")


class Player(NamedTuple):
    """Positions are 16.16 fixed point, and `angle` is 2**32 to the circle."""

    x: int
    y: int
    z: int
    angle: int
    health: int
    armor: int
    dead: bool
    ammo: dict[str, int]
    weapon: str
    weapons: list[str]
    keys: list[str]
    kills: int
    items: int
    secrets: int
    frags: list[int]
    message: str | None


class Level(NamedTuple):
    """Tics played in the level, and all that it has to be killed, taken and found."""

    time: int
    kills: int
    items: int
    secrets: int


class Sound(NamedTuple):
    tic: int
    name: str
    volume: int
    pan: int
    source: int


class Music(NamedTuple):
    name: str
    looping: bool
    position: int
    volume: int


class Recording(NamedTuple):
    game: NewGame
    tics: int
    spoiled: str | None


class Happening(TypedDict, total=False):
    """Which keys it has depends on `kind`; see docs/api.md."""

    tic: int
    kind: Literal["damage", "death", "pickup", "secret", "message", "level_end"]
    thing: str
    player: int | None
    by: int | None
    amount: int
    text: str
    map: str
    secret_exit: bool


class Frame:
    """A picture, by default of 320 by 200 pixels and meant to be shown at 4:3. Each method returns a new
    array."""

    def __init__(self, data: memoryview, width: int = WIDTH, height: int = HEIGHT) -> None:
        self.width = width
        self.height = height
        self._palette = bytes(data[:768])
        self._pixels = bytearray(data[768:])

    def palette(self) -> NDArray[np.uint8]:
        return np.frombuffer(self._palette, np.uint8).reshape(256, 3).copy()

    def indexed(self) -> NDArray[np.uint8]:
        return self._through(None)

    def gray(self) -> NDArray[np.uint8]:
        return self._through(_grays(self._palette))

    def rgb(self) -> NDArray[np.uint8]:
        # A channel at a time is about twice as fast as NumPy's own look-up of three-byte rows.
        picture = np.empty((self.height, self.width, 3), np.uint8)
        for channel in range(3):
            picture[..., channel] = self._through(self._palette[channel::3])
        return picture

    def _through(self, table: bytes | None) -> NDArray[np.uint8]:
        return np.frombuffer(self._pixels.translate(table), np.uint8).reshape(self.height, self.width)


@lru_cache(maxsize=64)
def _grays(palette: bytes) -> bytes:
    colours = zip(palette[0::3], palette[1::3], palette[2::3], strict=True)
    return bytes(round(0.299 * red + 0.587 * green + 0.114 * blue) for red, green, blue in colours)


class Reply:
    """`state` and `world_hash` are those at `state_at`; the rest describes the game after all the tics."""

    def __init__(self, body: bytes) -> None:
        if not body.startswith(b"EDR\x01"):
            raise ValueError("this is not a reply of edgedoom's /v1/step")
        self._body = body
        self._sections: dict[int, memoryview] = {}
        message = _Reader(memoryview(body)[4:])
        while message.more():
            tag = message.byte()
            self._sections[tag] = message.take(message.uint())

        self.state = bytes(self._sections[1])
        summary = _Reader(self._sections[2])
        self.world_hash = summary.take(8)[::-1].hex()
        self.tic = summary.uint()
        self.phase: Phase = _PHASES[summary.byte()]
        self._interface = summary.byte()
        self.map = summary.text() or None
        self.level = Level(summary.uint(), summary.uint(), summary.uint(), summary.uint())

    def __reduce__(self) -> tuple[type["Reply"], tuple[bytes]]:
        return Reply, (self._body,)

    def __repr__(self) -> str:
        return f"<Reply tic={self.tic} phase={self.phase} map={self.map}>"

    @property
    def interface(self) -> list[str]:
        """What is open: any of `menu`, `typing`, `automap` and `paused`."""
        return _names(self._interface, ("menu", "typing", "automap", "paused"))

    @cached_property
    def players(self) -> dict[int, Player]:
        """By seat."""
        return dict(self._records(3, _player))

    @property
    def music(self) -> Music | None:
        found = self._records(4, lambda r: Music(r.text(), bool(r.byte()), r.uint(), r.byte()))
        return found[0] if found else None

    @property
    def sounds(self) -> list[Sound]:
        return self._records(5, lambda r: Sound(r.uint(), r.text(), r.byte(), r.byte(), r.uint()))

    @property
    def cmds(self) -> list[dict[int, Cmd]]:
        """What each tic ran, by seat. Empty where the world stood still."""
        return self._records(6, _cmds)

    @property
    def recording(self) -> Recording | None:
        found = self._records(7, lambda r: Recording(_game(r), r.uint(), r.text() or None))
        return found[0] if found else None

    @property
    def effects(self) -> list[dict[str, Any]]:
        return self._json(8) or []

    @cached_property
    def happenings(self) -> list[Happening]:
        return self._json(9) or []

    @cached_property
    def things(self) -> list[dict[str, Any]]:
        """Those in view. Like the next eight, it is there only if it was observed."""
        return self._json(10) or []

    @cached_property
    def lines(self) -> list[dict[str, Any]]:
        return self._json(11) or []

    @cached_property
    def world(self) -> dict[str, Any]:
        return self._json(12) or {}

    @cached_property
    def agent(self) -> dict[str, Any]:
        """What the viewing player knows, with a `text` for a language model; see docs/agents.md."""
        return self._json(21) or {}

    @cached_property
    def explored(self) -> list[dict[str, Any]]:
        return self._json(22) or []

    @property
    def depth(self) -> NDArray[np.uint16]:
        return self._buffer(13, "depth")

    @property
    def labels(self) -> NDArray[np.uint16]:
        return self._buffer(14, "labels")

    @property
    def kinds(self) -> NDArray[np.uint16]:
        """`edgedoom.KINDS` says what each value means."""
        return self._buffer(30, "kinds")

    @property
    def automap(self) -> Frame:
        """It has the frame's palette, and so needs a frame."""
        if 31 not in self._sections:
            raise LookupError("this step was run without observe=['automap']")
        return Frame(memoryview(self.frame.palette().tobytes() + self._sections[31]), *self.size)

    @cached_property
    def frame(self) -> Frame:
        if 16 not in self._sections:
            raise LookupError("this step was run with frame=False")
        return Frame(self._sections[16], *self.size)

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of the frame and the buffers."""
        found = self._records(15, lambda r: (r.uint(), r.uint()))
        return found[0] if found else (WIDTH, HEIGHT)

    def _records(self, tag: int, read: "Callable[[_Reader], _T]") -> list[_T]:
        reader, records = _Reader(self._sections.get(tag, memoryview(b""))), []
        while reader.more():
            records.append(read(reader))
        return records

    def _json(self, tag: int) -> Any:
        return json.loads(bytes(self._sections[tag])) if tag in self._sections else None

    def _buffer(self, tag: int, name: str) -> NDArray[np.uint16]:
        if tag not in self._sections:
            raise LookupError(f"this step was run without observe=[{name!r}]")
        return np.frombuffer(self._sections[tag], "<u2").reshape(self.size[::-1]).astype(np.uint16)


class _Reader:
    def __init__(self, data: memoryview) -> None:
        self._data = data
        self._at = 0

    def more(self) -> bool:
        return self._at < len(self._data)

    def take(self, count: int) -> memoryview:
        self._at += count
        if self._at > len(self._data):
            raise ValueError("the reply is cut short")
        return self._data[self._at - count : self._at]

    def byte(self) -> int:
        self._at += 1
        return self._data[self._at - 1]

    def uint(self) -> int:
        low = self._data[self._at]
        self._at += 1
        return low if low < 128 else low & 127 | self.uint() << 7

    def signed(self) -> int:
        value = self.uint()
        return value >> 1 ^ -(value & 1)

    def text(self) -> str:
        return str(self.take(self.uint()), "utf-8")


def _names(bits: int, names: tuple[str, ...]) -> list[str]:
    return [name for bit, name in enumerate(names) if bits >> bit & 1]


def _player(reader: _Reader) -> tuple[int, Player]:
    seat, x, y, z, angle = struct.unpack("<BiiiI", reader.take(17))
    health, armor, flags = reader.signed(), reader.signed(), reader.byte()
    ammo = {name: reader.signed() for name in AMMO}
    weapon, weapons, keys = struct.unpack("<BHB", reader.take(4))
    kills, items, secrets, *frags = [reader.signed() for _ in range(3 + SEATS)]
    message = reader.text() if flags & 2 else None
    return seat, Player(
        x, y, z, angle, health, armor, bool(flags & 1), ammo, WEAPONS[weapon], _names(weapons, WEAPONS),
        _names(keys, KEYS), kills, items, secrets, frags, message,
    )  # fmt: skip


def _cmds(reader: _Reader) -> dict[int, Cmd]:
    seats = reader.byte()
    return {seat: Cmd(*CMD.unpack(reader.take(CMD.size))) for seat in range(SEATS) if seats >> seat & 1}


def _game(reader: _Reader) -> NewGame:
    name = reader.text() or None
    skill, players, mode, flags, seed = reader.take(5)
    nomonsters, fast, respawn, record, given, netgame = (bool(flags >> bit & 1) for bit in range(6))
    game = NewGame(
        name, skill, players, get_args(Mode)[mode], nomonsters, fast, respawn, seed, record,
        netgame if given else None, reader.uint(), reader.uint(),
    )  # fmt: skip
    if not flags & 128:
        return game
    complevel, count = reader.take(2)
    options = {get_args(Setting)[reader.take(1)[0]]: reader.uint() for _ in range(count)}
    return replace(game, complevel=complevel, options=options)
