"""`edgedoom mcp`, through the official client."""

import asyncio
import base64
import json
import math
import os
import random
import struct
import subprocess

import pytest
from mcp import Client, StdioServerParameters

from edgedoom import Layout, _native

EDGEDOOM = os.environ.get("EDGEDOOM_BIN", "edgedoom")


def session(script, *flags):
    async def run():
        server = StdioServerParameters(command=EDGEDOOM, args=["mcp", *flags], env=dict(os.environ))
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
    looked = await client.call_tool("look")
    assert looked.structured_content is None, "a client would show that in place of the picture"
    text, picture = looked.content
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


def test_a_line_that_is_not_json_is_answered_and_the_next_is_served():
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
    lines = '{"jsonrpc": \n\n' + json.dumps(
        {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    )
    done = subprocess.run(
        [EDGEDOOM, "mcp"], input=lines.encode(), capture_output=True, timeout=120, check=True
    )
    refusal, welcome = map(json.loads, done.stdout.splitlines())
    assert (refusal["id"], refusal["error"]["code"]) == (None, -32700)
    assert welcome["result"]["serverInfo"]["name"] == "edgedoom"


@session
async def test_whole_numbers_may_have_a_point_and_each_map_in_the_schema_opens(client):
    assert await call(client, "new_game", skill=3.0, seed=7.0) == await call(
        client, "new_game", skill=3, seed=7
    )
    words = (await client.list_tools()).tools[0].input_schema["properties"]["map"]["description"]
    names = [word.strip(",.") for word in words.split() if any(map(str.isdigit, word))]
    assert len(names) == 36
    for name in names[::7]:
        assert (await call(client, "new_game", map=name))["map"] == name


def test_shots_are_counted_while_a_blast_throws_the_player_onto_bullets(tmp_path):
    player, barrel, box = (1, 3, 0, 0), (2035, 4, 0, 0), (2048, 2, 0, 0)
    wad = _native.build_wad([("MAP01", Layout(["aaaaaa"], cell=64), [player, barrel, box])])
    (tmp_path / "barrel.wad").write_bytes(wad)

    async def script(client):
        await call(client, "new_game")
        text = (await call(client, "act", fire=10))["text"]
        assert "You took" in text and "90 bullets" in text and "out of ammunition" not in text

    session(script, "--file", str(tmp_path / "barrel.wad"))()
