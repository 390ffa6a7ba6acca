"""DOOM as a function: `step(state, tics)` gives a new state, a frame and what happened.

>>> with edgedoom.serve() as server, edgedoom.Client(server.url) as doom:
...     start = doom.step(NewGame("E1M1"))
...     ahead = doom.step(start.state, [Tic(repeat=35, events=[Down("forward")])])

Importing the package registers two Gymnasium environments: `edgedoom/Doom-v0`, which calls a host, and
`edgedoom/Doom-v1`, which has the engine in this process and needs the wheel.
"""

import warnings

import gymnasium

from .client import Client, StepError
from .engine import Engine
from .env import ACTIONS, DoomEnv, default_reward
from .games import State, link
from .local import LocalEnv
from .reply import Frame, Happening, Level, Music, Player, Recording, Reply, Sound
from .request import (
    FIRE,
    USE,
    Action,
    Cmd,
    Down,
    Event,
    Mouse,
    NewGame,
    Observable,
    Place,
    Screen,
    Spawn,
    Stick,
    Text,
    Tic,
    Up,
)
from .server import Server, serve
from .task import Layout, Reward, Sector, Task
from .tasks import TASKS
from .vector import VectorEnv

__all__ = [
    "ACTIONS",
    "FIRE",
    "TASKS",
    "USE",
    "Action",
    "Client",
    "Cmd",
    "DoomEnv",
    "Down",
    "Engine",
    "Event",
    "Frame",
    "Happening",
    "Layout",
    "Level",
    "LocalEnv",
    "Mouse",
    "Music",
    "NewGame",
    "Observable",
    "Place",
    "Player",
    "Recording",
    "Reply",
    "Reward",
    "Screen",
    "Sector",
    "Server",
    "Sound",
    "Spawn",
    "State",
    "StepError",
    "Stick",
    "Task",
    "Text",
    "Tic",
    "Up",
    "VectorEnv",
    "default_reward",
    "link",
    "serve",
]

# Gymnasium takes every earlier version for obsolete, but v0 is the one that calls a host.
warnings.filterwarnings("ignore", ".*edgedoom/Doom-v0 is out of date")
gymnasium.register("edgedoom/Doom-v0", entry_point="edgedoom.env:DoomEnv")
gymnasium.register(
    "edgedoom/Doom-v1", entry_point="edgedoom.local:LocalEnv", vector_entry_point="edgedoom.vector:VectorEnv"
)
