"""Stable-Baselines3, with no wrapper of the user's."""

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import data_equivalence
from stable_baselines3 import PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.torch_layers import NatureCNN
from stable_baselines3.common.vec_env import DummyVecEnv

import edgedoom

SMALL = {"task": "basic", "size": (64, 40)}
KINDS = [
    {"screen": "gray"},
    {"frame_stack": 4, "actions": "buttons"},
    {"screen": "gray", "frame_stack": 4, "channels": "last", "actions": "continuous"},
    {"buffers": ["depth", "labels", "kinds", "automap"], "variables": ["health", "ammo"]},
]
torch.set_num_threads(1)


def single(**options):
    return gymnasium.make("edgedoom/Doom-v1", **{"channels": "first", **SMALL, **options})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", KINDS)
def test_its_checker_passes(options):
    check_env(single(**options))


@pytest.mark.parametrize("options", KINDS)
@pytest.mark.parametrize("make", [single, lambda **options: edgedoom.sb3.make_vec_env(2, **SMALL, **options)])
def test_ppo_trains_a_cnn_for_every_picture(make, options):
    policy = "MultiInputPolicy" if "buffers" in options else "CnnPolicy"
    model = PPO(policy, make(**options), n_steps=16, batch_size=16, n_epochs=1, seed=1, device="cpu")
    networks = [it for it in model.policy.modules() if isinstance(it, NatureCNN)]
    assert len(networks) == 1 + len(options.get("buffers", ()))
    before = networks[0].cnn[0].weight.detach().clone()
    model.learn(32)
    assert not torch.equal(networks[0].cnn[0].weight, before)


@pytest.mark.filterwarnings("error")
def test_a_policy_is_evaluated_as_on_monitored_environments():
    envs = edgedoom.sb3.make_vec_env(2, seed=1, screen="gray", **SMALL)
    rewards, lengths = evaluate_policy(
        PPO("CnnPolicy", envs, device="cpu"), envs, 4, return_episode_rewards=True
    )
    assert len(rewards) == 4 and all(0 < it <= 75 for it in lengths)


@pytest.mark.parametrize("options", [KINDS[0], KINDS[3]])
def test_it_gives_what_their_own_vector_would(options):
    ours = edgedoom.sb3.make_vec_env(3, seed=5, max_tics=60, **SMALL, **options)
    theirs = DummyVecEnv([lambda: Monitor(single(max_tics=60, **options))] * 3)
    theirs.seed(5)

    def plain(it):
        if isinstance(it, dict):
            return {name: plain(part) for name, part in it.items() if name != "t"}
        return [plain(part) for part in it] if isinstance(it, list | tuple) else it

    assert data_equivalence(plain(ours.reset()), plain(theirs.reset()), exact=True)
    ends = []
    for actions in np.random.default_rng(1).integers(4, size=(80, 3)):
        step = ours.step(actions)
        assert data_equivalence(plain(step), plain(theirs.step(actions)), exact=True)
        ends += [info["TimeLimit.truncated"] for info in step[3] if "episode" in info]
    assert set(ends) == {False, True}
    assert ours.env_method("clone_state", indices=1) == [theirs.envs[1].unwrapped.clone_state()]


def test_each_game_takes_its_own_options():
    envs = edgedoom.sb3.make_vec_env(2, screen="gray", size=(64, 40), map="MAP01")
    envs.set_options([{}, {"map": "MAP02"}])
    envs.reset()
    assert [reply.map for reply in envs.env_method("describe")] == ["MAP01", "MAP02"]
