"""The small tasks, and several players in one game."""

import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

from edgedoom import (
    ACTIONS,
    FIRE,
    TASKS,
    Client,
    Cmd,
    DoomEnv,
    Layout,
    Place,
    Reward,
    Sector,
    Task,
    Tic,
    VectorEnv,
    serve,
)
from edgedoom.multiplayer import parallel_env

SMALL = {"screen": "gray", "size": (64, 40)}


@pytest.mark.parametrize("task", TASKS)
def test_every_seed_starts_and_seeds_differ(task):
    envs = VectorEnv(32, task=task, **SMALL)
    for seed in range(0, 320, 32):
        envs.reset(seed=seed)
        assert len(set(envs.clone_state())) == 32


def towards(env, wanted):
    """The action that turns to the nearest thing of a category, and then fires or walks."""
    actions = list(TASKS[env.task].actions)
    things = [it for it in env.describe(["agent"]).agent["things"] if it["category"] == wanted]
    bearing = things[0]["bearing"] if things else 90
    if abs(bearing) > 8:
        return actions.index(Cmd(turn=768 if bearing > 0 else -768))
    return actions.index(Cmd(buttons=FIRE) if wanted in ("monster", "explosive") else Cmd(forward=50))


@pytest.mark.parametrize(
    ("task", "wanted"),
    [("target", "explosive"), ("centre", "monster"), ("health", "health"), ("corridor", "armor")],
)
def test_a_task_pays_more_for_purpose_than_for_chance(task, wanted):
    env, rng = DoomEnv(task=task, **SMALL), np.random.default_rng(1)
    env.task = task

    def earned(policy):
        total = 0
        for seed in range(8):
            env.reset(seed=seed)
            is_over = False
            while not is_over:
                _, reward, terminated, truncated, _ = env.step(policy())
                total, is_over = total + reward, terminated or truncated
        return total / 8

    assert earned(lambda: towards(env, wanted)) > earned(lambda: rng.integers(env.action_space.n)) + 0.3


def test_home_ends_at_its_goal():
    env = DoomEnv(task="home", **SMALL)
    env.reset(options={"starts": [Place(832, -960, 0)]})
    while not (step := env.step(0))[2]:
        assert not step[3]
    assert step[1] == pytest.approx(1, abs=0.001)


def test_a_task_of_ones_own_opens_on_a_host_that_has_its_wad(tmp_path):
    layout = Layout(["aae"], {"e": Sector(exit=True)})
    env = DoomEnv(task=Task(layout, lambda _: {"starts": [Place(64, -64)]}, Reward(exit=3)), **SMALL)
    env.reset(seed=1)
    env.export_wad(tmp_path / "task.wad")
    with serve("freedoom2.wad", [tmp_path / "task.wad"]) as server, Client(server.url) as doom:
        hosted = doom.step(env.clone_state(), [Tic([ACTIONS[1]], repeat=4)])
    env.step(1)
    assert env.clone_state() == hosted.state
    while not (step := env.step(1))[2]:
        assert not step[3]
    assert step[1] == 3


@pytest.mark.parametrize("players", [2, 4])
def test_pettingzoos_checkers_pass(players):
    parallel_api_test(parallel_env(task="duel", players=players, max_tics=200, **SMALL), num_cycles=100)
    parallel_seed_test(lambda: parallel_env(task="duel", players=players, **SMALL))


def test_a_frag_pays_one_player_and_costs_the_other_who_comes_back():
    env = parallel_env(task="duel", **SMALL)
    views, _ = env.reset(seed=1, options={"starts": [Place(300, -320, 0), Place(400, -320, 90)], "spawn": []})
    assert not np.array_equal(views["player_0"], views["player_1"])
    actions = {"player_0": ACTIONS.index(Cmd(buttons=FIRE)), "player_1": 0}
    while (rewards := env.step(actions)[1])["player_1"] == 0:
        assert env.agents
    assert rewards["player_0"] >= 1 and rewards["player_1"] == -1
    assert env.step(actions)[4]["player_1"]["health"] == 100
