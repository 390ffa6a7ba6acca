"""A clone: a state, followed by what only an environment knows. Every host skips that part (docs/state.md)."""

import struct
from typing import NamedTuple

from .request import LUGGAGE, split
from .run import Run

_HEAD = struct.Struct("<B?4I")
_FORMAT = 1
_HEADER_BYTES, _CHECKSUM_BYTES = 11, 4


class Luggage(NamedTuple):
    is_terminated: bool = False
    """By an event that the state need not show."""
    view: int = 0
    """A checksum of the options that `frames` were drawn for."""
    frames: bytes = b""
    run: Run | None = None


def pack(state: bytes, luggage: Luggage) -> bytes:
    if luggage == Luggage():
        return state
    game, tics = luggage.run or (b"", b"")
    head = _HEAD.pack(_FORMAT, luggage.is_terminated, luggage.view, *map(len, (luggage.frames, game, tics)))
    parts = head, luggage.frames, game, tics
    return b"".join((state, *parts, sum(map(len, parts)).to_bytes(4, "little"), LUGGAGE))


def unpack(clone: bytes) -> tuple[bytes, Luggage]:
    state, rest = split(clone)
    if not rest:
        return _with_last_zeros(state), Luggage()
    if rest[0] != _FORMAT or len(rest) < _HEAD.size:
        raise ValueError("this clone is damaged, or was made by a later release")
    _, is_terminated, view, frames, game, tics = _HEAD.unpack_from(rest)
    rest = rest[_HEAD.size :]
    if frames + game + tics != len(rest):
        raise ValueError("this clone is damaged: its parts do not add up")
    run = Run(rest[frames : frames + game], bytearray(rest[frames + game :])) if game else None
    return state, Luggage(is_terminated, view, rest[:frames], run)


def _with_last_zeros(state: bytes) -> bytes:
    """An array of NumPy's drops the zeros at the end of its byte strings. The sections say where the checksum ends."""
    end = _HEADER_BYTES
    while len(state) - end > _CHECKSUM_BYTES:
        end += 4 + int.from_bytes(state[end + 1 : end + 4], "little")
    return state.ljust(end + _CHECKSUM_BYTES, b"\0") if end < len(state) else state
