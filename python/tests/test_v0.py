"""The environment as `edgedoom/Doom-v0`."""

import copy
import pickle
import random
from typing import Any

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from edgedoom import ACTIONS, FIRE, USE, Client, Cmd, DoomEnv, NewGame, Reply, Text, Tic, default_reward

# Mostly forward and firing, so that monsters wake and rewards come.
MOVES = [1] * 12 + random.Random(0).choices([1, 1, 10, 10, 9, 5, 6, 11], k=150)


def v0(**options: Any) -> DoomEnv:
    return DoomEnv(**gymnasium.registry["edgedoom/Doom-v0"].kwargs, **options)


def play(env: DoomEnv, actions: list[int]) -> list[Any]:
    return [env.step(action) for action in actions]


@pytest.mark.filterwarnings("error", "ignore:.*Doom-v0 is out of date")
@pytest.mark.parametrize(
    "options", [{}, {"screen": "gray", "buffers": ["depth", "labels"]}, {"screen": "indexed"}]
)
def test_gymnasium_accepts_it(engine: dict[str, str], options: dict[str, Any]) -> None:
    with gymnasium.make("edgedoom/Doom-v0", **engine, render_mode="rgb_array", **options) as env:
        check_env(env.unwrapped)


def test_a_restored_state_repeats_observations_and_rewards(engine: dict[str, str]) -> None:
    env = v0(**engine, skill=4, buffers=["labels"])
    env.reset(seed=1)
    observation, *_, info = play(env, MOVES[:10])[-1]
    state = env.clone_state()
    first = play(env, MOVES[10:])
    assert any(reward for _, reward, *_ in first)

    # Another environment, in the process, that has never been reset.
    other = v0(buffers=["labels"])
    for fork in (env, other):
        assert data_equivalence(fork.restore_state(state), (observation, info), exact=True)
        assert data_equivalence(play(fork, MOVES[10:]), first, exact=True)
        fork.close()


def test_equal_seeds_give_equal_episodes_and_others_differ(engine: dict[str, str]) -> None:
    env = v0(**engine, skill=4, screen="indexed")
    episodes = [[env.reset(seed=seed), *play(env, MOVES), env.reset()] for seed in (5, 6, 5)]
    assert data_equivalence(episodes[0], episodes[2], exact=True)
    assert not data_equivalence(episodes[0], episodes[1], exact=True)
    env.close()


def test_the_time_limit_is_part_of_the_state(engine: dict[str, str]) -> None:
    env = v0(**engine, frame_skip=5, max_tics=15)
    env.reset(options={"map": "E1M3"})
    env.step(0)
    state = env.clone_state()
    for _ in range(2):
        assert [result[2:4] for result in play(env, [0, 0])] == [(False, False), (False, True)]
        env.restore_state(state)
    assert env.reply.map == "E1M3"
    env.close()


def test_a_death_ends_the_episode_even_if_use_starts_the_level_again(
    engine: dict[str, str], doom: Client
) -> None:
    # Rockets into the nearest wall.
    arm = [Tic(events=[Text("idfa")]), Tic([Cmd(turn=-32768, buttons=4 | 4 << 3)]), Tic([Cmd(50)], 70)]
    env = v0(**engine, frame_skip=200, actions=[Cmd(50, buttons=FIRE | USE)])
    env.restore_state(doom.step(NewGame("E1M1", nomonsters=True), arm).state)
    _, reward, terminated, _, info = env.step(0)
    assert terminated and not info["dead"] and reward <= -2
    env.close()


def test_mistakes_are_named(engine: dict[str, str]) -> None:
    with pytest.raises(ValueError, match="'rgba'"):
        v0(**engine, screen="rgba")
    env = v0(**engine)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    env.reset()
    with pytest.raises(ValueError, match="action -1"):
        env.step(-1)
    env.close()


def test_a_copy_goes_on_from_the_same_moment_by_itself(engine: dict[str, str]) -> None:
    with v0(**engine, screen="gray") as env:
        env.reset(seed=3)
        play(env, MOVES[:20])
        copies = [pickle.loads(pickle.dumps(env)), copy.deepcopy(env)]
        expected = play(env, MOVES[:20]), env.reset()
    for other in copies:
        with other:
            assert data_equivalence((play(other, MOVES[:20]), other.reset()), expected, exact=True)


@pytest.mark.filterwarnings("error")
def test_a_recording_from_seed_0_is_unspoiled(engine: dict[str, str]) -> None:
    with v0(**engine) as env:
        env.reset(seed=1, options={"record": True, "seed": 0})
        assert env.reply.recording and env.reply.recording.spoiled is None


def test_it_shows_and_pays_what_the_plain_client_would(engine: dict[str, str], doom: Client) -> None:
    judged: list[Reply] = []
    env = v0(**engine, skill=4, buffers=["depth"])
    own = v0(**engine, skill=4, buffers=["depth"], reward=lambda reply: judged.append(reply) or 7)
    env.reset(options={"seed": 1})
    own.reset(options={"seed": 1})
    reply, rewards = doom.step(NewGame("E1M1", skill=4, seed=1)), set()
    for action in MOVES:
        seen, reward, _, _, info = env.step(action)
        reply = doom.step(reply.state, [Tic([ACTIONS[action]], 4)], observe=["depth"])
        assert data_equivalence(seen, {"screen": reply.frame.rgb(), "depth": reply.depth}, exact=True)
        assert (reward, info) == (default_reward(reply), {"tic": reply.tic, **reply.players[0]._asdict()})
        assert own.step(action)[1] == 7
        assert pickle.dumps(judged[-1]) == pickle.dumps(env.reply) == pickle.dumps(reply)
        rewards.add(reward)
    assert len(rewards) > 3
