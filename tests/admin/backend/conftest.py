import pytest
from tests.admin.backend.receiver import open_receiver


@pytest.fixture
async def receiver():
    async with open_receiver() as opened:
        yield opened
