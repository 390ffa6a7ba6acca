"""Finishes a level through the MCP tools alone. It needs the package `mcp`, and knows none of DOOM's numbers.

    python explore.py [MAP] [the arguments of `edgedoom mcp`]

It keeps a fork for each place that it has reached, returns to the most promising one, and tries a way on from there.
"""

import asyncio
import heapq
import itertools
import math
import os
import sys
from collections.abc import Iterator
from typing import Any

from mcp import Client, StdioServerParameters

Facts = dict[str, Any]
Plan = list[dict[str, Any]]
STRIDE = 96
NEAR = 200


class Player:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.calls = 0

    async def call(self, tool: str, **arguments: Any) -> Facts:
        self.calls += 1
        result = await self.client.call_tool(tool, arguments)
        if result.is_error:
            raise RuntimeError(result.content)
        return dict(result.structured_content)

    async def fight(self, facts: Facts) -> Facts:
        for _ in range(8):
            near = [it for it in facts["things"] if it["category"] == "monster" and it["distance"] < 2 * NEAR]
            if not near or facts["health"] <= 0:
                break
            facts = await self.call("act", turn=near[0]["bearing"], fire=1)
        return facts


def ahead_of(place: Facts, bearing: float, distance: float) -> tuple[float, float]:
    angle = math.radians(place["angle"] + bearing)
    return place["x"] + distance * math.cos(angle), place["y"] + distance * math.sin(angle)


def cell(x: float, y: float) -> tuple[int, int]:
    return int(x // 64), int(y // 64)


def options(facts: Facts) -> Iterator[tuple[object, tuple[float, float], Plan]]:
    """What could be tried here: a name under which it is tried once, where it leads, and its acts."""
    place, colours = facts["place"], {key.partition("_")[0] for key in facts["keys"]}
    for thing in facts["things"]:
        if thing["category"] in ("key", "weapon") and thing["distance"] < NEAR:
            goal = ahead_of(place, thing["bearing"], thing["distance"])
            yield (
                (thing["id"], cell(place["x"], place["y"])),
                goal,
                [{"turn": thing["bearing"], "move": thing["distance"]}],
            )
    for it in facts["features"]:
        if it["in_sight"] and it["distance"] < STRIDE and it["by"] == "use" and it["key"] in (None, *colours):
            press = {"turn": it["bearing"], "move": max(it["distance"] - 24, 0), "use": True, "wait": 1.2}
            name = it["id"], it["bearing"] // 90, cell(place["x"], place["y"])
            if it["kind"] == "lift":
                yield name, (it["x"], it["y"]), [press, {"move": 64, "wait": 5}]
            elif it["name"] != "open door":
                yield name, (it["x"], it["y"]), [press, {"move": STRIDE}]
    for way in facts["around"]:
        distance = min(way["distance"], STRIDE) if way["blocks"] else STRIDE
        if distance >= 32:
            goal = ahead_of(place, way["bearing"], distance)
            yield (cell(*goal), place["z"] // 32), goal, [{"turn": way["bearing"], "move": distance}]


async def finish(player: Player, level: str, most_calls: int = 30_000) -> Facts:
    facts = await player.call("new_game", map=level, skill=1)
    queue: list[tuple[Any, ...]] = []
    tried: set[object] = set()
    reached: set[object] = set()
    goals: dict[object, tuple[float, float]] = {}
    order, switches = itertools.count(), frozenset[int]()
    while facts["phase"] == "level" and player.calls < most_calls:
        place, progress = facts["place"], (len(facts["keys"]), len(switches))
        here = progress, cell(place["x"], place["y"]), place["z"] // 32
        if facts["health"] > 30 and here not in reached:
            reached.add(here)
            handle = (await player.call("fork"))["handle"]
            goals |= {it["id"]: (it["x"], it["y"]) for it in facts["features"] if it["kind"] == "exit"}
            for name, goal, plan in options(facts):
                to_go = min((math.dist(goal, it) for it in goals.values()), default=0)
                rank = -progress[0], -progress[1], to_go, -next(order)
                heapq.heappush(queue, (rank, (progress, name), handle, switches, plan))
        while queue[0][1] in tried:
            heapq.heappop(queue)
        _, name, handle, switches, plan = heapq.heappop(queue)
        tried.add(name)
        await player.call("return_to", handle=handle)
        for act in plan:
            facts = await player.call("act", **act)
            if facts["phase"] != "level":
                return facts
            # A switch that works once is no longer listed when it has worked.
            if act.get("use") and all(it["id"] != name[1][0] for it in facts["features"]):
                switches |= {name[1][0]}
        facts = await player.fight(facts)
    return facts


async def main(level: str = "E1M1", *data: str) -> None:
    command = os.environ.get("EDGEDOOM_BIN", "edgedoom")
    async with Client(
        StdioServerParameters(command=command, args=["mcp", *data], env=dict(os.environ))
    ) as client:
        player = Player(client)
        facts = await finish(player, level)
    print(f"{facts['text']}\n{player.calls} calls, and {facts['tic'] / 35:.0f} seconds of play.")
    sys.exit(facts["phase"] == "level")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
