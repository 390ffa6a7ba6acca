"""The engine in the process and a host, held to each other."""

import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import edgedoom
from edgedoom import ACTIONS, FIRE, Cmd, DoomEnv, NewGame, Place, Reward, Spawn, Text, Tic, VectorEnv
from edgedoom.multiplayer import parallel_env

SMALL = {"screen": "gray", "size": (64, 40)}
PRICES = Reward(*(2.0**-at for at in range(len(Reward._fields))))
FIRING = ACTIONS.index(Cmd(buttons=FIRE))


@pytest.fixture
def ahead(doom):
    """The point that is so far ahead of E1M1's start, which faces east."""
    player = doom.step(NewGame("E1M1")).players[0]
    return lambda distance: ((player.x >> 16) + distance, player.y >> 16)


def alike(envs, call):
    local, hosted = map(call, envs)
    assert data_equivalence(local, hosted, exact=True)
    return local


@pytest.mark.parametrize(
    "options",
    [
        {"hud": True, "size": (100, 60), "aspect": (16, 9)},
        {**SMALL, "frame_stack": 3, "buffers": ["labels", "depth"]},
        {**SMALL, "screen": "indexed", "frame_skip": 7, "autoreset_mode": "SameStep"},
    ],
)
def test_vectors_give_the_same_and_take_each_others_clones(url, ahead, options):
    envs = [VectorEnv(2, url=it, skill=4, max_tics=300, reward=PRICES, **options) for it in (None, url)]
    alike(envs, lambda env: env.reset(seed=1, options={"spawn": [Spawn("imp", *ahead(64), 180)]}))
    rewards, ends = set(), 0
    for at, actions in enumerate(np.random.default_rng(1).choice([1, 5, 9, 9, 10, 11], size=(120, 2))):
        seen, reward, terminated, truncated, _ = alike(envs, lambda env, it=actions: env.step(it))
        rewards, ends = rewards | set(reward), ends + (terminated | truncated).sum()
        if at % 25 == 5:
            for env, states in zip(envs, [it.clone_state() for it in reversed(envs)], strict=True):
                assert data_equivalence(env.restore_state(states)[0], seen, exact=True)
    assert len(rewards) > 4 and ends >= 2


def test_weapons_and_keys_have_the_same_numbers(url, doom):
    armed = doom.step(NewGame("E1M1"), [Tic(events=[Text("idkfa")]), Tic([Cmd(buttons=4 | 4 << 3)], 70)])
    envs = [DoomEnv(url=it, **SMALL) for it in (None, url)]
    _, info = alike(envs, lambda env: env.restore_state(armed.state))
    assert (info["weapon"], info["keys"], info["rockets"]) == (4, 63, 50)


def test_several_players_see_and_earn_the_same(url, ahead):
    envs = [parallel_env(url=it, reward=PRICES, frame_stack=2, **SMALL) for it in (None, url)]
    starts = [Place(*ahead(0)), Place(*ahead(64), 90)]
    alike(envs, lambda env: env.reset(seed=1, options={"starts": starts, "nomonsters": True}))
    steps = [alike(envs, lambda env: env.step({"player_0": FIRING, "player_1": 0})) for _ in range(80)]
    assert steps[-1][4]["player_0"]["frags"] == 1 and steps[-1][4]["player_1"]["health"] == 100


@pytest.mark.parametrize("event", ["kill", "hit", "ammo", "pickup", "frag", "tic"])
def test_each_event_is_counted(engine, ahead, event):
    env = DoomEnv(nomonsters=True, reward=Reward(**{event: 1}), frame_skip=20, **engine, **SMALL)
    env.reset(
        options={"seed": 0, "spawn": [Spawn("zombieman", *ahead(64)), Spawn("health_bonus", *ahead(8))]}
    )
    total = hits = 0
    for action in [FIRING] * 6 + [ACTIONS.index(Cmd(forward=-50))]:
        _, reward, _, _, info = env.step(action)
        total += reward
        hits += sum(it["kind"] == "damage" and it["by"] == 0 for it in env.reply.happenings)
    counts = {"kill": 1, "hit": hits, "ammo": 50 - info["bullets"], "pickup": 1, "frag": 0, "tic": 140}
    assert total == counts[event] and hits and info["bullets"] < 50


def test_without_the_native_module_it_starts_a_server(tmp_path):
    package = Path(edgedoom.__file__).parent
    shutil.copytree(package, tmp_path / "edgedoom", ignore=shutil.ignore_patterns("_native*", "wads"))
    script = """
import copy, pickle, sys
import edgedoom, gymnasium
with gymnasium.make("edgedoom/Doom-v0") as env:
    env.reset(seed=1)
    twin = copy.deepcopy(env)
with twin:
    pickle.dump((twin.step(1), "edgedoom._native" in sys.modules), sys.stdout.buffer)
"""
    alone = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], env=alone, check=True, stdout=subprocess.PIPE)
    env = DoomEnv(hud=True, info="player")
    env.reset(seed=1)
    assert data_equivalence(pickle.loads(done.stdout), (env.step(1), False), exact=True)
