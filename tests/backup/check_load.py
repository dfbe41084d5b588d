"""`make check-backup`: backups taken under the load test, restored into empty stacks."""

import asyncio
import contextlib
import json
import sys

import pytest
from tests.backup.scenario import UNHURRIED, finish, play_during, play_on, succeed
from tests.backup.stores import opened
from tests.bus.check_versions import server
from tests.fixtures.stacks import eventually
from tests.services.gameplay import sit_down

from roundtrip.bus.kv import LOBBIES, NatsBucket
from roundtrip.bus.room_storage import ARCHIVES, RoomStorage
from roundtrip.client import Client, has_ended
from roundtrip.matchmaking import lobby as lobbies
from roundtrip.mesh.membership import ADMIN, SERVICES
from roundtrip.tools.verify.check import check
from roundtrip.v1.matchmaking_state_pb2 import StoredLobby

LOAD_KEY = "the-backup-check's-key"
SETTINGS = UNHURRIED | {"load_key": LOAD_KEY, "histories_per_minute": 10**6}
ENDED_BEFORE = 2

pytestmark = pytest.mark.timeout(600)


@contextlib.asynccontextmanager
async def under_load(stack):
    """The load test's rooms move and chat, while short games keep beginning and ending."""
    flags = ["--rooms=20", "--rate=3", "--seconds=600", "--warmup=0", "--chat=0.05", "--bots=1"]
    where = [f"--target={stack.web}", f"--load-key={LOAD_KEY}"]
    load = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "roundtrip", "load", *flags, *where
    )

    async def play_short_games():
        while True:
            async with Client(stack.gateways) as first, Client(stack.gateways) as second:
                await sit_down([first, second])
                await finish([first, second])

    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(play_short_games()) for _ in range(2)]
            await eventually(
                lambda: stack.metric("engine", "roundtrip_rooms", state="running") > 20, 90
            )
            await eventually(lambda: stack.logs("engine").count("game ended") >= ENDED_BEFORE, 90)
            yield
            for task in tasks:
                task.cancel()
        assert load.returncode is None
    finally:
        with contextlib.suppress(ProcessLookupError):
            load.terminate()
        await load.wait()


async def stored_games(url):
    """Those that have a room or a history, and those whose lobby says that they have started."""
    async with opened(url) as store:
        pages = await store.subjects(ARCHIVES, "roundtrip.archive.*.0")
        games = {*await RoomStorage(store).room_ids(), *(each.split(".")[2] for each in pages)}
        bucket = NatsBucket(store, LOBBIES)
        found = [StoredLobby.FromString((await bucket.get(key))[1]) for key in await bucket.keys()]
    return games, {each.room_id for each in found if each.stage == lobbies.STARTED}


@pytest.mark.parametrize(
    ("database", "old_nodes", "new_nodes", "old_version"),
    [
        ("sqlite", 1, 3, None),
        ("postgresql", 3, 1, None),
        ("sqlite", 1, 1, (2, 9)),
        ("postgresql", 1, 1, (2, 10)),
    ],
    ids=["sqlite-1-to-3", "postgresql-3-to-1", "from-2.9", "from-2.10"],
)
async def test_every_game_goes_on_or_verifies_and_is_indexed_once(
    database, old_nodes, new_nodes, old_version, stack_factory, postgres, connect, tmp_path
):
    file, old, new = tmp_path / "backup.zip", tmp_path / "old", tmp_path / "new"
    old_url, new_url = (postgres.new_database() if database == "postgresql" else "" for _ in "12")

    def start(data, nodes, url, **more):
        more |= {"admin_database": url} if url else {}
        return stack_factory((*SERVICES, ADMIN), data=data, nats_nodes=nodes, **SETTINGS, **more)

    async def admin(data, *words):
        return json.loads((await succeed("admin", *words, "--json", "--data", data)).stdout)

    with start(old, old_nodes, old_url, nats_server=old_version and server(old_version)) as stack:
        await admin(old, "credentials", "create", "mina", "--role", "viewer")

        async def back_up():
            before, _ = await stored_games(stack.nats_url)
            await succeed("backup", file, "--data", old, ROUNDTRIP_ADMIN_DATABASE=old_url)
            return before

        async with under_load(stack):
            before, ended, games = await play_during(back_up, stack, connect, tables=1)

    nodes = f"--nats-nodes={new_nodes}"
    await succeed("restore", file, "--data", new, nodes, ROUNDTRIP_ADMIN_DATABASE=new_url)

    with start(new, new_nodes, new_url) as stack:
        restored, started = await stored_games(stack.nats_url)
        assert restored >= before | started
        await play_on(stack, connect, ended, games)

        reader, finished = await connect(stack), set()
        for room_id in restored:
            replay = await reader.replay(room_id)
            assert [each.number for each in replay.updates] == [*range(1, len(replay.updates) + 1)]
            if has_ended(replay.updates[-1]):
                check(replay)
                finished.add(room_id)
        assert len(finished) > ENDED_BEFORE
        assert stack.metric("engine", "roundtrip_rooms", state="broken") == 0

        async def is_indexed_once():
            listed = (await admin(new, "games", "list", "--limit=200"))["games"]
            over = {each["room_id"] for each in listed if each.get("ending")}
            counted = sum(int(each["games"]) for each in (await admin(new, "stats"))["games"])
            return len(listed) == len(restored) and over >= finished and counted == len(over)

        await eventually(is_indexed_once, 60)
        assert "mina" in str(await admin(new, "credentials", "list"))
