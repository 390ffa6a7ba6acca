"""DOOM as a function: `step(state, tics)` gives a new state, a frame and what happened.

>>> with edgedoom.serve() as server, edgedoom.Client(server.url) as doom:
...     start = doom.step(NewGame("E1M1"))
...     ahead = doom.step(start.state, [Tic(repeat=35, events=[Down("forward")])])

Importing the package registers the Gymnasium environment `edgedoom/Doom-v0`.
"""

import gymnasium

from .client import Client, StepError
from .env import ACTIONS, DoomEnv, default_reward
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
    Screen,
    Stick,
    Text,
    Tic,
    Up,
)
from .server import Server, serve

__all__ = [
    "ACTIONS",
    "FIRE",
    "USE",
    "Action",
    "Client",
    "Cmd",
    "DoomEnv",
    "Down",
    "Event",
    "Frame",
    "Happening",
    "Level",
    "Mouse",
    "Music",
    "NewGame",
    "Observable",
    "Player",
    "Recording",
    "Reply",
    "Screen",
    "Server",
    "Sound",
    "StepError",
    "Stick",
    "Text",
    "Tic",
    "Up",
    "default_reward",
    "serve",
]

gymnasium.register("edgedoom/Doom-v0", entry_point="edgedoom.env:DoomEnv")
