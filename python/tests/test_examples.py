import json
import os
import struct
import subprocess
import sys
import zlib
from pathlib import Path

from edgedoom import Client, Cmd, DoomEnv, Down, NewGame, Tic

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def test_curl_saves_the_frame(url: str, doom: Client, tmp_path: Path) -> None:
    run(EXAMPLES / "screenshot.sh", url, tmp_path / "frame.png")
    png, chunks = (tmp_path / "frame.png").read_bytes()[8:], dict[bytes, bytes]()
    while png:
        length, kind = struct.unpack_from(">I4s", png)
        chunks[kind] = chunks.get(kind, b"") + png[8 : 8 + length]
        png = png[12 + length :]

    frame = doom.step(NewGame("E1M1"), [Tic(repeat=35, events=[Down("forward")])]).frame
    assert chunks[b"PLTE"] == frame.palette().tobytes()
    assert zlib.decompress(chunks[b"IDAT"]) == b"".join(b"\0" + row.tobytes() for row in frame.indexed())


def test_the_search_finds_an_exit_that_the_replay_and_the_environment_reach(url: str, tmp_path: Path) -> None:
    edgedoom, way, demo = (
        os.environ.get("EDGEDOOM_BIN", "edgedoom"),
        tmp_path / "run.json",
        tmp_path / "run.lmp",
    )
    assert "Found the exit" in run(sys.executable, EXAMPLES / "search.py", "E1M1", way)
    run(edgedoom, "export", way, "--out", demo)
    [level] = json.loads(run(edgedoom, "replay", demo, "--json"))["levels"]
    assert (level["map"], level["finished"]) == ("E1M1", True)

    tics = json.loads(way.read_text())["tics"]
    cmds = [Cmd(*tic["cmds"][0]) for tic in tics for _ in range(tic["repeat"])]
    env = DoomEnv(url=url, nomonsters=True, frame_skip=1, actions=cmds, screen="indexed")
    env.reset(options={"seed": 0})
    results = (env.step(action) for action in range(len(cmds)))
    assert next(reward for _, reward, terminated, *_ in results if terminated) >= 10
    env.close()
