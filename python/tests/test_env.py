"""The environment as `edgedoom/Doom-v1`."""

import copy
import json
import os
import pickle
import subprocess

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from edgedoom import ACTIONS, DoomEnv, Engine, NewGame, Screen, StepError, Tic

SMALL = {"screen": "gray", "size": (84, 84)}


def play(env, seed, steps):
    """Observations, rewards and ends."""
    actions = np.random.default_rng(seed).integers(env.action_space.n, size=steps)
    return [(step[0].tobytes(), *step[1:]) for step in map(env.step, actions)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options",
    [
        {},
        {**SMALL, "frame_stack": 4},
        {"buffers": ["depth", "labels"], "size": (100, 60)},
        {"task": "target"},
    ],
)
def test_gymnasiums_checker_passes(options):
    check_env(gymnasium.make("edgedoom/Doom-v1", render_mode="rgb_array", **options).unwrapped)


def test_the_same_actions_give_the_same_states_and_frames_as_over_http(doom):
    env = DoomEnv("E1M3", skill=4, buffers=["depth", "labels"], size=(120, 90))
    env.reset(options={"seed": 7})
    reply = doom.step(NewGame("E1M3", skill=4, seed=7))
    for action in np.random.default_rng(1).integers(len(ACTIONS), size=300):
        seen, _, terminated, _, info = env.step(action)
        tics, screen = [Tic([ACTIONS[action]], repeat=4)], Screen(120, 90, hud=False)
        reply = doom.step(reply.state, tics, observe=["depth", "labels", "agent"], screen=screen)
        assert env.clone_state() == reply.state and info["health"] == reply.players[0].health
        assert np.array_equal(seen["screen"], reply.frame.rgb())
        assert np.array_equal(seen["depth"], reply.depth) and np.array_equal(seen["labels"], reply.labels)
        assert env.describe(["agent"]).agent["things"] == reply.agent["things"]
        if terminated:
            break
    assert reply.tic > 400


def test_a_stack_has_the_last_frames_oldest_first(engine):
    single, stacked = DoomEnv(**SMALL, **engine), DoomEnv(**SMALL, **engine, frame_stack=3)
    frames = [single.reset(seed=1)[0]] * 3
    assert np.array_equal(stacked.reset(seed=1)[0], frames)
    for _ in range(5):
        frames.append(single.step(5)[0])
        assert np.array_equal(stacked.step(5)[0], frames[-3:])
    assert np.array_equal(frames[-1], single.describe(screen=Screen(84, 84, hud=False)).frame.gray())


def test_a_clone_a_copy_and_a_pickle_go_on_alike(engine):
    env = DoomEnv("E1M2", **SMALL, **engine, frame_stack=4)
    env.reset(seed=2)
    play(env, 1, 30)
    state, copies = env.clone_state(), [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    future = play(env, 2, 40)
    env.restore_state(pickle.loads(pickle.dumps(state)))
    assert [play(it, 2, 40) for it in (env, *copies)] == [future] * 3


def test_a_refused_state_or_action_leaves_the_episode_as_it_was(engine):
    env, other = DoomEnv(**SMALL, **engine), DoomEnv("MAP01", **SMALL)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    env.reset(seed=1)
    other.reset(seed=1)
    play(env, 1, 10)
    state = env.clone_state()
    for bad, words in [(b"nonsense", "state"), (b"", "state"), (other.clone_state(), "game data")]:
        with pytest.raises((StepError, ValueError), match=words):
            env.restore_state(bad)
    with pytest.raises(ValueError, match="action"):
        env.step(len(ACTIONS))
    assert env.clone_state() == state


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"map": "E9M9"}, "choose from E1M1"),
        ({"size": (8, 8)}, "64 by 40"),
        ({"screen": "grey"}, "rgb, gray, indexed"),
        ({"frame_stack": 0}, "from 1 to 64"),
        ({"task": "simple"}, "target, centre"),
        ({"info": "all"}, "'numbers' or 'player'"),
        ({"url": "http://127.0.0.1:1", "task": "target"}, "its own game data"),
        ({"iwad": "absent.wad"}, "absent.wad"),
    ],
)
def test_a_bad_option_is_named(options, words):
    with pytest.raises(ValueError, match=words):
        DoomEnv(**options).reset()


def test_an_episode_is_truncated_at_its_limit(engine):
    env = DoomEnv(**SMALL, **engine, max_tics=40)
    env.reset(seed=1)
    assert [env.step(0)[3] for _ in range(10)] == [False] * 9 + [True]


def test_a_demo_replays_to_the_same_world_without_the_forks_that_were_left(tmp_path):
    env = DoomEnv(**SMALL, record=True)
    env.reset(options={"seed": 0})
    play(env, 1, 50)
    state = env.clone_state()
    play(env, 2, 20)
    env.restore_state(state)
    play(env, 3, 50)
    env.export_demo(tmp_path / "run.lmp")
    command = [os.environ.get("EDGEDOOM_BIN", "edgedoom"), "replay", tmp_path / "run.lmp", "--json"]
    replayed = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    assert (replayed["tics"], replayed["world_hash"]) == (400, env.reply.world_hash)


def test_a_link_opens_the_moment():
    env = DoomEnv("E2M2", **SMALL)
    env.reset(seed=1)
    play(env, 1, 10)
    command = [
        os.environ.get("EDGEDOOM_BIN", "edgedoom"),
        "inspect",
        env.link("https://example.org/doom"),
        "--json",
    ]
    assert (
        env.reply.world_hash in subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    )


def test_the_engine_answers_as_a_host_does(doom):
    arguments = NewGame("E1M1"), [Tic([ACTIONS[1]], repeat=35)]
    own, hosted = (
        Engine().step(*arguments, observe=["agent", "explored"]),
        doom.step(*arguments, observe=["agent"]),
    )
    assert (own.state, own.agent) == (hosted.state, hosted.agent) and own.explored
    assert own.agent["text"].startswith("E1M1: you are at")
