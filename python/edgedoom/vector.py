"""Many games as a Gymnasium vector environment. One call steps them all."""

import copy
import os
from collections.abc import Iterable, Sequence
from typing import Any, overload

import gymnasium
import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from .games import INFO, Exports, Games, Results
from .mirror import Mirror
from .observations import pick, put
from .options import Options, whole
from .reply import Reply
from .request import NewGame, Observable, Screen


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class VectorEnv(Exports, gymnasium.vector.VectorEnv[Any, Any, Any]):
    """It gives what Gymnasium's `SyncVectorEnv` of `DoomEnv`s would, and takes their options. `threads` includes
    the caller's, and is by default the number of cores."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 35 / 4}  # noqa: RUF012 (Gymnasium asks for it)

    def __init__(
        self,
        num_envs: int = 1,
        *,
        threads: int | None = None,
        autoreset_mode: "str | gymnasium.vector.AutoresetMode" = "NextStep",
        **options: Any,
    ) -> None:
        modes = gymnasium.vector.AutoresetMode
        if autoreset_mode not in [*modes, *(mode.value for mode in modes)]:
            names = ", ".join(mode.value for mode in modes)
            raise ValueError(f"autoreset_mode is one of {names}, not {autoreset_mode!r}")
        self.autoreset_mode = modes(autoreset_mode)
        checked = Options(**options).alone()
        self._games = Games(checked, num_envs, _cores() if threads is None else threads)
        self.num_envs = self._games.count
        self.render_mode = checked.render_mode
        rate = 35 / checked.frame_skip
        self.metadata = {**self.metadata, "render_fps": rate, "autoreset_mode": self.autoreset_mode}
        self.single_action_space = checked.actions.space()
        self.single_observation_space = checked.observations.space()
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self._rngs = [np.random.default_rng() for _ in range(num_envs)]
        self._fields: list[dict[str, Any]] = [{}] * num_envs
        self._resets_at_once = self.autoreset_mode is modes.SAME_STEP
        self._resets_itself = self.autoreset_mode is not modes.DISABLED
        self._masks = self._masks_of(np.ones(num_envs, np.bool_))
        self._mirror = Mirror()

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """One `seed` gives the environments it and those after it. `options` may set any field of `NewGame` until
        their next `reset`, and its `reset_mask` chooses the environments."""
        fields = dict(options or {})
        mask = np.array(fields.pop("reset_mask", np.ones(self.num_envs, np.bool_)))
        if mask.shape != (self.num_envs,) or mask.dtype != np.bool_:
            raise ValueError(f"reset_mask is an array of {self.num_envs} booleans, not {mask!r}")
        if seed is None or isinstance(seed, int | np.integer):
            super().reset(seed=seed and int(seed))
            seed = [None if seed is None else seed + index for index in range(self.num_envs)]
        if len(seed) != self.num_envs:
            raise ValueError(f"there are {len(seed)} seeds for {self.num_envs} environments")
        chosen: list[int] = np.flatnonzero(mask).tolist()
        for index in chosen:
            if (own := seed[index]) is not None:
                self._rngs[index] = seeding.np_random(int(own))[0]
        opened = self._open({it: self._games.options.new_game(self._rngs[it], fields) for it in chosen})
        for index in chosen:
            self._fields[index] = fields
        return opened

    def step(
        self, actions: Any
    ) -> tuple[Any, NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]:
        """`actions` is one of the action space, or a list that may also hold `Cmd`s."""
        games = self._games
        cmds = games.options.actions.pack_all(actions, self.num_envs)
        if games.over and not self._resets_itself:
            raise gymnasium.error.ResetNeeded(
                f"the episodes of environments {games.over} are over: reset them with options={{'reset_mask': ...}}"
            )
        self._mirror.forget()
        results = games.run(cmds, self._new_games(games.over) if games.over else {})
        observations, rewards, ends = results
        info = self._reset_at_once(results) if games.over and self._resets_at_once else self._info()
        return observations, rewards, ends[0], ends[1], info

    @overload
    def clone_state(self, index: None = None) -> list[bytes]: ...
    @overload
    def clone_state(self, index: int) -> bytes: ...
    def clone_state(self, index: int | None = None) -> bytes | list[bytes]:
        """One environment's episode as it stands, or a list of them all."""
        if index is None:
            return [self._games.clone(each) for each in range(self.num_envs)]
        return self._games.clone(index)

    def restore_state(
        self, state: bytes | Sequence[bytes | None], index: int | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Puts one state into the environment at `index`, or into all. Or it takes a list with one for each,
        in which `None` leaves that one alone. Returns what `reset` would; with an `index` the observations are
        read-only, which saves copying them all."""
        if index is not None:
            starts: dict[int, Any] = {(index := whole("index", index, 0, self.num_envs - 1)): state}
            self._games.need_opened(but=starts)
            seen = self._mirror.after(index, lambda only: self._games.run(None, starts, only).observations)
            return seen, self._info()
        states = [state] * self.num_envs if isinstance(state, bytes) else state
        if len(states) != self.num_envs:
            raise ValueError(f"there are {len(states)} states for {self.num_envs} environments")
        return self._open({each: it for each, it in enumerate(states) if it is not None})

    def describe(
        self, index: int = 0, observe: Iterable[Observable] = (), screen: Screen | None = None
    ) -> Reply:
        """One environment's last reply, with these observations, and with a frame if there is a `screen`."""
        return self._games.reply(index, observe, screen)

    def render(self) -> Any:
        return tuple(map(self._games.render, range(self.num_envs))) if self.render_mode else None

    def close_extras(self, **_: Any) -> None:
        self._games.close()

    def _new_games(self, indexes: Iterable[int]) -> dict[int, NewGame]:
        return {
            index: self._games.options.new_game(self._rngs[index], self._fields[index]) for index in indexes
        }

    def _open(self, starts: dict[int, Any]) -> tuple[Any, dict[str, Any]]:
        self._games.need_opened(but=starts)
        self._mirror.forget()
        return self._games.run(None, starts).observations, self._info()

    def _masks_of(self, mask: NDArray[np.bool_]) -> dict[str, Any]:
        mask.flags.writeable = False
        return {f"_{name}": mask for name in INFO}

    def _info(self) -> dict[str, Any]:
        info = self._masks.copy()
        info.update(zip(INFO, self._games.numbers.copy(), strict=False))
        return info

    def _reset_at_once(self, last: Results) -> dict[str, Any]:
        """Writes the first observations of the new episodes over the last."""
        mask, final = last.ends[0] | last.ends[1], np.full(self.num_envs, None, object)
        over = self._games.over
        for index in over:
            final[index] = copy.deepcopy(pick(last.observations, index))
        final_info = dict(zip(INFO, self._games.numbers * mask, strict=False)) | self._masks_of(mask)
        put(last.observations, over, self._games.run(None, self._new_games(over), over).observations)
        return self._info() | {
            "final_obs": final,
            "_final_obs": mask,
            "final_info": final_info,
            "_final_info": mask,
        }
