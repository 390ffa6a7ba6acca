"""`edgedoom mcp`, through the official client."""

import asyncio
import base64
import math
import os
import random
import struct
import subprocess

import pytest
from mcp import Client, StdioServerParameters

EDGEDOOM = os.environ.get("EDGEDOOM_BIN", "edgedoom")


def session(script):
    async def run():
        server = StdioServerParameters(command=EDGEDOOM, args=["mcp"], env=dict(os.environ))
        async with Client(server) as client:
            await script(client)

    return lambda: asyncio.run(run())


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


@session
async def test_the_tools_describe_every_argument(client):
    tools = (await client.list_tools()).tools
    assert [tool.name for tool in tools] == ["new_game", "act", "look", "map", "fork", "return_to"]
    for tool in tools:
        assert tool.description and all(it["description"] for it in tool.input_schema["properties"].values())


@session
async def test_a_move_goes_as_far_as_asked_and_stops(client):
    rng = random.Random(1)
    facts = await call(client, "new_game", nomonsters=True)
    for _ in range(40):
        way = rng.choice([it for it in facts["around"] if it["distance"] > 20])
        before, length = facts["place"], rng.uniform(4, way["distance"] - 8)
        facts = await call(client, "act", turn=way["bearing"], move=length)
        after = facts["place"]
        assert (after["angle"] - before["angle"] - way["bearing"]) % 360 == 0
        assert math.dist((before["x"], before["y"]), (after["x"], after["y"])) == pytest.approx(length, abs=3)
        rested = (await call(client, "act", wait=1))["place"]
        assert math.dist((rested["x"], rested["y"]), (after["x"], after["y"])) <= 1.5


@session
async def test_a_sidestep_goes_left_and_a_wall_is_reported(client):
    start = (await call(client, "new_game", nomonsters=True))["place"]
    assert start["angle"] == 0
    place = (await call(client, "act", sidestep=20))["place"]
    assert (place["x"], place["y"]) == (start["x"], start["y"] + 20)
    facts = await call(client, "act", turn=180, move=1000)
    assert "You stopped" in facts["text"] and facts["ahead"]["blocks"] and facts["ahead"]["distance"] < 2


@session
async def test_shots_are_counted_and_weapons_changed(client):
    await call(client, "new_game", nomonsters=True)
    assert "49 bullets" in (await call(client, "act", fire=True))["text"]
    assert "46 bullets" in (await call(client, "act", fire=3, wait=2))["text"]
    assert (await call(client, "act", weapon="fist", fire=1))["weapon"] == "fist"
    assert "45 bullets" in (await call(client, "act", weapon="pistol", fire=1))["text"]


@session
async def test_look_and_map_show_the_place_and_take_no_time(client):
    began = await call(client, "new_game", map="e1m2")
    text, picture = (await client.call_tool("look")).content
    assert text.text == began["text"] and picture.mime_type == "image/png"
    assert struct.unpack_from(">II", base64.b64decode(picture.data), 16) == (640, 480)
    for arguments in ({}, {"radius": 128}):
        chart = "".join((await client.call_tool("map", arguments)).content[0].text.splitlines()[2:])
        assert chart.count("@") == 1 and (arguments or "#" in chart)
    assert await call(client, "look", picture=False) == began


@session
async def test_a_fork_gives_the_same_future_every_time(client):
    await call(client, "new_game", skill=4)
    handle = (await call(client, "fork"))["handle"]
    first = await call(client, "act", move=400, fire=2, wait=5)
    await call(client, "new_game", map="E2M1")
    assert (await call(client, "return_to", handle=handle))["map"] == "E1M1"
    assert await call(client, "act", move=400, fire=2, wait=5) == first


@session
async def test_bad_arguments_say_what_is_allowed_and_change_nothing(client):
    async def refusal(tool, arguments):
        result = await client.call_tool(tool, arguments)
        assert result.is_error
        return result.content[0].text

    for tool in ("act", "look", "map", "fork"):
        assert "call new_game first" in await refusal(tool, {})
    began = await call(client, "new_game")
    await call(client, "fork")
    for tool, arguments, words in [
        ("jump", {}, "choose from new_game, act"),
        ("new_game", {"map": "MAP01"}, "choose from E1M1, E1M2"),
        ("new_game", {"skill": 0}, "from 1 to 5"),
        ("new_game", {"seed": 256}, "From 0 to 255"),
        ("act", {"forward": 1}, "- move: Map units"),
        ("act", {"turn": "left"}, "- turn: Degrees"),
        ("act", {"turn": 10, "move": 1e9}, "from -1024 to 1024"),
        ("act", {"wait": -1}, "from 0 to 10"),
        ("act", {"fire": 11}, "from 0 to 10"),
        ("act", {"fire": "yes"}, "a number of shots"),
        ("act", {"weapon": "bfg"}, "choose from fist, pistol"),
        ("map", {"radius": 1}, "from 128 to 32768"),
        ("fork", {"name": "a"}, "takes no arguments"),
        ("return_to", {}, "- handle:"),
        ("return_to", {"handle": "f0"}, "from f1 to f1"),
    ]:
        assert words in await refusal(tool, arguments)
    assert await call(client, "look", picture=False) == began


@session
async def test_the_longest_act_fits_in_a_request(client):
    await call(client, "new_game", nomonsters=True)
    assert (await call(client, "act", turn=-360, move=1024, sidestep=9, use=True, fire=10, wait=10))[
        "tic"
    ] > 500


def test_it_ends_quietly_with_its_input():
    done = subprocess.run([EDGEDOOM, "mcp"], input=b"", capture_output=True, timeout=120, check=True)
    assert done.stdout == b""
