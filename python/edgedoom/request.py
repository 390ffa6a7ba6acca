"""What a step takes, and its binary form (docs/wire.md)."""

import struct
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from .script import Script, encode_script

Complevel = int | Literal["vanilla", "boom", "mbf", "mbf21"]
_COMPLEVELS: dict[Complevel | None, int] = {
    **{number: number for number in (2, 3, 4, 9, 11, 21)},
    "vanilla": 0, "boom": 9, "mbf": 11, "mbf21": 21, None: 255,
}  # fmt: skip

# The order of each of these is its numbering on the wire.
Setting = Literal[
    "rngseed", "monsters_remember", "variable_friction", "weapon_recoil", "allow_pushers", "player_bobbing",
    "demo_insurance", "monster_infighting", "player_helpers", "friend_distance", "monster_backing",
    "monster_avoid_hazards", "monster_friction", "help_friends", "dog_jumping", "monkeys", "comp_telefrag",
    "comp_dropoff", "comp_vile", "comp_pain", "comp_skull", "comp_blazing", "comp_doorlight", "comp_model",
    "comp_god", "comp_falloff", "comp_floors", "comp_skymap", "comp_pursuit", "comp_doorstuck", "comp_staylift",
    "comp_zombie", "comp_stairs", "comp_infcheat", "comp_zerotags", "comp_respawn", "comp_soul",
    "comp_ledgeblock", "comp_friendlyspawn", "comp_voodooscroller", "comp_reservedlineflag",
]  # fmt: skip
Action = Literal[
    "forward", "back", "turn_left", "turn_right", "strafe_left", "strafe_right", "run", "fire", "use",
    "automap", "menu", "confirm", "strafe", "weapon1", "weapon2", "weapon3", "weapon4", "weapon5",
    "weapon6", "weapon7", "next_weapon", "previous_weapon", "pause", "erase", "zoom_in", "zoom_out",
    "help", "save_menu", "load_menu", "volume", "detail", "quick_save", "end_game", "messages",
    "quick_load", "quit", "gamma",
]  # fmt: skip
Mode = Literal["coop", "deathmatch", "altdeath"]
_MODES = get_args(Mode)
Observable = Literal["things", "depth", "labels", "lines", "world", "agent", "explored", "kinds", "automap"]
# The two flags that are skipped serve the page.
_OBSERVABLE_FLAGS = (1, 2, 4, 8, 16, 128, 256, 512, 1024)

SEATS = 4
LUGGAGE = b"\0luggage"
CMD = struct.Struct("<bbhB")
FIRE = 1
USE = 2


class Cmd(NamedTuple):
    """DOOM's own tic command. Running is 50 forward or 40 to the right; a turn of 16384 is a quarter
    circle to the left; `buttons` is a sum of `FIRE` and `USE`."""

    forward: int = 0
    side: int = 0
    turn: int = 0
    buttons: int = 0


class Place(NamedTuple):
    """Where a player starts: whole map units east and north, and degrees anticlockwise from east."""

    x: int
    y: int
    angle: int = 0


class Spawn(NamedTuple):
    """A thing to add to the map, such as an `imp` or a `medikit`, in the units of a `Place`."""

    type: str
    x: int
    y: int
    angle: int = 0


@dataclass(frozen=True)
class NewGame:
    """The rules of a game. Without a map it starts at the title screen. `starts` is by seat, with `None` for
    the map's own. Without `complevel` the game data decides; `options` are those of Boom, MBF and MBF21."""

    map: str | None = None
    skill: int = 3
    players: int = 1
    mode: Mode = "coop"
    nomonsters: bool = False
    fast: bool = False
    respawn: bool = False
    seed: int = 0
    record: bool = False
    netgame: bool | None = None
    frag_limit: int = 0
    time_limit: int = 0
    starts: Sequence[Place | None] = ()
    spawn: Sequence[Spawn] = ()
    complevel: Complevel | None = None
    options: Mapping[Setting, int] = field(default_factory=dict, hash=False)
    script: Script | None = None


@dataclass(frozen=True)
class Screen:
    """The frame's pixels, and the shape at which it will be shown: a wider one sees more at the sides.
    Without the `hud` there is no status bar or message."""

    width: int = 320
    height: int = 200
    aspect: tuple[int, int] = (4, 3)
    hud: bool = True


@dataclass(frozen=True)
class Down:
    action: Action
    player: int = 0


@dataclass(frozen=True)
class Up:
    action: Action
    player: int = 0


@dataclass(frozen=True)
class Mouse:
    right: int
    forward: int = 0
    player: int = 0


@dataclass(frozen=True)
class Stick:
    """From -100 to 100 each way. It stays until the next one."""

    right: int
    forward: int
    player: int = 0


@dataclass(frozen=True)
class Text:
    text: str
    player: int = 0


Event = Down | Up | Mouse | Stick | Text


class Tic(NamedTuple):
    """One tic, or `repeat` of them. `cmds`, by seat, apply on each, and the rest on the first."""

    cmds: Sequence[Cmd | None] | Mapping[int, Cmd | None] = ()
    repeat: int = 1
    events: Sequence[Event] = ()
    join: Sequence[int] = ()
    leave: Sequence[int] = ()


def encode(
    start: NewGame | bytes,
    tics: Iterable[Tic],
    frame: bool,
    observe: Iterable[Observable],
    view: int,
    state_at: int | None,
    screen: Screen | None = None,
    between: float = 1,
) -> bytes:
    observed = sum(
        {_OBSERVABLE_FLAGS[_number(name, get_args(Observable), "thing to observe")] for name in observe}
    )
    return b"".join(
        (
            b"EDQ\x01",
            _start(start),
            b"\x03" + _sized(b"".join(map(encode_tic, tics))),
            b"\x04" + _sized(bytes((_seat(view), frame)) + _uint(observed)),
            b"" if state_at is None else b"\x05" + _sized(_uint(state_at)),
            b"" if screen is None or screen == Screen() else b"\x07" + _sized(_screen(screen)),
            b"" if between == 1 else b"\x08" + _sized(_fraction(between)),
        )
    )


def encode_opening(start: NewGame | bytes) -> bytes:
    """A request that has only a start."""
    return b"EDQ\x01" + _start(start)


def _start(start: NewGame | bytes) -> bytes:
    if not isinstance(start, NewGame):
        return b"\x02" + _sized(split(start)[0])
    script = b"" if start.script is None else b"\x14" + _sized(encode_script(start.script))
    return b"\x01" + _sized(encode_game(start)) + script


def encode_run(game: bytes, tics: bytes) -> bytes:
    """A request for no frame, from the results of `encode_game` and `encode_tic`."""
    return b"EDQ\x01\x01" + _sized(game) + b"\x03" + _sized(tics) + b"\x04" + _sized(bytes(3))


def split(clone: bytes) -> tuple[bytes, bytes]:
    """A state, and the luggage that follows it."""
    if clone[-8:] != LUGGAGE:
        return clone, b""
    start = max(len(clone) - 12 - int.from_bytes(clone[-12:-8], "little"), 0)
    return clone[:start], clone[start:-12]


def _screen(screen: Screen) -> bytes:
    across, down = screen.aspect
    return b"".join(map(_uint, (screen.width, screen.height, across, down, bool(screen.hud))))


def _fraction(between: float) -> bytes:
    if not 0 <= between <= 1:
        raise ValueError(f"between is {between}, but it goes from 0 to 1")
    return _uint(int(between * 65536 + 0.5))


def encode_game(game: NewGame) -> bytes:
    for name in ("skill", "players", "seed"):
        if not 0 <= getattr(game, name) <= 255:
            raise ValueError(f"{name} {getattr(game, name)} is out of range")
    switches = (game.nomonsters, game.fast, game.respawn, game.record, game.netgame is not None, game.netgame)
    is_placed = bool(game.starts or game.spawn)
    later = _later_rules(game)
    flags = sum(bool(switch) << bit for bit, switch in enumerate((*switches, is_placed, later)))
    rules = bytes((game.skill, game.players, _number(game.mode, _MODES, "mode"), flags, game.seed))
    plain = _sized((game.map or "").encode()) + rules + _uint(game.frag_limit) + _uint(game.time_limit)
    if not is_placed:
        return plain + later
    starts = [b"\0" if place is None else b"\1" + _place(*place) for place in game.starts]
    things = [_sized(kind.encode()) + _place(*place) for kind, *place in game.spawn]
    return b"".join((plain, _uint(len(starts)), *starts, _uint(len(things)), *things, later))


def _later_rules(game: NewGame) -> bytes:
    if game.complevel not in _COMPLEVELS:
        raise ValueError(
            f"complevel is one of {', '.join(map(str, filter(None, _COMPLEVELS)))}, not {game.complevel!r}"
        )
    if game.complevel is None and not game.options:
        return b""
    options = [
        bytes([_number(name, get_args(Setting), "option")]) + _uint(value)
        for name, value in game.options.items()
    ]
    return bytes((_COMPLEVELS[game.complevel], len(options))) + b"".join(options)


def _place(x: int, y: int, angle: int = 0) -> bytes:
    try:
        return struct.pack("<hhh", x, y, angle % 360)
    except struct.error:
        raise ValueError(
            f"{x}, {y}, {angle} is not a place: it takes whole map units from -32768 to 32767, and whole degrees"
        ) from None


def encode_tic(tic: Tic) -> bytes:
    flags, body = 16, _uint(tic.repeat)
    by_seat = tic.cmds if isinstance(tic.cmds, Mapping) else dict(enumerate(tic.cmds))
    for seat in sorted(by_seat):
        cmd = by_seat[seat]
        if cmd is not None:
            flags |= 1 << _seat(seat)
            try:
                body += CMD.pack(*cmd)
            except (struct.error, TypeError) as error:
                raise ValueError(f"{cmd!r} is not a tic command ({error}); `cmds` has one a seat") from None
    if tic.join or tic.leave:
        flags |= 64
        body += bytes((sum({1 << _seat(s) for s in tic.join} | {16 << _seat(s) for s in tic.leave}),))
    if tic.events:
        flags |= 32
        body += _uint(len(tic.events)) + b"".join(map(_event, tic.events))
    return bytes((flags,)) + body


def _event(event: Event) -> bytes:
    match event:
        case Down(action) | Up(action):
            kind, body = int(isinstance(event, Up)), bytes((_number(action, get_args(Action), "action"),))
        case Mouse(right, forward):
            kind, body = 2, _int(right) + _int(forward)
        case Stick(right, forward):
            if max(abs(right), abs(forward)) > 100:
                raise ValueError(f"a stick goes from -100 to 100, not to {right}, {forward}")
            kind, body = 3, struct.pack("bb", right, forward)
        case Text(text):
            kind, body = 4, _sized(text.encode())
        case _:
            raise TypeError(f"{event!r} is not an event")
    return bytes((kind * 4 + _seat(event.player),)) + body


def _number(name: str, names: tuple[str, ...], what: str) -> int:
    if name not in names:
        raise ValueError(f"unknown {what} {name!r}: choose from {', '.join(names)}")
    return names.index(name)


def _seat(seat: int) -> int:
    if not 0 <= seat < SEATS:
        raise ValueError(f"there is no player {seat}: seats go from 0 to 3")
    return seat


def _uint(value: int) -> bytes:
    if value < 0:
        raise ValueError(f"a count cannot be {value}")
    return bytes((value,)) if value < 128 else bytes((value & 127 | 128,)) + _uint(value >> 7)


def _int(value: int) -> bytes:
    return _uint(2 * int(value) if value >= 0 else -2 * int(value) - 1)


def _sized(data: bytes) -> bytes:
    return _uint(len(data)) + data
