"""Finds a key, or else the exit, without knowing the map, by forking states.

A state is a few hundred bytes, so the search keeps one for every place that it has reached. It goes back
to a place that it has seldom tried, and runs off in some direction. The way there is written as a request:

    python docs/examples/search.py E2M1 run.json
    edgedoom export run.json --out run.lmp
    edgedoom replay run.lmp --animation run.gif
"""

import heapq
import itertools
import json
import random
import sys
from dataclasses import asdict
from pathlib import Path

from edgedoom import USE, Client, Cmd, NewGame, Tic, serve


def search(doom: Client, game: NewGame, budget: int = 50_000) -> list[Tic]:
    choices = random.Random(1)
    seen: set[object] = set()
    order = itertools.count()
    places: list[tuple[int, int, bytes, list[Tic]]] = [(0, 0, doom.step(game, frame=False).state, [])]
    for forks in range(1, budget + 1):
        tries, _, state, way = heapq.heappop(places)
        heapq.heappush(places, (tries + 1, next(order), state, way))

        # Turn, run, try whatever is ahead, and sometimes give a door or lift the time to move.
        move = [
            Tic([Cmd(turn=256 * choices.randrange(-128, 128))]),
            Tic([Cmd(forward=50)], repeat=choices.randint(4, 16)),
            Tic([Cmd(forward=50, buttons=USE)]),
            Tic([Cmd(forward=50)], repeat=choices.choice([1, 1, 1, 45])),
        ]
        reply = doom.step(state, move, frame=False)
        player = reply.players[0]
        if player.keys or reply.phase != "level":
            goal = player.keys[0] if player.keys else "exit"
            print(f"Found the {goal} after {forks} forks, among {len(seen)} places.")
            return way + move

        place = (player.x >> 23, player.y >> 23, player.z >> 21)
        if place not in seen and not player.dead:
            seen.add(place)
            heapq.heappush(places, (0, next(order), reply.state, way + move))
    sys.exit(f"Found nothing in {budget} forks.")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    game = NewGame(sys.argv[1], nomonsters=True, record=True)
    with serve() as server, Client(server.url) as doom:
        tics = [{"cmds": tic.cmds, "repeat": tic.repeat} for tic in search(doom, game)]
    Path(sys.argv[2]).write_text(json.dumps({"new": asdict(game), "tics": tics}))
