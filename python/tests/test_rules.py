"""The rules of Boom, MBF and MBF21."""

from dataclasses import asdict

import pytest
from test_client import as_json

from edgedoom import Client, Cmd, DoomEnv, NewGame


def test_a_complevel_and_its_options_go_and_come_back(doom: Client, url: str) -> None:
    game = NewGame("E1M1", record=True, complevel="mbf21", options={"rngseed": 2**32 - 1, "comp_soul": 1})
    recording = doom.step(game).recording
    expected = as_json(url, {"new": asdict(game)})["recording"]["game"]
    assert recording and (recording.game.complevel, recording.game.options) == (21, expected["options"])
    assert game.options.items() < expected["options"].items()
    with pytest.raises(ValueError, match="complevel is one of"):
        doom.step(NewGame("E1M1", complevel=5))


def test_an_episode_under_mbf21_is_a_demo_with_any_seed_and_fine_turns() -> None:
    with DoomEnv(complevel=21, record=True, actions=[Cmd(forward=50, turn=100)], frame_skip=1) as env:
        env.reset(seed=3)
        env.step(0)
        demo = env.export_demo()
    assert (demo[0], demo[-6:]) == (221, bytes([50, 0, 100, 0, 0, 0x80]))
