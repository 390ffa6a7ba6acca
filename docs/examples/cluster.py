"""Plans ahead on a Ray cluster. Each round forks the best game so far on every worker, and keeps the best rollout.

python cluster.py [--workers 2] [--games 16] [--rounds 10]

It joins the cluster at RAY_ADDRESS, whose machines all need the wheel, or else starts one here.
"""

import argparse
from typing import Any

import numpy as np
import ray  # type: ignore[import-not-found, unused-ignore]

import edgedoom

OPTIONS: dict[str, Any] = {"task": "defend_the_center", "screen": "gray", "size": (64, 40)}
HORIZON = 20


class Worker:
    def __init__(self, games: int, seed: int) -> None:
        self.envs = edgedoom.VectorEnv(games, threads=1, **OPTIONS)
        self.envs.action_space.seed(seed)

    def roll_out(self, state: bytes) -> tuple[float, list[int], bytes] | None:
        """Of random rollouts from a state, the best that goes on: its reward, its actions and where it ends."""
        self.envs.restore_state(state)
        plans = np.array([self.envs.action_space.sample() for _ in range(HORIZON)])
        totals = np.zeros(self.envs.num_envs)
        for actions in plans:
            _, rewards, terminated, truncated, _ = self.envs.step(actions)
            totals = np.where(terminated | truncated, -np.inf, totals + rewards)
        best = int(totals.argmax())
        if totals[best] == -np.inf:
            return None
        return totals.item(best), plans[:, best].tolist(), self.envs.clone_state(best)

    def node(self) -> str:
        return str(ray.get_runtime_context().get_node_id())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, usual in (("--workers", 2), ("--games", 16), ("--rounds", 10)):
        parser.add_argument(name, type=int, default=usual)
    args = parser.parse_args()

    env = edgedoom.DoomEnv(**OPTIONS)
    env.reset(seed=1)
    state, plan = env.clone_state(), list[int]()

    ray.init(include_dashboard=False)
    remote: Any = ray.remote(num_cpus=1, scheduling_strategy="SPREAD")(Worker)
    workers = [remote.remote(args.games, seed) for seed in range(args.workers)]
    for _ in range(args.rounds):
        rollouts = [it for it in ray.get([worker.roll_out.remote(state) for worker in workers]) if it]
        if not rollouts:
            break
        _, actions, state = max(rollouts)
        plan += actions
    nodes = set(ray.get([worker.node.remote() for worker in workers]))

    reward = sum(env.step(action)[1] for action in plan)
    assert env.clone_state() == state, "the same actions give the same bytes on any machine"
    print(f"{len(nodes)} nodes planned {len(plan)} steps, which earn {reward:.0f}")


if __name__ == "__main__":
    main()
