import pytest
from tests.released.installations import RELEASE, TODAY


@pytest.fixture(scope="module")
def released_stack(tmp_path_factory):
    with RELEASE.up(tmp_path_factory.mktemp("release") / "data") as run:
        yield run


@pytest.fixture(scope="module")
def todays_stack(tmp_path_factory):
    with TODAY.up(tmp_path_factory.mktemp("today") / "data", "--time-scale=100") as run:
        yield run
