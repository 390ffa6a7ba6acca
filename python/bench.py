"""Steps a second, forks a second and memory of edgedoom's environments, beside ViZDoom and EnvPool, in one run.

All play Freedoom Phase 2's MAP01 at skill 3, with random actions that are held for four tics and no status bar.
edgedoom/Doom-v1 and EnvPool hand Python a stack of four gray frames of 84 by 84. ViZDoom is called directly, and gives
one gray frame at its smallest size, 160 by 120, which is neither resized nor stacked. It needs Linux and two cores.
"""

import itertools
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, chdir, closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import envpool  # type: ignore[import-not-found, import-untyped, unused-ignore]
import gymnasium
import numpy as np
import vizdoom  # type: ignore[import-not-found, unused-ignore]

from edgedoom import ACTIONS, FIRE, TASKS, USE, serve

ROUNDS = 7
SECONDS = 0.5
ENVS = 16
MAX_TICS = 35 * 60 * 5
CORES = sorted(os.sched_getaffinity(0))
# ViZDoom's package carries a copy of Freedoom, which gives all of them the same data.
IWAD = os.path.join(os.path.dirname(vizdoom.__file__), "freedoom2.wad")
GAME: dict[str, Any] = {"map": "MAP01", "iwad": IWAD, "frame_skip": 4, "screen": "gray"}
STACKED: dict[str, Any] = {**GAME, "size": (84, 84), "frame_stack": 4}
CONFIG = f"""
doom_skill = 3
screen_resolution = RES_160X120
screen_format = GRAY8
render_hud = false
window_visible = false
episode_timeout = {MAX_TICS}
available_buttons = {{ MOVE_FORWARD_BACKWARD_DELTA MOVE_LEFT_RIGHT_DELTA TURN_LEFT_RIGHT_DELTA ATTACK USE }}
"""
BUTTONS = [
    [it.forward, it.side, -it.turn * 360 / 65536, it.buttons == FIRE, it.buttons == USE] for it in ACTIONS
]

# Runs for about so many seconds, and returns how many steps it made.
Runner = Callable[[float], int]
Maker = Callable[[ExitStack, int], Runner]


def runner(
    step: Callable[[Any], object], envs: int | None = None, seed: int = 1, choices: int = len(ACTIONS)
) -> Runner:
    """`step` takes an action, or with `envs` an array of them."""
    drawn = np.random.default_rng(seed).integers(choices, size=(20_000, envs or 1))
    actions = itertools.cycle(list(drawn) if envs else drawn.ravel().tolist())

    def run(seconds: float) -> int:
        steps, end = 0, time.perf_counter() + seconds
        while time.perf_counter() < end:
            step(next(actions))
            steps += envs or 1
        return steps

    return run


def our_vector(stack: ExitStack, cores: int, envs: int = ENVS, forks: bool = False, **changes: Any) -> Runner:
    env: Any = stack.enter_context(
        closing(gymnasium.make_vec("edgedoom/Doom-v1", envs, threads=cores, **STACKED | changes))
    )
    env.reset(seed=1)

    def fork(actions: Any) -> None:
        env.restore_state(env.clone_state())
        env.step(actions)

    return runner(fork if forks else env.step, envs, choices=int(env.single_action_space.n))


def our_restores(stack: ExitStack, cores: int, envs: int) -> Runner:
    env: Any = stack.enter_context(
        closing(gymnasium.make_vec("edgedoom/Doom-v1", envs, threads=cores, **STACKED))
    )
    env.reset(seed=1)
    state, kept = env.clone_state(0), [None]

    def restore(index: int) -> None:
        kept[0] = env.restore_state(state, index)

    return runner(restore, choices=envs)


def our_single(stack: ExitStack, cores: int, version: int = 1, forks: bool = False) -> Runner:
    options = STACKED if version else {**GAME, "iwad": None, "url": stack.enter_context(serve(IWAD)).url}
    env: Any = stack.enter_context(gymnasium.make(f"edgedoom/Doom-v{version}", **options))
    env.reset(seed=1)

    def step(action: int) -> None:
        if forks:
            env.unwrapped.restore_state(env.unwrapped.clone_state())
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()

    return runner(step)


def one_vizdoom(stack: ExitStack, seed: int, forks: bool) -> Runner:
    game: Any = vizdoom.DoomGame()
    game.load_config("bench.cfg")
    game.set_doom_game_path(IWAD)
    game.set_doom_map("map01")
    game.set_seed(seed)
    game.init()
    stack.callback(game.close)

    def step(action: int) -> object:
        if forks:
            game.save(f"{seed}.zds")
            game.load(f"{seed}.zds")
        game.make_action(BUTTONS[action], 4)
        if game.is_episode_finished():
            game.new_episode()
        return game.get_state().screen_buffer

    return runner(step, seed=seed)


def their_vizdoom(stack: ExitStack, cores: int, forks: bool = False) -> Runner:
    """A game for each core, called from a thread on that core. ViZDoom releases the GIL while it steps."""
    games = []
    for core in CORES[:cores]:
        thread = stack.enter_context(
            ThreadPoolExecutor(1, initializer=os.sched_setaffinity, initargs=(0, [core]))
        )
        games.append((thread, thread.submit(one_vizdoom, stack, core, forks).result()))
    return lambda seconds: sum(it.result() for it in [thread.submit(run, seconds) for thread, run in games])


def their_envpool(stack: ExitStack, cores: int, envs: int = ENVS) -> Runner:
    Path("empty.wad").write_bytes(b"PWAD\0\0\0\0\x0c\0\0\0")
    files = {
        "cfg_path": os.path.abspath("bench.cfg"),
        "wad_path": os.path.abspath("empty.wad"),
        "iwad_path": IWAD,
    }
    env = envpool.make_gymnasium(
        "VizdoomCustom-v1", num_envs=envs, num_threads=cores, max_episode_steps=MAX_TICS // 4, **files
    )
    stack.callback(env.close)
    env.reset()
    buttons = np.array(BUTTONS, np.float64)
    return runner(lambda actions: env.step(buttons[actions]), envs)


class Row(NamedTuple):
    name: str
    make: Maker
    cores: Sequence[int] = (1, 2)


def table(title: str, rows: Sequence[Row]) -> dict[tuple[str, int], float]:
    """The median of rounds in which all take turns. Threads and processes keep the cores that they were made on."""
    rates: dict[tuple[str, int], list[float]] = {}
    with ExitStack() as stack:
        runners = {}
        for name, make, counts in rows:
            for cores in counts:
                os.sched_setaffinity(0, CORES[:cores])
                runners[name, cores] = make(stack, cores)
                runners[name, cores](SECONDS)
        for _ in range(ROUNDS):
            for (name, cores), run in runners.items():
                os.sched_setaffinity(0, CORES[:cores])
                began = time.perf_counter()
                rates.setdefault((name, cores), []).append(run(SECONDS) / (time.perf_counter() - began))
    medians = {key: statistics.median(values) for key, values in rates.items()}
    print(f"| {title} | One core | Two cores |\n|---|--:|--:|")
    for name, _, counts in rows:
        print(
            f"| {name} |", *(f"{medians[name, cores]:,.0f} |" if cores in counts else "|" for cores in (1, 2))
        )
    print()
    return medians


def family_bytes(process: str = "self") -> int:
    """The memory of a process and its descendants, in which a shared page counts once, and their page tables."""
    folder = Path("/proc", process)
    lines = ((folder / "smaps_rollup").read_text() + (folder / "status").read_text()).splitlines()
    own = sum(int(line.split()[1]) << 10 for line in lines if line.startswith(("Pss:", "VmPTE:")))
    children = " ".join(file.read_text() for file in folder.glob("task/*/children")).split()
    return own + sum(map(family_bytes, children))


def further_megabytes(make: Maker, envs: int) -> float:
    """For each of the `envs` environments of a second batch, once both have played."""
    with ExitStack() as stack:
        sizes, runners = [], []
        for _ in range(2):
            runners.append(make(stack, 1))
            runners[-1](4 * SECONDS)
            sizes.append(family_bytes())
        return (sizes[1] - sizes[0]) / envs / 1e6


def main() -> None:
    vector, bare = f"`Doom-v1`, a vector of {ENVS}", f"ViZDoom {vizdoom.__version__}, a game for each core"
    pool = f"EnvPool {envpool.__version__}, a vector of {ENVS}"
    Path("bench.cfg").write_text(CONFIG)
    # First, while there is no freed memory to use again.
    memory = [
        further_megabytes(*it) for it in ((our_vector, ENVS), (their_vizdoom, 1), (their_envpool, ENVS))
    ]

    print(f"Medians of {ROUNDS} alternating rounds\n")
    steps = table(
        "Steps a second",
        [
            Row(vector, our_vector),
            Row("`Doom-v1`, a vector of 8", partial(our_vector, envs=8)),
            Row("`Doom-v1`, single", our_single, [1]),
            Row(bare, their_vizdoom),
            Row(pool, their_envpool),
            Row("`Doom-v0`, over HTTP, at 320 by 200", partial(our_single, version=0), [1]),
        ],
    )
    table(
        "Forks a second: clone, restore and step",
        [
            Row(vector, partial(our_vector, forks=True)),
            Row("`Doom-v1`, single", partial(our_single, forks=True), [1]),
            Row(bare, partial(their_vizdoom, forks=True)),
        ],
    )
    tasks = [Row(f"`{task}`", partial(our_vector, map=None, task=task), [1]) for task in TASKS]
    rates = table(f"Steps a second of a vector of {ENVS}", [Row("MAP01", our_vector, [1]), *tasks])
    sizes = [Row(f"A vector of {envs}", partial(our_restores, envs=envs), [1]) for envs in (16, 256)]
    table("Restores of one index a second", sizes)
    print("| Memory | `Doom-v1` | ViZDoom | EnvPool |\n|---|--:|--:|--:|")
    print("| MB for each further environment |", *(f"{size:.1f} |" for size in memory))
    print(f"\nOn one core: {steps[vector, 1] / steps[bare, 1]:.2f} times ViZDoom.")
    print(f"The slowest task: {min(rates[it.name, 1] for it in tasks) / rates['MAP01', 1]:.2f} times MAP01.")
    print(f"On two cores: {steps[vector, 2] / steps[vector, 1]:.2f} times our own figure on one.")


if __name__ == "__main__":
    # ViZDoom writes its settings and saves into the working folder.
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        main()
