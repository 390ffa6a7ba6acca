"""Recordings and clones change nothing and lose nothing."""

import base64
import json
import os
import pickle
import subprocess
import sys
import urllib.request
import zlib

import gymnasium
import numpy as np
import pytest

import edgedoom
from edgedoom import Cmd, DoomEnv, Engine, Reply

SMALL = {"screen": "gray", "size": (84, 84)}
FINE = [Cmd(forward=50, turn=100), Cmd(turn=-30, buttons=1)]


def worlds(env, seed):
    env.reset(seed=seed)
    for action in [0, 1, 0, 0, 1] * 4:
        env.step(action)
    return env.reply.world_hash, env.reply.players[0].angle


@pytest.mark.parametrize("actions", [FINE, None])
def test_recording_changes_nothing_in_play(engine, actions):
    plain, recorded = (DoomEnv(**SMALL, **engine, actions=actions, record=it) for it in (False, True))
    played = [worlds(plain, seed) for seed in range(6)]
    assert played == [worlds(recorded, seed) for seed in range(6)]
    assert len(set(played)) > 3


def test_a_run_that_no_demo_can_hold_is_kept_in_its_link(tmp_path):
    env = DoomEnv(**SMALL, actions=FINE, record=True)
    world, _ = worlds(env, 1)
    clone = env.clone_state()
    env.step(0)
    env.restore_state(clone)
    (tmp_path / "old.lmp").write_bytes(b"old")
    with pytest.raises(ValueError, match="cannot be a demo.*link_to_run"):
        env.export_demo(tmp_path / "old.lmp")
    assert (tmp_path / "old.lmp").read_bytes() == b"old"

    run = base64.urlsafe_b64decode(env.link_to_run().partition("#run=")[2] + "==")
    with Engine() as doom:
        assert run[:9] == b"\1" + bytes.fromhex(doom.info()["game"]["identity"])[:8]
        assert Reply(doom._call("POST", "/v1/step", zlib.decompress(run[9:]))).world_hash == world


def test_a_clone_keeps_its_stack_in_a_file_and_any_host_opens_it(engine, url, tmp_path):
    env, other = (DoomEnv(**SMALL, **engine, frame_stack=4) for _ in range(2))
    env.reset(seed=1)
    seen = [env.step(5)[0] for _ in range(5)][-1]
    (tmp_path / "state").write_bytes(env.clone_state())
    clone = (tmp_path / "state").read_bytes()
    assert (other.restore_state(clone)[0] == seen).all() and (seen[0] != seen[3]).any()

    body = json.dumps({"state": base64.urlsafe_b64encode(clone).decode(), "frame": "none"}).encode()
    request = urllib.request.Request(f"{url.rstrip('/')}/v1/step", body, {"Content-Type": "application/json"})
    with urllib.request.urlopen(request) as response:
        assert json.load(response)["world_hash"] == env.reply.world_hash
    assert len(edgedoom.link(clone)) < 4000


def test_clones_survive_an_array_of_numpys():
    env = DoomEnv(**SMALL)
    env.reset(seed=1)
    clones, ends_in_zero = [], []
    while not any(ends_in_zero):
        assert len(clones) < 3000
        env.step(0)
        clones.append(env.clone_state())
        ends_in_zero.append(env.reply.state[-1] == 0)
    array = np.array(clones)
    assert env.restore_state(array[-1])[1]["tic"] == 4 * len(clones)
    assert env.clone_state() == clones[-1] != array[-1]


def test_a_pickled_clone_with_its_luggage_as_attributes_opens():
    env = DoomEnv(**SMALL)
    env.reset(seed=1)
    env.step(1)
    clone = edgedoom.games.State(env.reply.state)
    clone.is_terminated, clone.demo = True, b""
    assert env.restore_state(pickle.loads(pickle.dumps(clone)))[1]["tic"] == 4


def test_a_vectors_options_last_until_its_next_reset():
    envs = gymnasium.make_vec("edgedoom/Doom-v1", num_envs=2, map="MAP01", max_tics=8, **SMALL)

    def maps():
        for _ in range(7):
            envs.step(np.zeros(2, int))
        return [envs.describe(index).map for index in range(2)]

    envs.reset(seed=1, options={"map": "MAP02"})
    assert maps() == ["MAP02", "MAP02"]
    envs.reset(options={"reset_mask": np.array([True, False])})
    assert maps() == ["MAP01", "MAP02"]


def python(code, **options):
    done = subprocess.run([sys.executable, "-P", "-c", code], check=True, stdout=subprocess.PIPE, **options)
    return done.stdout.decode().strip()


def test_multiplayer_needs_no_import_of_its_own():
    assert python("import edgedoom; print(edgedoom.multiplayer.parallel_env.__name__)") == "MultiplayerEnv"


def test_the_wheels_own_freedoom_is_played_unless_another_is_named(tmp_path):
    for name in ("freedoom1.wad", "freedoom2.wad"):
        (tmp_path / name).write_bytes(b"IWAD but not one")
    code = """
import edgedoom
print([edgedoom.DoomEnv(map).reset()[1]["health"] for map in (None, "MAP01")])
try:
    edgedoom.DoomEnv(iwad="freedoom2.wad")
except ValueError:
    print("refused")
"""
    assert python(code, cwd=tmp_path, env=os.environ | {"DOOMWADDIR": str(tmp_path)}) == "[100, 100]\nrefused"
