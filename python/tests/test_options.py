"""Kinds of action, layouts of observations, and the fields of a new game."""

import dataclasses
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from pettingzoo.test import parallel_api_test

from edgedoom import (
    BUTTONS,
    FIRE,
    KINDS,
    USE,
    Cmd,
    DoomEnv,
    Inventory,
    NewGame,
    Place,
    Reward,
    Script,
    Spawn,
    Spawner,
    StepError,
    Until,
    VectorEnv,
)  # fmt: skip
from edgedoom.multiplayer import parallel_env

SMALL = {"screen": "gray", "size": (64, 40)}
BUFFERS = ["depth", "labels", "kinds", "automap"]
# Ahead of MAP01's start.
AHEAD = (-64, -224, 64, -160)


def ran(env, action):
    env.step(action)
    return env.reply.cmds[0][0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options",
    [
        {"actions": "buttons", "channels": "first", "frame_stack": 2},
        {
            "actions": "continuous",
            "channels": "last",
            "buffers": BUFFERS,
            "variables": ["x", "angle", "ammo"],
        },
        {"task": "defend_the_center", "variables": ["health"], "normalize": True},
    ],
)
def test_gymnasiums_checker_passes(options):
    check_env(gymnasium.make("edgedoom/Doom-v1", size=(64, 40), **options).unwrapped)


def test_buttons_are_pressed_at_once():
    env = DoomEnv(actions="buttons", **SMALL)
    env.reset(seed=1)
    for names, cmd in [
        ([], Cmd()),
        (["forward", "strafe_left", "turn_right", "fire"], Cmd(25, -24, -512, FIRE)),
        (["back", "strafe_right", "turn_left", "use", "run"], Cmd(-50, 40, 1280, USE)),
        (["forward", "back", "weapon3", "weapon5"], Cmd(buttons=4 | 2 << 3)),
    ]:
        assert ran(env, np.isin(BUTTONS, names)) == cmd


def test_chosen_buttons_are_numbered_as_vizdoom_numbers_them():
    env = DoomEnv(buttons=["strafe_left", "strafe_right", "fire"], **SMALL)
    env.reset(seed=1)
    assert [ran(env, it) for it in range(4)] == [Cmd(), Cmd(buttons=FIRE), Cmd(side=24), Cmd(side=-24)]


def test_continuous_actions_are_shares_of_full_tilt():
    env = DoomEnv(actions="continuous", **SMALL)
    env.reset(seed=1)
    assert ran(env, np.array([0.5, -0.25, 0.125, 0.1, 0], np.float32)) == Cmd(25, -10, 256, FIRE)
    assert ran(env, [-7, np.inf, -1, -1, 1]) == Cmd(-50, 40, -2048, USE)


@pytest.mark.parametrize("actions", [None, "buttons", "continuous"])
def test_any_environment_takes_a_cmd(engine, actions):
    options, cmd = {"actions": actions, **engine, **SMALL}, Cmd(7, -9, 1234, FIRE)
    env, envs, party = DoomEnv(**options), VectorEnv(2, **options), parallel_env(**options)
    for it in (env, envs, party):
        it.reset(seed=1)
    envs.step([envs.single_action_space.sample(), cmd])
    party.step({"player_0": party.action_space("player_0").sample(), "player_1": cmd})
    assert ran(env, cmd) == envs.describe(1).cmds[0][0] == party.describe("player_0").cmds[0][1] == cmd
    envs.step(envs.action_space.sample())


@pytest.mark.parametrize(
    ("options", "action"),
    [
        ({}, 1.5),
        ({}, Cmd(forward=200)),
        ({"record": True}, Cmd(turn=100)),
        ({"actions": "buttons"}, [0, 1]),
        ({"actions": "buttons", "buttons": ["fire", "use"]}, [0, 2]),
        ({"actions": "buttons"}, 3),
        ({"actions": "continuous"}, [0, 0, np.nan, 0, 0]),
        ({"actions": "continuous"}, np.zeros((2, 5))),
    ],
)
def test_a_bad_action_is_refused_and_steps_nothing(options, action):
    env = DoomEnv(**options, **SMALL)
    env.reset(seed=1)
    state = env.clone_state()
    with pytest.raises(ValueError, match="action"):
        env.step(action)
    assert env.clone_state() == state


@pytest.mark.parametrize("screen", ["rgb", "gray"])
@pytest.mark.parametrize("frames", [1, 3])
def test_channels_hold_each_frames_colours_oldest_first(screen, frames):
    options = {"screen": screen, "size": (64, 40), "frame_stack": frames, "buffers": BUFFERS, "map": "MAP01"}
    envs = [VectorEnv(2, channels=it, **options) for it in (None, "first", "last")]
    for env in envs:
        env.reset(seed=1)
    for _ in range(3):
        plain, first, last = (env.step([5, 7])[0] for env in envs)
    assert first in envs[1].observation_space and last in envs[2].observation_space
    for name, plane in plain.items():
        pictures = np.concatenate(list(plane[1].reshape(frames, 40, 64, -1)), axis=2)
        expected = np.minimum(pictures // 8 if name == "depth" else pictures, 255).astype(np.uint8)
        assert data_equivalence(last[name][1], expected, exact=True) and expected.std() > 0
        assert data_equivalence(first[name][1], np.moveaxis(expected, 2, 0), exact=True)


def test_normalized_pictures_go_from_0_to_1():
    plain, scaled = (DoomEnv(channels="last", normalize=it, **SMALL).reset(seed=1)[0] for it in (False, True))
    assert scaled.dtype == np.float32 and np.array_equal(np.round(scaled * 255), plain)


def test_variables_are_in_map_units_and_degrees(engine):
    script = Script(Inventory(["shotgun", "pistol"], ["red_card"], health=42, armor=7, shells=9))
    names = ["x", "y", "angle", "health", "armor", "ammo", "bullets", "keys", "dead"]
    env = DoomEnv("E1M1", variables=names, script=script, starts=[Place(-96, 304, 90)], **engine, **SMALL)
    assert env.reset()[0]["variables"].tolist() == [-96, 304, 90, 42, 7, 9, 50, 4, 0]


def test_both_engines_give_the_same_buffers_and_rewards(url):
    script = Script(spawners=[Spawner("imp", (-110, 290, -80, 320), 180, every=20, most=3, health=1)])
    options = {"buffers": BUFFERS, "variables": ["ammo"], "script": script, "size": (64, 40), "max_tics": 120}
    prices = Reward(kill=1, ammo=0.1, east=0.01)
    envs = [VectorEnv(2, url=it, reward=prices, autoreset_mode="SameStep", **options) for it in (None, url)]
    assert data_equivalence(*(it.reset(seed=1) for it in envs), exact=True)
    for at, actions in enumerate(np.random.default_rng(1).choice([1, 5, 6, 9], size=(40, 2))):
        assert data_equivalence(*(it.step(actions) for it in envs), exact=True)
        if at == 20:
            assert data_equivalence(*(it.restore_state(envs[0].clone_state(0), 1) for it in envs), exact=True)


def test_a_kind_keeps_its_value_and_a_thing_its_id():
    env, known = DoomEnv(task="defend_the_line", buffers=["labels", "kinds"], size=(160, 100)), {}
    env.reset(seed=1)
    for action in np.random.default_rng(1).integers(4, size=80):
        env.restore_state(env.clone_state())
        seen = env.step(action)[0]
        for it in env.reply.things:
            assert {KINDS[kind] for kind in seen["kinds"][seen["labels"] == it["label"]]} == {it["type"]}
            kind, labels = known.setdefault(it["id"], (it["type"], set()))
            assert kind == it["type"]
            labels.add(it["label"])
        assert np.array_equal(seen["kinds"][seen["labels"] < 16], seen["labels"][seen["labels"] < 16])
    assert {kind for kind, _ in known.values()} >= {"imp", "demon", "imp_fireball"}
    assert max(len(labels) for _, labels in known.values()) > 2


def test_the_table_names_every_kind_that_can_be_spawned():
    env, shown = DoomEnv(task="basic", buffers=["kinds"], script=Script(), complevel=21), 0
    for value, name in KINDS.items():
        try:
            kinds = env.reset(options={"spawn": [Spawn(name, 300, -360)]})[0]["kinds"]
        except StepError as refusal:
            assert "cannot spawn" in refusal.detail
        else:
            assert set(kinds[kinds >= 16]) <= {value}
            shown += value in kinds
    assert shown > 100


def test_the_automap_moves_with_the_player_and_changes_no_state():
    env, plain = DoomEnv("MAP01", buffers=["automap"], **SMALL), DoomEnv("MAP01", **SMALL)
    maps = [env.reset(seed=1)[0]["automap"]]
    plain.reset(seed=1)
    for _ in range(10):
        seen = env.step(1)[0]
        assert np.array_equal(seen["screen"], plain.step(1)[0]) and env.clone_state() == plain.clone_state()
        maps.append(seen["automap"])
    assert all(20 < np.count_nonzero(it) < it.size / 2 and it[19:21, 31:33].max() > 200 for it in maps)
    assert not np.array_equal(maps[0], maps[-1])


@pytest.mark.parametrize("make", [DoomEnv, VectorEnv])
def test_every_field_of_a_new_game_is_an_option(make):
    fields = {
        "map": "MAP01", "skill": 4, "players": 1, "mode": "altdeath", "nomonsters": True, "fast": True,
        "respawn": True, "seed": 7, "record": False, "netgame": True, "frag_limit": 3, "time_limit": 2,
        "starts": [Place(-192, -160, 30)], "spawn": [Spawn("imp", 64, -192)], "complevel": 21,
        "options": {"comp_pursuit": 0}, "script": Script(spawners=[Spawner("clip", AHEAD)], seed=1),
    }  # fmt: skip
    assert list(fields) == [it.name for it in dataclasses.fields(NewGame)]
    built, told = make(**fields, **SMALL), make(map="MAP01", complevel=21, **SMALL)
    built.reset(seed=1)
    told.reset(seed=2, options=fields)
    assert built.clone_state() == told.clone_state()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"actions": "all"}, "'buttons' or 'continuous'"),
        ({"buttons": ["jump"]}, "forward, back"),
        ({"buttons": ["fire"], "actions": "continuous"}, "buttons goes with"),
        ({"channels": 0}, "'first' or 'last'"),
        ({"variables": "health"}, "a list of tic, x"),
        ({"buffers": ["audio"]}, "depth, labels, kinds, automap"),
        ({"frameskip": 4}, "no option 'frameskip'"),
        ({"script": {}}, "edgedoom.Script"),
        ({"script": Script(), "record": True}, "cannot be recorded"),
        ({"script": Script(Inventory(["sword"]))}, 'no weapon "sword"'),
        ({"script": Script(Inventory(health=-1))}, "inventory: .*0 to 65535"),
        (
            {"script": Script(spawners=[Spawner("dragon", AHEAD)])},
            r'spawners\[0\]: this game cannot spawn "dragon"',
        ),
        ({"script": Script(spawners=[Spawner("imp", (9000, 9000, 9001, 9001), at=50)])}, "outside the map"),
        ({"script": Script(spawners=[Spawner("clip", AHEAD, count=1025)])}, "64 and 1024"),
    ],
)
def test_a_bad_option_is_named(options, words):
    with pytest.raises((ValueError, TypeError, StepError), match=words):
        DoomEnv("MAP01", **options).reset()


def test_a_script_ends_the_episode_as_an_exit_does():
    env = DoomEnv("MAP01", script=Script(until=Until(tics=10)), reward=Reward(exit=5), **SMALL)
    env.reset(seed=1)
    assert [env.step(0)[1:3] for _ in range(3)] == [(0, False), (0, False), (5, True)]


def test_a_reward_function_that_needs_an_index_is_told_it():
    def paid(reward):
        envs = VectorEnv(3, reward=reward, **SMALL)
        envs.reset(seed=1)
        return envs.step([0, 0, 0])[1].tolist()

    assert paid(lambda reply, index: 10 * index + reply.tic) == [4, 14, 24]
    assert paid(lambda reply: reply.tic) == paid(lambda reply, scale=1: scale * reply.tic) == [4, 4, 4]
    party = parallel_env(reward=lambda _, seat: seat, **SMALL)
    party.reset(seed=1)
    assert party.step({"player_0": 0, "player_1": 0})[1] == {"player_0": 0, "player_1": 1}


def test_several_players_take_the_same_options():
    options = {"actions": "buttons", "channels": "last", "variables": ["frags"], "buffers": ["automap"]}
    env = parallel_env(
        task="duel", max_tics=80, script=Script(Inventory(["bfg"], cells=80)), **options, **SMALL
    )
    parallel_api_test(env, num_cycles=30)
    seen, infos = pickle.loads(pickle.dumps(env)).reset(seed=1)
    assert seen["player_1"] in env.observation_space("player_1") and infos["player_1"]["cells"] == 80
