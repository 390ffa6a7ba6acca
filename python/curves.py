"""Trains Stable-Baselines3's PPO, with its default CNN, on two tasks and three seeds, and draws docs/learning.svg.

python curves.py FOLDER [--run TASK SEED] [--plot FILE]

Each run uses one core, and is kept in FOLDER. The program fails unless every run clearly beats both a random agent
and one that never fires, on episodes that training never had, within ten minutes of processor time.
"""

import argparse
import json
import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import edgedoom

STEPS = {"basic": 40_000, "defend_the_center": 64_000}
SEEDS = 1, 2, 3
ENVS, EPISODES, MOST_SECONDS = 32, 200, 600
VIEW: dict[str, Any] = {"screen": "gray", "size": (64, 40), "channels": "first", "threads": 1}
BASELINES = {"Random": "#666", "Never fires": "#bbb"}


def score(task: str, policy: Callable[[Any], Any]) -> tuple[float, float]:
    """The mean reward of episodes with seeds of their own, and its standard error."""
    envs = edgedoom.VectorEnv(EPISODES, task=task, **VIEW)
    seen, totals, is_playing = envs.reset(seed=1 << 40)[0], np.zeros(EPISODES), np.ones(EPISODES, np.bool_)
    while is_playing.any():
        actions = np.zeros(EPISODES, np.int64)
        actions[is_playing] = policy(seen[is_playing])
        seen, rewards, terminated, truncated, _ = envs.step(actions)
        totals += rewards * is_playing
        is_playing &= ~(terminated | truncated)
    return totals.mean(), totals.std(ddof=1) / math.sqrt(EPISODES)


def baselines(task: str) -> dict[str, tuple[float, float]]:
    cmds, rng = edgedoom.TASKS[task].actions, np.random.default_rng(1)
    peaceful = [action for action, cmd in enumerate(cmds) if not cmd.buttons]
    return {
        "Random": score(task, lambda seen: rng.integers(len(cmds), size=len(seen))),
        "Never fires": score(task, lambda seen: rng.choice(peaceful, len(seen))),
    }


def train(task: str, seed: int) -> dict[str, Any]:
    import torch  # type: ignore[import-not-found, unused-ignore]
    from stable_baselines3 import PPO  # type: ignore[import-not-found, unused-ignore]
    from stable_baselines3.common.vec_env import VecNormalize  # type: ignore[import-not-found, unused-ignore]

    torch.set_num_threads(1)
    began, curve = time.process_time(), []
    envs = VecNormalize(edgedoom.sb3.make_vec_env(ENVS, task=task, **VIEW), norm_obs=False, gamma=0.95)
    model = PPO(
        "CnnPolicy", envs, learning_rate=7e-4, n_steps=32, batch_size=128, n_epochs=3, gamma=0.95, gae_lambda=0.9,
        ent_coef=0.01, seed=seed * ENVS, device="cpu",
    )  # fmt: skip
    while model.num_timesteps < STEPS[task]:
        model.learn(2 * ENVS * model.n_steps, reset_num_timesteps=False)
        if rewards := [episode["r"] for episode in model.ep_info_buffer or ()]:
            curve.append((time.process_time() - began, float(np.mean(rewards))))
            print(
                f"{task} {seed}: {model.num_timesteps} steps, {curve[-1][0]:.0f} s, {curve[-1][1]:.2f}",
                flush=True,
            )
    seconds = time.process_time() - began
    return {"curve": curve, "seconds": seconds, "score": score(task, lambda seen: model.predict(seen)[0])}


def kept(path: Path, make: Callable[..., Any], *arguments: Any) -> Any:
    if not path.exists():
        path.write_text(json.dumps(make(*arguments)))
    return json.loads(path.read_text())


def plot(path: Path, results: dict[str, tuple[dict[str, Any], list[Any]]]) -> None:
    from matplotlib import pyplot  # type: ignore[import-not-found, unused-ignore]

    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "edgedoom", "font.size": 9})
    figure, panels = pyplot.subplots(1, len(results), figsize=(8, 3.1), layout="constrained")
    for axes, (task, (others, runs)) in zip(panels, results.items(), strict=True):
        for seed, run in zip(SEEDS, runs, strict=True):
            axes.plot(*np.transpose(run["curve"]), label=f"PPO, seed {seed}")
        for name, colour in BASELINES.items():
            axes.axhline(others[name][0], color=colour, linestyle="--", label=name)
        axes.set(title=task, xlabel="Seconds of one core", xlim=0)
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("Mean reward of the last 100 episodes")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--run", nargs=2, metavar=("TASK", "SEED"), help="only this one")
    parser.add_argument("--plot", type=Path, metavar="FILE")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)

    def run(task: str, seed: int) -> Any:
        return kept(args.folder / f"{task}-{seed}.json", train, task, seed)

    if args.run:
        print(run(args.run[0], int(args.run[1]))["score"])
        return
    results = {
        task: (kept(args.folder / f"{task}.json", baselines, task), [run(task, seed) for seed in SEEDS])
        for task in STEPS
    }
    if args.plot:
        plot(args.plot, results)
    for task, (others, runs) in results.items():
        print(task, *(f"| {name} {mean:.2f} ± {error:.2f}" for name, (mean, error) in others.items()))
        for seed, result in zip(SEEDS, runs, strict=True):
            (mean, error), seconds = result["score"], result["seconds"]
            print(f"  seed {seed}: {mean:.2f} ± {error:.2f} after {seconds:.0f} s")
            if seconds > MOST_SECONDS or any(
                mean < it + 4 * math.hypot(error, own) for it, own in others.values()
            ):
                raise SystemExit("That run falls short.")


if __name__ == "__main__":
    main()
