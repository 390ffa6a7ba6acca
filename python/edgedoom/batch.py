"""What passes between an environment and its engine, which plays a batch of games.

`run` opens some games, and steps the others if there are `cmds`: one for each player, packed. It fills the arrays for
all games, or `only` for those, in their order; `numbers` always has room for all. The two rows of `ends` say whether a
game is terminated and whether its time is up, and it returns the games that are either.
`copy` gives a game's state, its stacks if they hold more than the state would draw, and whether an event has ended it.
`demo` writes a run's request as one. `reply` gives what the last step's would have been, had it asked to see these things.
"""

from .request import NewGame

NUMBERS = (
    "tic", "x", "y", "z", "angle", "health", "armor", "kills", "items", "secrets", "frags", "weapon", "keys",
    "bullets", "shells", "cells", "rockets", "dead", "ammo",
)  # fmt: skip
"""What an engine says of each player. `ammo` is that of the weapon in hand. python/native has the same order."""

Opening = tuple[NewGame | bytes, bytes, bool]
"""A start, a clone's stacks of frames, and whether an event had ended its episode."""
