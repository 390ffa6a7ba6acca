"""The vector environment, held to Gymnasium's own."""

import multiprocessing
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from edgedoom import DoomEnv, StepError, VectorEnv

OPTIONS = {"task": "target", "screen": "gray", "size": (64, 40), "frame_stack": 2, "max_tics": 60}


def test_observations_have_their_shape_and_are_not_written_over():
    envs = gymnasium.make_vec(
        "edgedoom/Doom-v1", num_envs=8, map="MAP01", iwad="freedoom2.wad", screen="gray", size=(84, 84),
        frame_stack=4, frame_skip=4, threads=1,
    )  # fmt: skip
    observations, _ = envs.reset(seed=1)
    assert isinstance(envs, VectorEnv) and observations.shape == (8, 4, 84, 84)
    assert observations in envs.observation_space
    before = observations.copy()
    assert not np.array_equal(envs.step(np.full(8, 5))[0], before) and np.array_equal(observations, before)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("threads", [1, 3])
def test_it_gives_what_gymnasiums_own_would(mode, threads):
    ours = VectorEnv(5, threads=threads, autoreset_mode=mode, **OPTIONS)
    theirs = SyncVectorEnv([lambda: DoomEnv(**OPTIONS)] * 5, autoreset_mode=mode)
    assert data_equivalence(ours.reset(seed=4), theirs.reset(seed=4), exact=True)
    ends = 0
    for actions in np.random.default_rng(1).integers(3, size=(100, 5)):
        mine, other = ours.step(actions), theirs.step(actions)
        assert data_equivalence(mine, other, exact=True)
        is_over = mine[2] | mine[3]
        ends += is_over.sum()
        if mode is AutoresetMode.DISABLED and is_over.any():
            assert data_equivalence(
                *(it.reset(options={"reset_mask": is_over})[0] for it in (ours, theirs)), exact=True
            )
    assert ends > 25


def test_one_or_all_are_cloned_and_restored():
    envs = VectorEnv(3, **OPTIONS)
    first, _ = envs.reset(seed=1)
    states = envs.clone_state()
    later = envs.step([0, 1, 0])[0]
    assert np.array_equal(envs.restore_state(states[2], 1)[0], [later[0], first[2], later[2]])
    assert np.array_equal(envs.restore_state([states[0], None, None])[0], [first[0], first[2], later[2]])
    assert np.array_equal(envs.restore_state(states[1])[0], [first[1]] * 3)
    assert envs.clone_state() == [states[1]] * 3


def test_a_pickle_goes_on_alike_through_resets():
    envs = VectorEnv(3, **OPTIONS)
    envs.reset(seed=1)
    for actions in np.random.default_rng(2).integers(3, size=(40, 3)):
        twin = pickle.loads(pickle.dumps(envs))
        assert data_equivalence(twin.step(actions), envs.step(actions), exact=True)


def test_it_goes_on_in_a_forked_child_which_has_none_of_its_threads():
    envs, forks = VectorEnv(4, threads=2, **OPTIONS), multiprocessing.get_context("fork")
    envs.reset(seed=1)
    results = forks.Queue()
    forks.Process(target=lambda: results.put(envs.step([0] * 4)), daemon=True).start()
    assert data_equivalence(results.get(timeout=60), envs.step([0] * 4), exact=True)


def test_misuse_is_refused_and_loses_nothing():
    envs = VectorEnv(2, autoreset_mode="Disabled", **OPTIONS)
    envs.reset(seed=1)
    states = envs.clone_state()
    for actions in ([0], [0.5, 1], [0, 3], [-1, 0]):
        with pytest.raises(ValueError, match="action"):
            envs.step(actions)
    with pytest.raises(StepError, match="state"):
        envs.restore_state([states[1], b"nonsense"])
    assert envs.clone_state(1) == states[1]
    with pytest.raises(gymnasium.error.ResetNeeded):
        for _ in range(20):
            envs.step([0, 0])
    envs.close()
    with pytest.raises(gymnasium.error.ClosedEnvironmentError):
        envs.reset()


@pytest.mark.parametrize("options", [{}, {"screen": "rgb", "channels": "last", "variables": ["tic"]}])
def test_restoring_one_gives_what_restoring_all_would_and_spoils_nothing_that_is_kept(options):
    envs, other = (VectorEnv(5, **OPTIONS | options) for _ in range(2))
    envs.reset(seed=1)
    rng, states, kept = np.random.default_rng(1), envs.clone_state(), []
    for _ in range(200):
        if rng.random() < 0.15:
            envs.step(rng.integers(3, size=5))
            states += envs.clone_state()
        result = envs.restore_state(states[rng.integers(len(states))], int(rng.integers(5)))
        expected = other.restore_state(envs.clone_state())
        assert data_equivalence(result, expected, exact=True)
        if rng.random() < 0.2:
            kept.append([(it["screen"] if options else it)[2:4][0] for it in (result[0], expected[0])])
    assert all(np.array_equal(*pair) for pair in kept)


def test_restoring_one_asks_the_engine_for_no_other(monkeypatch):
    envs, asked = VectorEnv(20, **OPTIONS), []
    envs.reset(seed=1)
    state, run = envs.clone_state(0), envs._games.run
    monkeypatch.setattr(envs._games, "run", lambda *it: asked.append(it[2]) or run(*it))
    for index in range(20):
        observations, _ = envs.restore_state(state, index)
    assert (
        asked[2:] == [[index - 1, index] for index in range(2, 20)]
        and (observations == observations[0]).all()
    )
