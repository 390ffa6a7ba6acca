"""A private `edgedoom serve` on loopback."""

import os
import shutil
import subprocess
import tempfile
import weakref
from collections.abc import Sequence
from typing import Self

from .request import Complevel

StrPath = str | os.PathLike[str]


class Server:
    """Runs until it is closed or collected, or Python ends in any way."""

    def __init__(self, command: list[str]) -> None:
        with tempfile.TemporaryFile() as log:
            # In a session of its own, so that Ctrl+C in an interactive Python leaves it running. Its
            # standard input closes when Python ends, even by a signal.
            process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, start_new_session=True
            )
            self._stop = weakref.finalize(self, _stop, process, os.getpid())
            assert process.stdout
            _, scheme, address = process.stdout.readline().decode(errors="replace").rpartition("http://")
            if not scheme:
                self.close()
                log.seek(0)
                raise RuntimeError(
                    f"edgedoom serve did not start: {log.read().decode(errors='replace').strip()}"
                )
        self.url = scheme + address.strip()

    def close(self) -> None:
        self._stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _stop(process: "subprocess.Popen[bytes]", owner: int) -> None:
    # A forked child must leave its parent's server alone.
    if os.getpid() == owner:
        process.kill()
        process.communicate()


def serve(
    iwad: StrPath | None = None,
    files: Sequence[StrPath] = (),
    patches: Sequence[StrPath] = (),
    gameversion: str | None = None,
    complevel: Complevel | None = None,
) -> Server:
    """Starts the `edgedoom` that `EDGEDOOM_BIN` names, or the one on `PATH`, and waits until it is ready.
    Without `iwad` it plays Freedoom Phase 1."""
    name = os.environ.get("EDGEDOOM_BIN") or "edgedoom"
    binary = shutil.which(name)
    if not binary:
        raise FileNotFoundError(
            f"cannot find the command {name}: build it with `make build`, then put target/release on PATH "
            "or name the file in EDGEDOOM_BIN"
        )
    level = None if complevel is None else str(complevel)
    flags = {"iwad": iwad, "file": files, "deh": patches, "gameversion": gameversion, "complevel": level}
    command = [binary, "serve", "--addr=127.0.0.1:0", "--instances=reuse"]
    command += ["--until-stdin-closes", "--forget-rooms"]
    for flag, values in flags.items():
        for value in [values] if isinstance(values, str | os.PathLike) else values or ():
            command.append(f"--{flag}={os.fspath(value)}")
    return Server(command)
