"""The engine on a host, which is asked for one player's view of one game at a time."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .batch import NUMBERS, Opening
from .client import Client
from .options import Options
from .reply import KEYS, WEAPONS, Frame, Reply
from .request import CMD, Cmd, NewGame, Observable, Screen, Tic
from .reward import Reward, step_events
from .server import serve

_AMMO_OF = {
    "pistol": "bullets", "chaingun": "bullets", "shotgun": "shells", "super_shotgun": "shells",
    "rocket_launcher": "rockets", "plasma_rifle": "cells", "bfg": "cells",
}  # fmt: skip


class _Step(NamedTuple):
    """A game's last request, which can be asked again for another view. The rest has an entry for each seat."""

    start: NewGame | bytes
    tics: list[Tic]
    replies: list[Reply]
    stacks: list[list[NDArray[Any]]]
    """One for each plane, with the oldest frame first."""
    rewards: list[float]
    is_ended: bool = False
    """By an event, which the state need not show."""


class HostedBatch:
    def __init__(self, options: Options) -> None:
        """Without a `url` it starts a server of its own."""
        self._options = options
        self._ends = {name for name, ends in zip(Reward._fields, options.ends, strict=True) if ends}
        self._steps: dict[int, _Step] = {}
        iwad = options.data.iwad or ("freedoom2.wad" if options.data.is_sequel else None)
        self._server = None if options.url else serve(iwad, *options.data[1:4])
        self._client = Client(self._server.url if self._server else str(options.url))
        options.settle_map(self._client.info()["maps"])

    def run(
        self,
        cmds: bytes | None,
        openings: Mapping[int, Opening],
        only: set[int] | None,
        planes: Sequence[NDArray[Any]],
        numbers: NDArray[Any],
        rewards: NDArray[Any],
        ends: NDArray[Any],
    ) -> list[int]:
        options, seats = self._options, self._options.players
        steps = {index: self._open(*opening) for index, opening in openings.items()}
        each = [Cmd(*cmd) for cmd in CMD.iter_unpack(cmds or b"")]
        for index in range(len(each) // seats):
            if index not in openings:
                steps[index] = self._step(self._steps[index], each[index * seats : (index + 1) * seats])
        self._steps |= steps

        over = []
        for at, index in enumerate(range(ends.shape[1]) if only is None else sorted(only)):
            if (step := self._steps.get(index)) is None:
                ends[:, at] = False
                continue
            for seat, reply in enumerate(step.replies):
                numbers[:, index * seats + seat] = _numbers(reply, seat)
                rewards[at * seats + seat] = step.rewards[seat]
                for plane, stack in zip(planes, step.stacks[seat], strict=True):
                    plane[at * seats + seat] = stack
            is_dead = "death" in self._ends and any(player.dead for player in reply.players.values())
            ends[:, at] = (
                step.is_ended or is_dead or reply.phase != "level",
                reply.level.time >= options.max_tics,
            )
            if ends[:, at].any():
                over.append(index)
        return over

    def copy(self, index: int) -> tuple[bytes, bytes, bool]:
        step = self._steps[index]
        stacks = (stack.tobytes() for own in step.stacks for stack in own)
        return (
            step.replies[0].state,
            b"".join(stacks) if self._options.frame_stack > 1 else b"",
            step.is_ended,
        )

    def reply(self, index: int, observe: tuple[Observable, ...], screen: Screen | None, seat: int) -> Reply:
        start, tics, replies, *_ = self._steps[index]
        if (observe, screen) in ((self._options.buffers, self._options.view), ((), None)):
            return replies[seat]
        return self._client.step(start, tics, frame=bool(screen), observe=observe, view=seat, screen=screen)

    def demo(self, request: bytes) -> bytes:
        raise ValueError("only the engine in this process writes a demo: on a host, use link_to_run()")

    def close(self) -> None:
        self._client.close()
        if self._server:
            self._server.close()

    def _open(self, start: NewGame | bytes, frames: bytes, is_ended: bool) -> _Step:
        step, at = self._ask(start, []), 0
        for stacks in step.stacks:
            for plane, newest in enumerate(stacks):
                stack = stacks[plane] = newest.repeat(self._options.frame_stack, axis=0)
                if frames:
                    stack.flat[:] = np.frombuffer(frames, stack.dtype, stack.size, at)
                    at += stack.nbytes
        return step._replace(is_ended=is_ended)

    def _step(self, last: _Step, cmds: list[Cmd]) -> _Step:
        step = self._ask(last.replies[0].state, [Tic(cmds, self._options.frame_skip)])
        if self._options.frame_stack > 1:
            for older, stacks in zip(last.stacks, step.stacks, strict=True):
                stacks[:] = [np.concatenate((old[1:], new)) for old, new in zip(older, stacks, strict=True)]
        is_ended = False
        for seat in range(len(cmds)):
            for name, amount in step_events(last.replies[0], step.replies[0], self._options.frame_skip, seat):
                step.rewards[seat] += getattr(self._options.prices, name) * amount
                is_ended |= name in self._ends and amount != 0
        return step._replace(is_ended=is_ended)

    def _ask(self, start: NewGame | bytes, tics: list[Tic]) -> _Step:
        """Its stacks have one frame each."""
        options, step = self._options, _Step(start, tics, [], [], [0.0] * self._options.players)
        for seat in range(options.players):
            reply = self._client.step(start, tics, observe=options.buffers, view=seat, screen=options.view)
            shown = (getattr(reply, name) for name in ("frame", *options.buffers))
            planes = [getattr(it, options.screen)() if isinstance(it, Frame) else it for it in shown]
            step.replies.append(reply)
            step.stacks.append([plane[None] for plane in planes])
        return step


def _numbers(reply: Reply, seat: int) -> list[int]:
    if (it := reply.players.get(seat)) is None:
        return [0] * len(NUMBERS)
    named = it._asdict() | it.ammo
    named["frags"] = sum(it.frags) - 2 * it.frags[seat]
    named["keys"] = sum(1 << KEYS.index(key) for key in it.keys)
    named["ammo"] = it.ammo.get(_AMMO_OF.get(it.weapon, ""), 0)
    named["tic"], named["weapon"] = reply.tic, WEAPONS.index(it.weapon)
    return [named[name] for name in NUMBERS]
