"""DOOM as a function: `step(state, tics)` gives a new state, a frame and what happened.

>>> with edgedoom.serve() as server, edgedoom.Client(server.url) as doom:
...     start = doom.step(NewGame("E1M1"))
...     ahead = doom.step(start.state, [Tic(repeat=35, events=[Down("forward")])])

Importing the package registers its Gymnasium environment as `edgedoom/Doom-v1`, and with other defaults as
`edgedoom/Doom-v0`.
"""

import importlib
import warnings
from types import ModuleType

import gymnasium

from .actions import ACTIONS, BUTTONS
from .client import Client, StepError
from .engine import Engine
from .env import DoomEnv
from .games import link
from .kinds import KINDS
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
from .reward import Reward, default_reward
from .script import Inventory, Script, Spawner, Until
from .server import Server, serve
from .task import Layout, Sector, Task
from .tasks import TASKS
from .vector import VectorEnv

__all__ = [
    "ACTIONS",
    "BUTTONS",
    "FIRE",
    "KINDS",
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
    "Inventory",
    "Layout",
    "Level",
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
    "Script",
    "Sector",
    "Server",
    "Sound",
    "Spawn",
    "Spawner",
    "StepError",
    "Stick",
    "Task",
    "Text",
    "Tic",
    "Until",
    "Up",
    "VectorEnv",
    "default_reward",
    "link",
    "serve",
]


def __getattr__(name: str) -> ModuleType:
    """`multiplayer` needs PettingZoo and `sb3` Stable-Baselines3, so each is imported only when it is used."""
    if name not in ("multiplayer", "sb3"):
        raise AttributeError(f"module 'edgedoom' has no attribute {name!r}")
    return importlib.import_module(f".{name}", __name__)


# Gymnasium takes every earlier version for obsolete.
warnings.filterwarnings("ignore", ".*edgedoom/Doom-v0 is out of date")
gymnasium.register(
    "edgedoom/Doom-v0", entry_point="edgedoom.env:DoomEnv", kwargs={"hud": True, "info": "player"}
)
gymnasium.register(
    "edgedoom/Doom-v1", entry_point="edgedoom.env:DoomEnv", vector_entry_point="edgedoom.vector:VectorEnv"
)
