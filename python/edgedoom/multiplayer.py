"""Two to four players in one game, as a PettingZoo parallel environment. It needs the package `pettingzoo`."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.utils import seeding
from pettingzoo import ParallelEnv  # type: ignore[import-untyped, unused-ignore]

from .games import INFO, Exports, Games, Observation, Results
from .observations import pick
from .options import FIELDS, Options, whole
from .reply import Reply
from .request import SEATS, Mode, Observable, Screen

Infos = dict[str, dict[str, Any]]


class MultiplayerEnv(Exports, ParallelEnv):  # type: ignore[misc, type-arg, unused-ignore]
    """The agents are `player_0` and so on. Each step is simulated once, and then drawn for each of them. The dead
    come back in the next step, and the episode ends for all at once. It takes the options of `edgedoom/Doom-v1`."""

    metadata = {"name": "edgedoom_v1", "render_modes": ["rgb_array"], "render_fps": 35 / 4}  # noqa: RUF012

    def __init__(
        self, map: str | None = None, *, players: int = 2, mode: Mode = "deathmatch", **options: Any
    ) -> None:
        checked = Options(map, players=whole("players", players, 2, SEATS), mode=mode, **options)
        self._games = Games(checked)
        self._rng = np.random.default_rng()
        self.render_mode = checked.render_mode
        self.metadata = {**self.metadata, "render_fps": 35 / checked.frame_skip}
        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        self.agents: list[str] = []
        self.action_spaces = {agent: checked.actions.space() for agent in self.possible_agents}
        self.observation_spaces = {agent: checked.observations.space() for agent in self.possible_agents}

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        """`options` may set any field of `NewGame`, such as `frag_limit`. PettingZoo has other keys ignored."""
        if seed is not None:
            self._rng = seeding.np_random(seed)[0]
        fields = {name: value for name, value in (options or {}).items() if name in FIELDS}
        if not isinstance(fields.get("options", {}), Mapping):
            # PettingZoo's checker sends a number by this name, as a key that must be ignored.
            del fields["options"]
        return self._seen(self._games.run(None, {0: self._games.options.new_game(self._rng, fields)}))

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        agents = self.possible_agents
        if self._games.over and not actions:
            return {}, {}, {}, {}, {}
        if actions.keys() != set(agents):
            raise ValueError(f"actions has one for each of {', '.join(agents)}, not for {list(actions)}")
        results = self._games.run([self._games.options.actions.pack(actions[agent]) for agent in agents], {})
        observations, infos = self._seen(results)
        terminated, truncated = (dict.fromkeys(agents, end) for end in results.ends.ravel().tolist())
        return (
            observations,
            dict(zip(agents, results.rewards.tolist(), strict=True)),
            terminated,
            truncated,
            infos,
        )

    def clone_state(self) -> bytes:
        """The episode as it stands, with every player's stack of frames."""
        return self._games.clone(0)

    def restore_state(self, state: bytes) -> tuple[dict[str, Observation], Infos]:
        """Returns what `reset` would."""
        return self._seen(self._games.run(None, {0: state}))

    def describe(self, agent: str, observe: Iterable[Observable] = (), screen: Screen | None = None) -> Reply:
        """The last step's reply to one agent, with these observations, and with a frame if there is a `screen`."""
        return self._games.reply(0, observe, screen, self.possible_agents.index(agent))

    def render(self) -> Any:
        """All the views, side by side."""
        seats = range(len(self.possible_agents))
        return np.hstack([self._games.render(0, seat) for seat in seats]) if self.render_mode else None

    def close(self) -> None:
        self._games.close()

    def _seen(self, results: Results) -> tuple[dict[str, Observation], Infos]:
        agents = self.possible_agents
        self.agents = [] if self._games.over else agents.copy()
        infos = (dict(zip(INFO, numbers, strict=False)) for numbers in self._games.numbers.T.tolist())
        observations = {agent: pick(results.observations, seat) for seat, agent in enumerate(agents)}
        return observations, dict(zip(agents, infos, strict=True))


parallel_env = MultiplayerEnv
"""PettingZoo's usual name."""
