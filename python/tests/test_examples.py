import json
import os
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import pytest

import edgedoom
from edgedoom import Client, Cmd, DoomEnv, Down, NewGame, Tic

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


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


def test_the_search_finds_a_key_that_its_moves_lead_to(url: str, tmp_path: Path) -> None:
    command, way, demo = (
        os.environ.get("EDGEDOOM_BIN", "edgedoom"),
        tmp_path / "run.json",
        tmp_path / "run.lmp",
    )
    assert "_card after" in run(sys.executable, EXAMPLES / "search.py", "E2M1", way)
    run(command, "export", way, "--out", demo)
    replayed = json.loads(run(command, "replay", demo, "--json"))

    tics = json.loads(way.read_text())["tics"]
    cmds = [Cmd(*tic["cmds"][0]) for tic in tics for _ in range(tic["repeat"])]
    assert (replayed["levels"][0]["map"], replayed["tics"]) == ("E2M1", len(cmds))
    env = DoomEnv(
        "E2M1",
        url=url,
        nomonsters=True,
        frame_skip=1,
        actions=cmds,
        screen="indexed",
        hud=True,
        info="player",
    )
    env.reset(options={"seed": 0})
    keys = [env.step(action)[4]["keys"] for action in range(len(cmds))]
    assert keys[-1] and not keys[0]
    env.close()


def test_the_first_steps_need_only_the_wheel(tmp_path: Path) -> None:
    # A system's own Freedoom comes first, and would hide the lack of these.
    for name in ("freedoom1.wad", "freedoom2.wad"):
        assert (Path(edgedoom.__file__).parent / "wads" / name).read_bytes().startswith(b"IWAD")
    alone = {"HOME": str(tmp_path), "PATH": "", "XDG_DATA_DIRS": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, EXAMPLES / "first_steps.py"],
        cwd=tmp_path,
        env=alone,
        check=True,
        stdout=subprocess.PIPE,
        text=True,
    )
    assert done.stdout.startswith("(8, 4, 84, 84)") and "#state=" in done.stdout


def test_a_short_training_beats_chance() -> None:
    last = run(sys.executable, EXAMPLES / "learn.py", "--steps", "100000").splitlines()[-1]
    chance, learned = (float(part.split()[1]) for part in last.split(", ")[:2])
    assert learned > chance + 0.3


@pytest.mark.parametrize(("level", "iwad"), [("E1M1", "freedoom1.wad"), ("MAP01", "freedoom2.wad")])
def test_the_explorer_finishes_a_first_level_over_mcp_in_eighty_calls(level: str, iwad: str) -> None:
    story = run(sys.executable, EXAMPLES / "explore.py", level, "--iwad", iwad)
    assert f"You reached the exit of {level}." in story
    assert int(story.splitlines()[-1].split()[0]) <= 80
