import contextlib

import pytest
from tests.cli.commands import Running


@pytest.fixture
def start(tmp_path):
    """`start(*arguments)` runs `roundtrip` for a user whose home is new."""
    with contextlib.ExitStack() as running:
        yield lambda *arguments, **variables: running.enter_context(
            contextlib.closing(Running(*arguments, XDG_DATA_HOME=tmp_path / "home", **variables))
        )
