"""What passes between an environment and its engine, which plays a batch of games and knows no reward.

`run` opens some games, and steps the others if there are `cmds`: one for each player, packed. Then it fills the arrays
for all. The two rows of `ends` say whether a game is outside a level or at a death that ends it, and whether its time is up.
`copy` gives a game's state, and its stacks if they hold more than the state would draw. `demo` writes a run's request as one.
`reply` gives what the last step's would have been, had it asked to see these things.
"""

from .request import NewGame

NUMBERS = (
    "tic", "x", "y", "z", "angle", "health", "armor", "kills", "items", "secrets", "frags", "weapon", "keys",
    "bullets", "shells", "cells", "rockets", "dead",
)  # fmt: skip
"""What an engine says of each player. python/native has the same order."""

Opening = tuple[NewGame | bytes, bytes]
"""A start, and a clone's stacks of frames."""

Report = tuple[list[int], dict[int, str], dict[int, int]]
"""The games that `ends` marks. By game, a step's happenings as JSON. By player, the rounds by which the ammunition
of one who was alive has fallen. Most steps have none of these, and so cost little time in Python."""
