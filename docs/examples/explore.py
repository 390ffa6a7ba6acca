"""Finishes a level through the MCP tools alone. It needs the package `mcp`, and knows no map.

    python explore.py [MAP] [the arguments of `edgedoom mcp`]

It shoots what is near, goes to any exit, key or new switch that it has a way to, and otherwise explores.
"""

import asyncio
import os
import sys
from collections import Counter
from typing import Any

from mcp import Client, StdioServerParameters

Facts = dict[str, Any]
MOST_CALLS = 200
RANGE = 600


def is_fair_game(thing: Facts, facts: Facts) -> bool:
    """Whether it is a monster that is worth a shot, and one that would not set off a barrel at hand."""
    reach = 100 if facts["weapon"] in ("fist", "chainsaw") else RANGE
    is_threat = thing["distance"] < reach or (reach == RANGE and thing == (facts["hurt"] or {}).get("by"))
    is_level = abs(thing["above"]) < thing["distance"] / 2 + 24
    barrels = [it for it in facts["things"] if it["category"] == "explosive" and it["distance"] < 200]
    is_safe = all(abs((it["bearing"] - thing["bearing"] + 180) % 360 - 180) > 30 for it in barrels)
    return thing["category"] == "monster" and is_threat and is_level and is_safe


class Player:
    def __init__(self) -> None:
        self.target: object = None
        self.attempts = Counter[object]()
        self.is_lost = False

    def choose(self, facts: Facts) -> Facts:
        """The arguments of the next act."""
        if facts["stopped"] in ("explored", "risk"):
            self.is_lost = True
        if facts["hits"]:
            self.attempts[self.target] = 0
        for thing in facts["things"]:
            if is_fair_game(thing, facts) and self.attempts[thing["id"], thing["distance"] // 150] < 2:
                self.target = thing["id"], thing["distance"] // 150
                self.attempts[self.target] += 1
                return {"aim": thing["id"], "fire": 10}

        places = [it for it in facts["places"] if it["route"] and not it["needs"]]
        places = [it for it in places if self.attempts[it["id"]] < 6 and self.rank(it, facts)]
        if not places:
            self.is_lost = False
            return {"go": "explore"}
        place = max(places, key=lambda it: (self.rank(it, facts), -it["route"]["length"]))
        self.attempts[place["id"]] += 1
        self.is_lost = False
        return {"go": place["id"]}

    def rank(self, place: Facts, facts: Facts) -> int:
        """How much it wants to go there; 0 for not at all."""
        kind, route = place["kind"], place["route"]
        is_handy = route["length"] < 1500 and not route["harmful"] and not route["one_way"]
        if kind == "health" and place["name"] != "health_bonus" and facts["health"] < 50 and is_handy:
            return 6
        if kind == "exit":
            return 5
        if kind == "key":
            return 4
        if kind == "weapon" and place["name"] in ("shotgun", "chaingun") and is_handy:
            return 3 * (place["name"] not in facts["weapons"])
        if kind == "ammo" and is_handy:
            return 3 if facts["ammo"]["bullets"] < 15 and facts["ammo"]["shells"] < 4 else 0
        if kind == "switch" and not place["tried"]:
            return 2
        return int(self.is_lost and kind in ("teleporter", "lift") and not place["tried"])


async def finish(client: Client, level: str) -> tuple[Facts, int]:
    """The last reply, and the number of calls."""
    player, calls = Player(), 1
    facts = (await client.call_tool("new_game", {"map": level, "skill": 1})).structured_content
    while facts["phase"] == "level" and facts["health"] > 0 and calls < MOST_CALLS:
        result = await client.call_tool("act", player.choose(facts))
        if result.is_error:
            raise RuntimeError(result.content)
        facts, calls = result.structured_content, calls + 1
    return facts, calls


async def main(level: str = "E1M1", *data: str) -> None:
    command = os.environ.get("EDGEDOOM_BIN", "edgedoom")
    server = StdioServerParameters(command=command, args=["mcp", *data], env=dict(os.environ))
    async with Client(server) as client:
        facts, calls = await finish(client, level)
    print(f"{facts['text']}\n{calls} calls, and {facts['tic'] / 35:.0f} seconds of play.")
    sys.exit("You reached the exit" not in facts["text"])


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
