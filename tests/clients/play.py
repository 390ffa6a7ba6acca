"""Plays through the client that openapi-python-client made, and prints what it saw."""

import base64
import io
import json
import sys

from generated import Client
from generated.api.default import create_room, frame, info, inspect, step
from generated.models import Action, Anatomy, Event, Info, NewGame, Problem, Reply, Request, RequestFrame
from generated.models import Room, RoomRules, Tic
from generated.types import File

client = Client(sys.argv[1], raise_on_unexpected_status=True)
deployment = info.sync(client=client)
assert isinstance(deployment, Info)

walk = Tic(events=[Event(down=Action.FORWARD)], repeat=35)
first = step.sync(client=client, body=Request(new=NewGame(map_=deployment.start_map), tics=[walk]))
assert isinstance(first, Reply)
shoot = Tic(cmds=[[0, 0, 0, 1]], repeat=10)
second = step.sync(client=client, body=Request(state=first.state, tics=[shoot], frame=RequestFrame.NONE))
assert isinstance(second, Reply) and second.players[0] is not None
bullets: int = second.players[0].ammo.bullets

refusal = step.sync(client=client, body=Request(state="AAAA"))
picture = frame.sync(client=client, state=second.state, aspect=[16, 9], hud=False)
anatomy = inspect.sync(client=client, body=File(io.BytesIO(base64.urlsafe_b64decode(second.state + "=="))))
room = create_room.sync(client=client, body=RoomRules(seats=2))
assert isinstance(refusal, Problem) and isinstance(anatomy, Anatomy) and isinstance(room, Room)
assert isinstance(picture, File) and picture.payload.read(4) == b"\x89PNG"
print(json.dumps({"state": second.state, "bullets": bullets, "refusal": refusal.status, "room": room.map_}))
