from collections.abc import Iterator

import pytest

from edgedoom import Client, serve


@pytest.fixture(scope="session")
def url() -> Iterator[str]:
    with serve() as server:
        yield server.url


@pytest.fixture
def doom(url: str) -> Iterator[Client]:
    with Client(url) as client:
        yield client


@pytest.fixture(params=["in the process", "on a host"])
def engine(request: pytest.FixtureRequest, url: str) -> dict[str, str]:
    """The options that choose each engine."""
    return {"url": url} if request.param == "on a host" else {}
