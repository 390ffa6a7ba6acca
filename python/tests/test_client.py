"""The binary client, against the same host's JSON."""

import base64
import json
import pickle
import signal
import socket
import ssl
import subprocess
import sys
import threading
import time
from dataclasses import asdict
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any, get_args
from urllib.parse import urlsplit

import numpy as np
import pytest

from edgedoom import (
    FIRE,
    Action,
    Client,
    Cmd,
    Down,
    Mouse,
    NewGame,
    Screen,
    StepError,
    Stick,
    Text,
    Tic,
    Up,
    serve,
)

E1M1 = NewGame("E1M1")


def as_json(url: str, request: dict[str, Any]) -> Any:
    connection = HTTPConnection(urlsplit(url).netloc)
    connection.request("POST", "/v1/step", json.dumps(request), {"Content-Type": "application/json"})
    reply = json.load(connection.getresponse())
    connection.close()
    return reply


def text(state: bytes) -> str:
    return base64.urlsafe_b64encode(state).decode().rstrip("=")


def test_a_frame_has_the_size_and_moment_that_are_asked_for(doom: Client, url: str) -> None:
    screen = Screen(427, 150, (16, 9), hud=False)
    reply = doom.step(E1M1, [Tic([Cmd(50)], 20)], observe=["depth"], screen=screen, between=0.3)
    tics = [{"cmds": [[50, 0, 0, 0]], "repeat": 20}]
    expected = as_json(url, {"new": asdict(E1M1), "tics": tics, "screen": asdict(screen), "between": 0.3})
    assert reply.frame.indexed().tobytes() == base64.b64decode(expected["frame"]["pixels"])
    assert (reply.size, reply.frame.rgb().shape, reply.depth.shape) == ((427, 150), (150, 427, 3), (150, 427))
    with pytest.raises(StepError, match="limit of 2304000 pixels"):
        doom.step(E1M1, screen=Screen(3840, 2160))
    with pytest.raises(ValueError, match="from 0 to 1"):
        doom.step(E1M1, between=float("nan"))


def test_every_part_of_a_reply_is_read(doom: Client, url: str) -> None:
    game = NewGame("E1M2", skill=4, fast=True, seed=200, record=True)
    tics = [
        Tic(events=[Text("idkfa"), Mouse(-300, 2), Stick(-40, 100)], repeat=200),
        Tic([Cmd(-9, 8, -512, FIRE)], 30),
    ]
    reply = doom.step(game, tics, observe=["things", "depth", "labels", "lines", "world"], state_at=129)
    expected = as_json(
        url,
        {
            "new": asdict(game),
            "tics": [
                {"events": [{"text": "idkfa"}, {"mouse": [-300, 2]}, {"stick": [-40, 100]}], "repeat": 200},
                {"cmds": [[-9, 8, -512, 1]], "repeat": 30},
            ],
            "observe": ["things", "depth", "labels", "lines", "world"],
            "state_at": 129,
        },
    )

    assert text(reply.state) == expected["state"]
    for name in ("tic", "phase", "map", "world_hash", "happenings", "effects", "things", "lines", "world"):
        assert getattr(reply, name) == expected[name], name
    assert (
        reply.happenings and reply.sounds and reply.lines and reply.music and reply.recording and reply.world
    )
    assert reply.players[0]._asdict() == expected["players"][0]
    assert len(reply.players[0].keys) == 6
    assert reply.level._asdict() == expected["level"]
    assert reply.music._asdict() == expected["music"]
    assert [sound._asdict() for sound in reply.sounds] == expected["sounds"]
    assert [[list(cmds[0])] for cmds in reply.cmds] == expected["cmds"]
    assert reply.recording == (game, 230, expected["recording"]["spoiled"])
    assert reply.depth.astype("<u2").tobytes() == base64.b64decode(expected["depth"])
    assert reply.labels.astype("<u2").tobytes() == base64.b64decode(expected["labels"])

    frame = reply.frame
    assert frame.indexed().tobytes() == base64.b64decode(expected["frame"]["pixels"])
    assert frame.palette().tobytes() == base64.b64decode(expected["frame"]["palette"])
    assert np.array_equal(frame.rgb(), frame.palette()[frame.indexed()])
    assert np.abs(frame.gray() - frame.rgb() @ [0.299, 0.587, 0.114]).max() <= 0.501


def test_every_action_has_its_number(doom: Client, url: str) -> None:
    start = doom.step(E1M1, [Tic(events=[Text("idkfa")])]).state
    for action in get_args(Action):
        reply = doom.step(start, [Tic(events=[Down(action)]), Tic(events=[Up("forward")])], frame=False)
        tics = [{"events": [{"down": action}]}, {"events": [{"up": "forward"}]}]
        expected = as_json(url, {"state": text(start), "tics": tics, "frame": "none"})
        assert text(reply.state) == expected["state"], action
        assert set(reply.interface) == {name for name, is_open in expected["interface"].items() if is_open}


def test_seats(doom: Client) -> None:
    game = NewGame("E1M1", players=2, mode="altdeath", frag_limit=300)
    reply = doom.step(
        game, [Tic(join=[3], leave=[0]), Tic([None, Cmd(25)], events=[Down("back", player=3)])], view=3
    )
    assert list(reply.players) == [1, 3]
    assert reply.cmds[-1] == {1: Cmd(25), 3: Cmd(-25)}


def test_a_refusal_names_its_cause_and_the_client_goes_on(doom: Client) -> None:
    limit = doom.info()["limits"]["tics"]
    with pytest.raises(StepError, match="E9M9") as refusal:
        doom.step(NewGame("E9M9"))
    assert pickle.loads(pickle.dumps(refusal.value)).status == 400
    with pytest.raises(StepError, match=rf"{limit}.*HTTP 413"):
        doom.step(E1M1, [Tic(repeat=limit + 1)])
    with pytest.raises(ValueError, match="forward=500"):
        doom.step(E1M1, [Tic([Cmd(500)])])
    with pytest.raises(ValueError, match="unknown action 'jump'"):
        doom.step(E1M1, [Tic(events=[Down("jump")])])  # type: ignore[arg-type]
    with pytest.raises(LookupError, match="frame=False"):
        doom.step(E1M1, frame=False).frame.rgb()
    assert doom.step(E1M1, [Tic(repeat=limit)]).tic == limit


def test_a_dropped_connection_and_a_busy_host_are_tried_again() -> None:
    answers = [b"", b"HTTP/1.1 503 Busy\r\nRetry-After: 0\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"]
    answers.append(b'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\n{"a"\r\n3\r\n:1}\r\n0\r\n\r\n')

    agents = set()

    class Host(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            agents.add(self.headers["User-Agent"])
            self.wfile.write(answers.pop(0))

    def answer_all(host: HTTPServer) -> None:
        while answers:
            host.handle_request()

    with HTTPServer(("127.0.0.1", 0), Host) as host, Client(f"http://127.0.0.1:{host.server_port}") as client:
        threading.Thread(target=answer_all, args=[host], daemon=True).start()
        assert client.info() == {"a": 1}
    assert agents == {"edgedoom-python"}


def test_a_tls_connection_that_is_dropped_is_tried_again() -> None:
    accepted = []

    def drop_all(listener: socket.socket) -> None:
        for _ in range(4):
            with listener.accept()[0] as connection:
                accepted.append(connection.recv(65536))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=drop_all, args=[listener], daemon=True).start()
        with Client(f"https://127.0.0.1:{listener.getsockname()[1]}") as client, pytest.raises(ssl.SSLError):
            client.info()
    assert len(accepted) == 4


def test_commands_may_be_given_by_seat(doom: Client) -> None:
    cmds = {2: Cmd(turn=256), 0: Cmd(50)}
    assert doom.step(NewGame("E1M1", players=3), [Tic(cmds)]).cmds == [{**cmds, 1: Cmd()}]


@pytest.mark.parametrize("end", [signal.SIGTERM, signal.SIGKILL])
def test_a_server_ends_with_its_python(end: signal.Signals) -> None:
    script = "import edgedoom; server = edgedoom.serve(); print(server.url, flush=True); input()"
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as python:
        assert python.stdout
        address = urlsplit(python.stdout.readline().decode().strip())
        socket.create_connection((address.hostname, address.port or 0)).close()
        python.send_signal(end)
        python.wait()
    with pytest.raises(ConnectionError):
        for _ in range(600):
            socket.create_connection((address.hostname, address.port or 0)).close()
            time.sleep(0.1)


def test_a_server_that_cannot_start_says_why(monkeypatch: pytest.MonkeyPatch) -> None:
    with pytest.raises(RuntimeError, match="missing.wad: no such file"):
        serve(files=["missing.wad"])
    monkeypatch.setenv("EDGEDOOM_BIN", "no-such-command")
    with pytest.raises(FileNotFoundError, match="make build"):
        serve()
