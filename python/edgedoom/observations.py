"""What an observation holds, and how it is laid out."""

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from .batch import NUMBERS
from .request import Observable, Screen

Buffer = Literal["depth", "labels", "kinds", "automap"]

_BUFFERS: tuple[Observable, ...] = ("depth", "labels", "kinds", "automap")
_COLORED = "screen", "automap"
# The map units in one step of a depth of one byte.
_DEPTH_SHIFT = 3
# For the variables that are not counts: what turns the engine's number into map units or degrees, and their bounds.
_UNITS = {**dict.fromkeys("xyz", (2.0**-16, -32768.0, 32768.0)), "angle": (360 / 2**32, 0.0, 360.0)}
_COUNT = 1.0, -(2.0**31), 2.0**32


class Observations:
    """An engine fills `planes`, which have a row for each player. `of` makes observations of them."""

    def __init__(
        self,
        screen: str,
        view: Screen,
        buffers: Sequence[str],
        frame_stack: int,
        channels: str | None,
        normalize: bool,
        variables: Sequence[str],
    ) -> None:
        if screen not in ("rgb", "gray", "indexed"):
            raise ValueError(f"screen is one of rgb, gray, indexed, not {screen!r}")
        if not set(_BUFFERS).issuperset(buffers):
            raise ValueError(f"buffers is a list of {', '.join(_BUFFERS)}, not {buffers!r}")
        if channels not in (None, "first", "last"):
            raise ValueError(f"channels is None, 'first' or 'last', not {channels!r}")
        if isinstance(variables, str) or not set(NUMBERS).issuperset(variables):
            raise ValueError(f"variables is a list of {', '.join(NUMBERS)}, not {variables!r}")
        self.buffers = tuple(name for name in _BUFFERS if name in buffers)
        self._channels, self._frames, self._size = channels, frame_stack, (view.height, view.width)
        shape = (*([frame_stack] if frame_stack > 1 else []), *self._size)
        colored = (*shape, 3) if screen == "rgb" else shape, np.uint8
        self.planes: dict[str, tuple[tuple[int, ...], type[np.unsignedinteger[Any]]]] = {
            name: colored if name in _COLORED else (shape, np.uint16) for name in ("screen", *self.buffers)
        }
        self._variables = [NUMBERS.index(name) for name in variables]
        self._units = np.array([_UNITS.get(name, _COUNT) for name in variables]).reshape(-1, 3).T
        self._normalize = normalize
        self._is_dict = bool(self.buffers or self._variables)

    def bytes(self) -> int:
        return sum(math.prod(shape) * np.dtype(kind).itemsize for shape, kind in self.planes.values())

    def space(self) -> spaces.Space[Any]:
        boxes: dict[str, Any] = {}
        for name, (shape, kind) in self.planes.items():
            plane = self._laid_out(name, np.empty((0, *shape), kind))
            most: Any = 1 if self._normalize else np.iinfo(plane.dtype).max
            boxes[name] = spaces.Box(0, most, plane.shape[1:], plane.dtype.type)
        if self._variables:
            least, most = self._units[1:].astype(np.float32)
            boxes["variables"] = spaces.Box(least, most)
        space: spaces.Space[Any] = spaces.Dict(boxes) if self._is_dict else boxes["screen"]
        return space

    def of(self, planes: Sequence[NDArray[Any]], numbers: NDArray[np.int64]) -> Any:
        """`numbers` has a row for each of `NUMBERS`."""
        if not self._is_dict:
            return self._laid_out("screen", planes[0])
        seen = {name: self._laid_out(name, plane) for name, plane in zip(self.planes, planes, strict=True)}
        if self._variables:
            seen["variables"] = (numbers[self._variables].T * self._units[0]).astype(np.float32, order="C")
        return seen

    def _laid_out(self, name: str, plane: NDArray[Any]) -> NDArray[Any]:
        if self._channels:
            plane = self._in_channels(name, plane)
        return plane / np.float32(np.iinfo(plane.dtype).max) if self._normalize else plane

    def _in_channels(self, name: str, plane: NDArray[Any]) -> NDArray[Any]:
        if name not in _COLORED:
            # Trainers take only bytes for a picture.
            plane = np.minimum(plane >> _DEPTH_SHIFT if name == "depth" else plane, 255).astype(np.uint8)
        rows, colors = len(plane), math.prod(plane.shape[1:]) // (self._frames * math.prod(self._size))
        stacks, channels = plane.reshape(rows, self._frames, *self._size, colors), self._frames * colors
        if self._channels == "first":
            return stacks.transpose(0, 1, 4, 2, 3).reshape(rows, channels, *self._size)
        return stacks.transpose(0, 2, 3, 1, 4).reshape(rows, *self._size, channels)


def pick(observations: Any, rows: Any) -> Any:
    """The part of a batch that is one player's, or those players'."""
    if isinstance(observations, dict):
        return {name: part[rows] for name, part in observations.items()}
    return observations[rows]


def parts(observations: Any) -> list[NDArray[Any]]:
    return list(observations.values()) if isinstance(observations, dict) else [observations]


def put(observations: Any, rows: Sequence[int], theirs: Any) -> None:
    """Writes a smaller batch over some rows of one."""
    for part, new in zip(parts(observations), parts(theirs), strict=True):
        part[rows] = new
