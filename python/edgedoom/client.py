"""The function, called over one kept-alive HTTP connection."""

import http.client
import json
import ssl
import time
from collections.abc import Iterable
from typing import Any, Self
from urllib.parse import urlsplit

from .reply import Reply
from .request import NewGame, Observable, Screen, Tic, encode

_ATTEMPTS = 4
_LONGEST_WAIT = 10
_LOST = (ConnectionError, http.client.IncompleteRead, ssl.SSLEOFError, ssl.SSLZeroReturnError)
# Some hosts refuse a request that names no client.
_HEADERS = {"User-Agent": "edgedoom-python"}


class StepError(Exception):
    """The host refused a request. `status` is 400 for a malformed one, 409 for a state of other game data,
    413 past a limit and 422 when the engine cannot go on."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(status, detail)
        self.status = status
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.detail} (HTTP {self.status})"


class Client:
    """Talks to `edgedoom serve` or to a deployment. It holds no game, so any state may go to any client.
    Use one for each thread."""

    def __init__(self, url: str, timeout: float = 30) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError(f"{url!r} is not an http:// or https:// address")
        connect = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
        self._connection = connect(parts.netloc, timeout=timeout)
        self._root = parts.path.rstrip("/")

    def step(
        self,
        start: NewGame | bytes,
        tics: Iterable[Tic] = (),
        *,
        frame: bool = True,
        observe: Iterable[Observable] = (),
        view: int = 0,
        state_at: int | None = None,
        screen: Screen | None = None,
        between: float = 1,
    ) -> Reply:
        """Runs `tics` from a new game, or from the `state` of an earlier reply. The frame is drawn
        `between` of the way through the last of them."""
        request = encode(start, tics, frame, observe, view, state_at, screen, between)
        return Reply(self._call("POST", "/v1/step", request))

    def info(self) -> dict[str, Any]:
        """The host's `version`, `game`, `maps` and `limits`."""
        return dict(json.loads(self._call("GET", "/v1/info", None)))

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(self, method: str, path: str, body: bytes | None) -> bytes:
        """The function is pure, so a request may be repeated after a lost connection or a busy host."""
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                response, content = self._exchange(method, path, body)
            except _LOST:
                if attempt == _ATTEMPTS:
                    raise
                # The first failure is usually an idle connection that the host has closed.
                time.sleep(0.1 * (attempt - 1))
                continue
            if response.status == 200:
                return content
            if response.status != 503 or attempt == _ATTEMPTS:
                break
            wait = response.getheader("Retry-After", "")
            time.sleep(min(int(wait) if wait.isdecimal() else 1, _LONGEST_WAIT))
        try:
            detail = json.loads(content)["detail"]
        except (ValueError, LookupError, TypeError):
            detail = response.reason
        raise StepError(response.status, detail)

    def _exchange(self, method: str, path: str, body: bytes | None) -> tuple[http.client.HTTPResponse, bytes]:
        try:
            headers = _HEADERS | ({"Content-Type": "application/vnd.edgedoom.step"} if body else {})
            self._connection.request(method, self._root + path, body, headers)
            response = self._connection.getresponse()
            return response, response.read()
        except BaseException:
            # After Ctrl+C too: half an exchange would be taken for the next one's reply.
            self.close()
            raise
