"""The native vector for Stable-Baselines3, which it needs."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from gymnasium import Wrapper
from stable_baselines3.common import monitor, vec_env  # type: ignore[import-not-found, unused-ignore]

from .games import INFO
from .vector import VectorEnv

_Indices = int | Sequence[int] | None


class VecEnv(vec_env.VecEnv):  # type: ignore[misc, unused-ignore]
    """It gives what a `DummyVecEnv` of `Monitor`ed environments would."""

    def __init__(self, envs: VectorEnv) -> None:
        self.envs = envs
        """The vector itself."""
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)
        self.metadata["render_fps"] = envs.metadata["render_fps"]
        self._actions: Any = None
        self._returns, self._lengths = np.zeros(self.num_envs), np.zeros(self.num_envs, np.int64)
        self._began = time.time()

    def reset(self) -> Any:
        seeds, options = self._seeds, self._options  # type: ignore[has-type, unused-ignore]
        observations, info = self.envs.reset(seed=seeds, options=options[0])
        for index in (it for it in range(self.num_envs) if options[it] != options[0]):
            alone = {**options[index], "reset_mask": np.arange(self.num_envs) == index}
            observations, info = self.envs.reset(seed=seeds, options=alone)
        self._reset_seeds()
        self._reset_options()
        self._returns[:] = self._lengths[:] = 0
        self.reset_infos = _each(info)
        return observations

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, Any, Any, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, info = self.envs.step(self._actions)
        infos, is_over = _each(info), terminated | truncated
        self._returns += rewards
        self._lengths += 1
        for index in np.flatnonzero(is_over).tolist():
            self.reset_infos[index] = infos[index]
            infos[index] = {name: info["final_info"][name].item(index) for name in INFO} | {
                "terminal_observation": info["final_obs"][index],
                "episode": {
                    "r": round(self._returns.item(index), 6),
                    "l": self._lengths.item(index),
                    "t": round(time.time() - self._began, 6),
                },
            }
            self._returns[index] = self._lengths[index] = 0
        for own, is_cut in zip(infos, (truncated & ~terminated).tolist(), strict=True):
            own["TimeLimit.truncated"] = is_cut
        return observations, rewards.astype(np.float32), is_over, infos

    def close(self) -> None:
        self.envs.close()

    def get_images(self) -> Sequence[Any]:
        images: Sequence[Any] = self.envs.render() or [None] * self.num_envs
        return images

    def get_attr(self, attr_name: str, indices: _Indices = None) -> list[Any]:
        """The games share the vector's attributes."""
        own = {"observation_space": "single_observation_space", "action_space": "single_action_space"}
        return [getattr(self.envs, own.get(attr_name, attr_name)) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: _Indices = None) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise ValueError("the games share the vector's attributes, so one can be set only for all")
        setattr(self.envs, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: _Indices = None, **kwargs: Any) -> list[Any]:
        """For the vector's methods that take an `index`, such as `clone_state`."""
        method: Callable[..., Any] = getattr(self.envs, method_name)
        return [method(*args, index=index, **kwargs) for index in self._get_indices(indices)]

    def env_is_wrapped(
        self, wrapper_class: type[Wrapper[Any, Any, Any, Any]], indices: _Indices = None
    ) -> list[bool]:
        """It does a `Monitor`'s work."""
        return [wrapper_class is monitor.Monitor for _ in self._get_indices(indices)]


def _each(info: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        dict(zip(INFO, row, strict=True)) for row in zip(*(info[name].tolist() for name in INFO), strict=True)
    ]


def make_vec_env(num_envs: int = 1, *, seed: int | None = None, **options: Any) -> VecEnv:
    """It takes the options of `edgedoom/Doom-v1`, with `channels="first"` by default. As in Stable-Baselines3's
    function of this name, `seed` is for the first `reset`."""
    envs = VecEnv(VectorEnv(num_envs, autoreset_mode="SameStep", **{"channels": "first", **options}))
    if seed is not None:
        envs.seed(seed)
    return envs
