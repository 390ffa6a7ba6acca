"""The engine on a host, which is asked for one player's view of one game at a time."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .batch import NUMBERS, Opening, Report
from .client import Client
from .options import Options
from .reply import KEYS, WEAPONS, Reply
from .request import CMD, Cmd, NewGame, Observable, Screen, Tic
from .server import serve


class _Step(NamedTuple):
    """A game's last request, which can be asked again for another view. The rest has an entry for each seat."""

    start: NewGame | bytes
    tics: list[Tic]
    replies: list[Reply]
    stacks: list[list[NDArray[Any]]]
    """One for each plane, with the oldest frame first."""


class HostedBatch:
    def __init__(self, options: Options) -> None:
        """Without a `url` it starts a server of its own."""
        self._options = options
        self._steps: dict[int, _Step] = {}
        iwad = options.data.iwad or ("freedoom2.wad" if options.data.is_sequel else None)
        self._server = None if options.url else serve(iwad, *options.data[1:4])
        self._client = Client(self._server.url if self._server else str(options.url))
        options.settle_map(self._client.info()["maps"])

    def run(
        self,
        cmds: bytes | None,
        openings: Mapping[int, Opening],
        planes: Sequence[NDArray[Any]],
        numbers: NDArray[Any],
        ends: NDArray[Any],
    ) -> Report:
        options, seats = self._options, self._options.players
        steps = {index: self._open(start, frames) for index, (start, frames) in openings.items()}
        each = [Cmd(*cmd) for cmd in CMD.iter_unpack(cmds or b"")]
        happened, spent = {}, dict[int, int]()
        for index in range(len(each) // seats):
            if index not in openings:
                last = self._steps[index]
                steps[index] = self._step(last, each[index * seats : (index + 1) * seats])
                before, after = last.replies[0], steps[index].replies[0]
                happened[index] = json.dumps(after.happenings)
                spent |= {index * seats + seat: _spent(before, after, seat) for seat in range(seats)}
        self._steps |= steps

        for index, (_, _, replies, stacks) in self._steps.items():
            for seat, reply in enumerate(replies):
                numbers[:, index * seats + seat] = _numbers(reply, seat)
                for plane, stack in zip(planes, stacks[seat], strict=True):
                    plane[index * seats + seat] = stack
            is_dead = options.death_ends and any(player.dead for player in reply.players.values())
            ends[:, index] = is_dead or reply.phase != "level", reply.level.time >= options.max_tics
        return np.flatnonzero(ends.any(axis=0)).tolist(), happened, spent

    def copy(self, index: int) -> tuple[bytes, bytes]:
        step = self._steps[index]
        stacks = (stack.tobytes() for own in step.stacks for stack in own)
        return step.replies[0].state, b"".join(stacks) if self._options.frame_stack > 1 else b""

    def reply(self, index: int, observe: tuple[Observable, ...], screen: Screen | None, seat: int) -> Reply:
        start, tics, replies, _ = self._steps[index]
        if (observe, screen) in ((self._options.buffers, self._options.view), ((), None)):
            return replies[seat]
        return self._client.step(start, tics, frame=bool(screen), observe=observe, view=seat, screen=screen)

    def demo(self, request: bytes) -> bytes:
        raise ValueError("only the engine in this process writes a demo: on a host, use link_to_run()")

    def close(self) -> None:
        self._client.close()
        if self._server:
            self._server.close()

    def _open(self, start: NewGame | bytes, frames: bytes) -> _Step:
        step, at = self._ask(start, []), 0
        for stacks in step.stacks:
            for plane, newest in enumerate(stacks):
                stack = stacks[plane] = newest.repeat(self._options.frame_stack, axis=0)
                if frames:
                    stack.flat[:] = np.frombuffer(frames, stack.dtype, stack.size, at)
                    at += stack.nbytes
        return step

    def _step(self, last: _Step, cmds: list[Cmd]) -> _Step:
        step = self._ask(last.replies[0].state, [Tic(cmds, self._options.frame_skip)])
        if self._options.frame_stack > 1:
            for older, stacks in zip(last.stacks, step.stacks, strict=True):
                stacks[:] = [np.concatenate((old[1:], new)) for old, new in zip(older, stacks, strict=True)]
        return step

    def _ask(self, start: NewGame | bytes, tics: list[Tic]) -> _Step:
        """Its stacks have one frame each."""
        options, step = self._options, _Step(start, tics, [], [])
        for seat in range(options.players):
            reply = self._client.step(start, tics, observe=options.buffers, view=seat, screen=options.view)
            planes = getattr(reply.frame, options.screen)(), *(getattr(reply, it) for it in options.buffers)
            step.replies.append(reply)
            step.stacks.append([plane[None] for plane in planes])
        return step


def _spent(before: Reply, after: Reply, seat: int) -> int:
    had, has = before.players.get(seat), after.players.get(seat)
    return sum(max(had.ammo[it] - has.ammo[it], 0) for it in had.ammo) if had and has and not had.dead else 0


def _numbers(reply: Reply, seat: int) -> list[int]:
    if (it := reply.players.get(seat)) is None:
        return [0] * len(NUMBERS)
    named = it._asdict() | it.ammo
    named["frags"] = sum(it.frags) - 2 * it.frags[seat]
    named["keys"] = sum(1 << KEYS.index(key) for key in it.keys)
    named["tic"], named["weapon"] = reply.tic, WEAPONS.index(it.weapon)
    return [named[name] for name in NUMBERS]
