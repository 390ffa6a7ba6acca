"""The kinds of action, each as a space and a way to turn its members into tic commands."""

import math
import operator
import struct
from collections.abc import Iterable, Sequence
from typing import Any, Literal, get_args

import numpy as np
from gymnasium import spaces

from .request import CMD, FIRE, USE, Cmd

Button = Literal[
    "forward", "back", "strafe_left", "strafe_right", "turn_left", "turn_right", "fire", "use", "run",
    "weapon1", "weapon2", "weapon3", "weapon4", "weapon5", "weapon6", "weapon7",
]  # fmt: skip
BUTTONS: tuple[Button, ...] = get_args(Button)

ACTIONS = (
    Cmd(),
    Cmd(forward=50),
    Cmd(forward=-50),
    Cmd(side=-40),
    Cmd(side=40),
    Cmd(turn=768),
    Cmd(turn=-768),
    Cmd(forward=50, turn=768),
    Cmd(forward=50, turn=-768),
    Cmd(buttons=FIRE),
    Cmd(forward=50, buttons=FIRE),
    Cmd(buttons=USE),
)

# Forward, to the side and round. The turns are multiples of 256, which a demo can hold.
_WALKING, _RUNNING = (25, 24, 512), (50, 40, 1280)
_FULL_TILT = 50, 40, 2048
_CHANGE_WEAPON, _WEAPON_SHIFT = 4, 3


def pressing(buttons: Iterable[str]) -> Cmd:
    """The command for these buttons at once. Opposites cancel, and the lowest weapon wins."""
    held = set(buttons)
    forward, side, turn = _RUNNING if "run" in held else _WALKING
    weapons = [number for number in range(7) if f"weapon{number + 1}" in held]
    change = _CHANGE_WEAPON | weapons[0] << _WEAPON_SHIFT if weapons else 0
    return Cmd(
        forward * (("forward" in held) - ("back" in held)),
        side * (("strafe_right" in held) - ("strafe_left" in held)),
        turn * (("turn_left" in held) - ("turn_right" in held)),
        FIRE * ("fire" in held) | USE * ("use" in held) | change,
    )


def one_at_a_time(buttons: Sequence[str]) -> tuple[Cmd, ...]:
    """Nothing, and then each button from the last to the first, as ViZDoom's Gymnasium environments number them."""
    return Cmd(), *(pressing([name]) for name in reversed(buttons))


def checked_buttons(buttons: Sequence[str]) -> tuple[str, ...]:
    names = tuple(buttons)
    if not names or len(set(names)) < len(names) or not set(BUTTONS).issuperset(names):
        raise ValueError(f"buttons is a list of different ones of {', '.join(BUTTONS)}, not {buttons!r}")
    return names


def packed(cmd: Any) -> bytes:
    try:
        return CMD.pack(*cmd)
    except (struct.error, TypeError) as error:
        raise ValueError(f"the action {cmd!r} is not a tic command ({error})") from None


class Actions:
    """Each kind also takes a `Cmd`."""

    has_whole_turns = True
    """Whether a vanilla demo holds all of its turns."""

    def space(self) -> spaces.Space[Any]:
        raise NotImplementedError

    def _pack(self, action: Any) -> bytes:
        raise NotImplementedError

    def pack(self, action: Any) -> bytes:
        return packed(action) if isinstance(action, Cmd) else self._pack(action)

    def pack_all(self, actions: Any, count: int) -> list[bytes]:
        each = actions.tolist() if hasattr(actions, "tolist") else actions
        if isinstance(each, Cmd) or not isinstance(each, Sequence) or len(each) != count:
            raise ValueError(f"actions has one for each of the {count} environments, and is not {actions!r}")
        return [self.pack(action) for action in each]


class Listed(Actions):
    def __init__(self, cmds: Iterable[Cmd]) -> None:
        self._table = dict(enumerate(map(packed, cmds)))
        if not self._table:
            raise ValueError("actions is empty")
        self.has_whole_turns = all(Cmd(*CMD.unpack(it)).turn % 256 == 0 for it in self._table.values())

    def space(self) -> spaces.Space[Any]:
        return spaces.Discrete(len(self._table))

    def _pack(self, action: Any) -> bytes:
        try:
            return self._table[operator.index(action)]
        except (KeyError, TypeError):
            raise ValueError(f"action {action!r} is not in {self.space()}, and is no Cmd") from None

    def pack_all(self, actions: Any, count: int) -> list[bytes]:
        if isinstance(actions, np.ndarray) and actions.shape == (count,) and actions.dtype.kind in "iu":
            cmds: list[Any] = list(map(self._table.get, actions.tolist()))
            if all(cmds):
                return cmds
        return super().pack_all(actions, count)


class Pressed(Actions):
    def __init__(self, buttons: Sequence[str]) -> None:
        self._buttons = buttons
        self._known: dict[tuple[Any, ...], bytes] = {}

    def space(self) -> spaces.Space[Any]:
        return spaces.MultiBinary(len(self._buttons))

    def _pack(self, action: Any) -> bytes:
        marks = _numbers(action, len(self._buttons))
        if marks is None or not {0, 1}.issuperset(marks):
            raise ValueError(
                f"an action has a 0 or a 1 for each of {', '.join(self._buttons)}, unlike {action!r}"
            )
        if marks not in self._known:
            self._known[marks] = packed(
                pressing(it for it, mark in zip(self._buttons, marks, strict=True) if mark)
            )
        return self._known[marks]


class Continuous(Actions):
    """Forward, to the right and to the left, as shares of full tilt; then fire and use, which are pressed above 0."""

    has_whole_turns = False

    def space(self) -> spaces.Space[Any]:
        return spaces.Box(-1, 1, (5,), np.float32)

    def _pack(self, action: Any) -> bytes:
        shares = _numbers(action, 5)
        if shares is None or any(map(math.isnan, shares)):
            raise ValueError(
                f"an action is five numbers: forward, side, turn, fire and use, unlike {action!r}"
            )
        # A Gaussian policy's samples go past the bounds.
        moves = (
            round(most * max(-1, min(share, 1))) for most, share in zip(_FULL_TILT, shares, strict=False)
        )
        return CMD.pack(*moves, FIRE * (shares[3] > 0) | USE * (shares[4] > 0))


def _numbers(action: Any, count: int) -> tuple[float, ...] | None:
    try:
        numbers = tuple(map(float, action.tolist() if hasattr(action, "tolist") else action))
    except (TypeError, ValueError):
        return None
    return numbers if len(numbers) == count else None
