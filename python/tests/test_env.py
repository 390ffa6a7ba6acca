import copy
import pickle
import random
from typing import Any

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from edgedoom import FIRE, USE, Client, Cmd, DoomEnv, NewGame, Text, Tic

# Mostly forward and firing, so that monsters wake and rewards come.
MOVES = [1] * 12 + random.Random(0).choices([1, 1, 10, 10, 9, 5, 6, 11], k=150)


def play(env: DoomEnv, actions: list[int]) -> list[Any]:
    return [env.step(action) for action in actions]


@pytest.mark.filterwarnings("error", "ignore:.*Doom-v0 is out of date")
@pytest.mark.parametrize(
    "options", [{}, {"screen": "gray", "buffers": ["depth", "labels"]}, {"screen": "indexed"}]
)
def test_gymnasium_accepts_it(url: str, options: dict[str, Any]) -> None:
    with gymnasium.make("edgedoom/Doom-v0", url=url, render_mode="rgb_array", **options) as env:
        check_env(env.unwrapped)


def test_a_restored_state_repeats_observations_and_rewards(url: str) -> None:
    env = DoomEnv(url=url, skill=4, buffers=["labels"])
    env.reset(seed=1)
    observation, *_, info = play(env, MOVES[:10])[-1]
    state = env.clone_state()
    first = play(env, MOVES[10:])
    assert any(reward for _, reward, *_ in first)

    # Another environment, on a server of its own, that has never been reset.
    other = DoomEnv(buffers=["labels"])
    for fork in (env, other):
        assert data_equivalence(fork.restore_state(state), (observation, info), exact=True)
        assert data_equivalence(play(fork, MOVES[10:]), first, exact=True)
        fork.close()


def test_equal_seeds_give_equal_episodes_and_others_differ(url: str) -> None:
    env = DoomEnv(url=url, skill=4, screen="indexed")
    episodes = [[env.reset(seed=seed), *play(env, MOVES), env.reset()] for seed in (5, 6, 5)]
    assert data_equivalence(episodes[0], episodes[2], exact=True)
    assert not data_equivalence(episodes[0], episodes[1], exact=True)
    env.close()


def test_the_time_limit_is_part_of_the_state(url: str) -> None:
    env = DoomEnv(url=url, frame_skip=5, max_tics=15)
    env.reset(options={"map": "E1M3"})
    env.step(0)
    state = env.clone_state()
    for _ in range(2):
        assert [result[2:4] for result in play(env, [0, 0])] == [(False, False), (False, True)]
        env.restore_state(state)
    assert env.reply.map == "E1M3"
    env.close()


def test_a_death_ends_the_episode_even_if_use_starts_the_level_again(url: str, doom: Client) -> None:
    # Rockets into the nearest wall.
    arm = [Tic(events=[Text("idfa")]), Tic([Cmd(turn=-32768, buttons=4 | 4 << 3)]), Tic([Cmd(50)], 70)]
    env = DoomEnv(url=url, frame_skip=200, actions=[Cmd(50, buttons=FIRE | USE)])
    env.restore_state(doom.step(NewGame("E1M1", nomonsters=True), arm).state)
    _, reward, terminated, _, info = env.step(0)
    assert terminated and not info["dead"] and reward <= -2
    env.close()


def test_mistakes_are_named(url: str) -> None:
    with pytest.raises(ValueError, match="'rgba'"):
        DoomEnv(url=url, screen="rgba")  # type: ignore[arg-type]
    env = DoomEnv(url=url)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    env.reset()
    with pytest.raises(ValueError, match="action -1"):
        env.step(-1)
    env.close()


def test_a_copy_goes_on_from_the_same_moment_by_itself() -> None:
    with DoomEnv(screen="gray") as env:
        env.reset(seed=3)
        play(env, MOVES[:20])
        copies = [pickle.loads(pickle.dumps(env)), copy.deepcopy(env)]
        expected = play(env, MOVES[:20]), env.reset()
    for other in copies:
        with other:
            assert data_equivalence((play(other, MOVES[:20]), other.reset()), expected, exact=True)


@pytest.mark.filterwarnings("error")
def test_a_recording_that_a_seed_would_spoil_says_what_to_do(url: str) -> None:
    with DoomEnv(url=url) as env:
        with pytest.warns(UserWarning, match='"seed": 0'):
            env.reset(seed=1, options={"record": True})
        env.reset(seed=1, options={"record": True, "seed": 0})
        assert env.reply.recording and env.reply.recording.spoiled is None
