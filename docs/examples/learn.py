"""Learns a task from pixels, with PPO in NumPy alone. It needs the wheel, and matplotlib for `--plot`.

python learn.py [--task target] [--steps 600000] [--seed 1] [--plot curve.svg]
"""

import argparse
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

import edgedoom

Array = NDArray[Any]

ENVS, HORIZON, EPOCHS, MINIBATCHES = 64, 32, 3, 8
HIDDEN, RATE, DISCOUNT, TRACE, CLIP, ENTROPY = 64, 5e-4, 0.97, 0.9, 0.2, 0.01
SIZE = 64, 40


def make(task: str, count: int) -> edgedoom.VectorEnv:
    return edgedoom.VectorEnv(count, task=task, screen="gray", size=SIZE, autoreset_mode="SameStep")


def features(frames: Array) -> Array:
    """Each row of pixels less its own mean, which leaves what stands out from the floor and the walls."""
    pixels = frames.astype(np.float32)
    pixels -= pixels.mean(axis=2, keepdims=True)
    return pixels.reshape(len(frames), -1) / np.float32(32)


class Network:
    """One hidden layer. The outputs are a logit for each action, and then the value."""

    def __init__(self, actions: int, rng: np.random.Generator) -> None:
        inputs = SIZE[0] * SIZE[1]
        first, second = (
            rng.normal(0, inputs**-0.5, (inputs, HIDDEN)),
            rng.normal(0, 0.01, (HIDDEN, actions + 1)),
        )
        self.weights = [
            it.astype(np.float32) for it in (first, np.zeros(HIDDEN), second, np.zeros(actions + 1))
        ]
        self.moments = [np.zeros((2, *it.shape), np.float32) for it in self.weights]
        self.updates = 0
        self.rng = rng

    def __call__(self, seen: Array) -> tuple[Array, Array, Array]:
        """The hidden layer, the logarithm of each action's chance, and the value."""
        first, first_bias, second, second_bias = self.weights
        hidden = np.maximum(seen @ first + first_bias, 0)
        outputs = hidden @ second + second_bias
        logits = outputs[:, :-1] - outputs[:, :-1].max(axis=1, keepdims=True)
        return hidden, logits - np.log(np.exp(logits).sum(axis=1, keepdims=True)), outputs[:, -1]

    def choose(self, logs: Array) -> Array:
        return np.asarray((logs + self.rng.gumbel(size=logs.shape)).argmax(axis=1))

    def improve(
        self, rate: float, seen: Array, actions: Array, old: Array, gains: Array, returns: Array
    ) -> None:
        """One step of Adam down PPO's loss: the clipped objective, the value's squared error and the entropy."""
        hidden, logs, values = self(seen)
        chances, rows = np.exp(logs), np.arange(len(seen))
        ratios = np.exp(logs[rows, actions] - old)
        pull = np.where(np.sign(gains) * (ratios - 1) > CLIP, 0, gains * ratios)
        by_logit = chances * (pull[:, None] + ENTROPY * (logs - (chances * logs).sum(axis=1, keepdims=True)))
        by_logit[rows, actions] -= pull
        by_output = np.column_stack((by_logit, values - returns)).astype(np.float32) / len(seen)
        by_hidden = by_output @ self.weights[2].T * (hidden > 0)
        gradients = seen.T @ by_hidden, by_hidden.sum(axis=0), hidden.T @ by_output, by_output.sum(axis=0)

        self.updates += 1
        rate *= (1 - 0.999**self.updates) ** 0.5 / (1 - 0.9**self.updates)
        for weight, (mean, square), gradient in zip(self.weights, self.moments, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            weight -= rate * mean / (np.sqrt(square) + 1e-7)


def train(envs: edgedoom.VectorEnv, network: Network, steps: int, seed: int) -> Iterator[tuple[int, float]]:
    """Yields the steps so far, and the mean reward of the last 200 episodes."""
    seen = features(envs.reset(seed=seed)[0])
    running, finished = np.zeros(ENVS), list[float]()
    for done in range(0, steps, ENVS * HORIZON):
        rollout = []
        for _ in range(HORIZON):
            _, logs, values = network(seen)
            actions = network.choose(logs)
            frames, rewards, terminated, truncated, info = envs.step(actions)
            is_over = terminated | truncated
            running += rewards
            finished += running[is_over].tolist()
            running[is_over] = 0
            # An episode that was only cut short would have gone on earning.
            if (is_cut := truncated & ~terminated).any():
                rewards[is_cut] += DISCOUNT * network(features(np.stack(info["final_obs"][is_cut])))[2]
            rollout.append((seen, actions, logs[np.arange(ENVS), actions], values, rewards, ~is_over))
            seen = features(frames)

        all_seen, actions, old, values, rewards, goes_on = map(np.array, zip(*rollout, strict=True))
        gains, gain, later = np.zeros_like(values), np.zeros(ENVS), network(seen)[2]
        for at in reversed(range(HORIZON)):
            gain = gains[at] = rewards[at] - values[at] + DISCOUNT * goes_on[at] * (later + TRACE * gain)
            later = values[at]
        scaled = (gains - gains.mean()) / (gains.std() + 1e-8)
        columns = [
            it.reshape(ENVS * HORIZON, *it.shape[2:])
            for it in (all_seen, actions, old, scaled, gains + values)
        ]
        for _ in range(EPOCHS):
            for rows in np.split(network.rng.permutation(ENVS * HORIZON), MINIBATCHES):
                network.improve(RATE * (1 - done / steps), *(column[rows] for column in columns))
        if len(finished) >= 200:
            yield done + ENVS * HORIZON, float(np.mean(finished[-200:]))


def score(task: str, policy: Callable[[Array], Array], episodes: int = 256) -> float:
    """The mean reward of episodes whose seeds training never has."""
    envs = make(task, episodes)
    frames, total, is_playing = envs.reset(seed=1 << 40)[0], 0.0, np.ones(episodes, np.bool_)
    while is_playing.any():
        frames, rewards, terminated, truncated, _ = envs.step(policy(frames))
        total += rewards[is_playing].sum()
        is_playing &= ~(terminated | truncated)
    envs.close()
    return total / episodes


def plot(path: str, task: str, curve: list[tuple[int, float]], chance: float) -> None:
    from matplotlib import pyplot  # type: ignore[import-not-found, unused-ignore]

    pyplot.rcParams["svg.fonttype"] = "none"
    _, axes = pyplot.subplots(figsize=(6.4, 3.2), layout="constrained")
    axes.plot(*np.transpose(curve) / [[1000], [1]], label="PPO, the last 200 episodes")
    axes.axhline(chance, color="gray", linestyle="--", label="Random actions")
    axes.set(title=f"Learning “{task}” from pixels", xlabel="Thousands of steps", ylabel="Reward an episode")
    axes.legend(loc="center right")
    pyplot.savefig(path, metadata={"Date": None} if path.endswith(".svg") else None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", choices=edgedoom.TASKS, default="target")
    parser.add_argument("--steps", type=int, default=600_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--plot", metavar="FILE")
    args = parser.parse_args()

    began, rng = time.perf_counter(), np.random.default_rng(args.seed)
    actions = len(edgedoom.TASKS[args.task].actions)
    envs, network, curve = make(args.task, ENVS), Network(actions, rng), []
    for steps, reward in train(envs, network, args.steps, args.seed * ENVS):
        curve.append((steps, reward))
        if len(curve) % 20 == 1:
            print(f"{time.perf_counter() - began:4.0f} s {steps:9,} steps  reward {reward:.2f}", flush=True)
    envs.close()

    chance = score(args.task, lambda frames: rng.integers(actions, size=len(frames)))
    learned = score(args.task, lambda frames: network.choose(network(features(frames))[1]))
    print(f"random {chance:.2f}, learned {learned:.2f}, in {time.perf_counter() - began:.0f} s")
    if args.plot:
        plot(args.plot, args.task, curve, chance)


if __name__ == "__main__":
    main()
