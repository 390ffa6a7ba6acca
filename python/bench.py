"""Steps a second of edgedoom's Gymnasium environment beside ViZDoom's engine, in one run.

Both play Freedoom Phase 2's MAP01 at skill 3 with the same random actions, and hand Python an RGB frame
of 320 by 200 with the status bar. ViZDoom is called directly, which spares it its own Gymnasium wrapper.
"""

import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir
from typing import Any, NamedTuple

import vizdoom  # type: ignore[import-not-found, unused-ignore]

from edgedoom import ACTIONS, FIRE, USE, DoomEnv

ROUNDS = 7
STEPS = 1000
FORKS = 50


class Engine(NamedTuple):
    step: Callable[[int], object]
    fork: Callable[[], object]


def ours(stack: ExitStack, iwad: str, frame_skip: int) -> Engine:
    env = stack.enter_context(DoomEnv("MAP01", iwad=iwad, frame_skip=frame_skip))
    assert isinstance(env, DoomEnv)
    env.reset(seed=1)

    def step(action: int) -> object:
        observation, _, terminated, truncated, _ = env.step(action)
        return env.reset() if terminated or truncated else observation

    return Engine(step, lambda: env.restore_state(env.clone_state()))


def theirs(stack: ExitStack, iwad: str, frame_skip: int) -> Engine:
    game: Any = vizdoom.DoomGame()
    game.set_doom_game_path(iwad)
    game.set_doom_map("map01")
    game.set_doom_skill(3)
    game.set_screen_resolution(vizdoom.ScreenResolution.RES_320X200)
    game.set_screen_format(vizdoom.ScreenFormat.RGB24)
    game.set_render_hud(True)
    game.set_window_visible(False)
    game.set_episode_timeout(35 * 60 * 5)
    game.set_seed(1)
    buttons = "MOVE_FORWARD_BACKWARD_DELTA MOVE_LEFT_RIGHT_DELTA TURN_LEFT_RIGHT_DELTA ATTACK USE"
    game.set_available_buttons([getattr(vizdoom.Button, name) for name in buttons.split()])
    game.init()
    stack.callback(game.close)
    actions = [
        [cmd.forward, cmd.side, -cmd.turn * 360 / 65536, cmd.buttons == FIRE, cmd.buttons == USE]
        for cmd in ACTIONS
    ]

    def step(action: int) -> object:
        game.make_action(actions[action], frame_skip)
        if game.is_episode_finished():
            game.new_episode()
        return game.get_state().screen_buffer

    def fork() -> object:
        game.save("fork.zds")
        game.load("fork.zds")
        return game.get_state()

    return Engine(step, fork)


def rounds(engine: Engine, forking: bool) -> Iterator[float]:
    choices = random.Random(1)
    while True:
        actions = choices.choices(range(len(ACTIONS)), k=FORKS if forking else STEPS)
        began = time.perf_counter()
        for action in actions:
            if forking:
                engine.fork()
            engine.step(action)
        yield len(actions) / (time.perf_counter() - began)


def main() -> None:
    # ViZDoom's package carries a copy of Freedoom, which gives both the same data.
    iwad = os.path.join(os.path.dirname(vizdoom.__file__), "freedoom2.wad")
    print(f"Steps a second, medians of {ROUNDS} alternating rounds; ViZDoom {vizdoom.__version__}\n")
    print("| Step | edgedoom | ViZDoom |\n|---|--:|--:|")
    for name, frame_skip, forking in (
        ("1 tic", 1, False),
        ("4 tics", 4, False),
        ("Clone, restore, 4 tics", 4, True),
    ):
        # ViZDoom writes its settings and saves into the working folder.
        with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
            engines = [ours(stack, iwad, frame_skip)]
            stack.enter_context(chdir(folder))
            engines.append(theirs(stack, iwad, frame_skip))
            runs = [rounds(engine, forking) for engine in engines]
            rates = [[next(run) for run in runs] for _ in range(ROUNDS)]
        print(f"| {name} |", *(f"{statistics.median(column):,.0f} |" for column in zip(*rates, strict=True)))


if __name__ == "__main__":
    main()
