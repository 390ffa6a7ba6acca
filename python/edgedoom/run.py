"""An episode's start and all its moves, kept as they were played."""

import base64
import zlib
from typing import NamedTuple, Self

from .request import CMD, Cmd, NewGame, Tic, encode_game, encode_run, encode_tic

DEFAULT_URL = "http://127.0.0.1:8666"
_MOST_CHARACTERS = 64_000


class Run(NamedTuple):
    """Both are in the binary format."""

    game: bytes
    tics: bytearray

    @classmethod
    def of(cls, game: NewGame) -> Self:
        return cls(encode_game(game), bytearray())

    def add(self, cmds: bytes, repeat: int) -> None:
        self.tics.extend(encode_tic(Tic([Cmd(*cmd) for cmd in CMD.iter_unpack(cmds)], repeat)))

    def request(self) -> bytes:
        return encode_run(self.game, bytes(self.tics))

    def link(self, state: bytes, url: str) -> str:
        """As docs/saves.md specifies it. The game's identity is taken from one of its states."""
        link = address(url, "run", b"\1" + state[3:11] + zlib.compress(self.request(), 9))
        if len(link.partition("#run=")[2]) > _MOST_CHARACTERS:
            raise ValueError(f"this run is too long for a link, which holds {_MOST_CHARACTERS} characters")
        return link


def address(url: str, name: str, content: bytes) -> str:
    page = url.partition("#")[0]
    if "?" not in page:
        page = page.rstrip("/") + "/"
    return f"{page}#{name}={base64.urlsafe_b64encode(content).rstrip(b'=').decode()}"
