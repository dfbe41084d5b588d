"""How a backend knows its own users in games that it did not make."""

import base64
import hashlib
import re
from pathlib import Path

import pytest
from sqlalchemy import select
from tests.admin.operators import NOON_MS, LocalAdmin
from tests.admin.sample_events import JOON, game, seen

from roundtrip.admin.backend import expiry, lookups
from roundtrip.admin.backend.tables import subs
from roundtrip.admin.fields import DAY_MS
from roundtrip.admin.moderation.redaction import remove_player
from roundtrip.ids import account_digest, account_id
from roundtrip.runtime.settings import Settings
from roundtrip.v1.backend_pb2 import ListEventsRequest, LookUpPlayerRequest
from roundtrip.v1.records_pb2 import ReadPlayerDataResponse
from roundtrip.v1.restriction_pb2 import Restriction
from roundtrip.v1.table_pb2 import Player

ISSUER, SUB = "https://app.example", "사용자-1"
USER = Player(id=account_id(account_digest(ISSUER, SUB)))


@pytest.fixture
async def admin(local, monkeypatch):
    """The user has played a game that no backend made."""

    async def read_from_play(*_):
        return ReadPlayerDataResponse()

    monkeypatch.setattr(lookups, "read_from_play", read_from_play)
    await local.index(*game("BCDFGH-quick", USER, JOON))
    return LocalAdmin(Settings(issuer=ISSUER), local.context.database)


async def told_subs(admin):
    events = (await admin.call(ListEventsRequest())).events
    return {event.data.match.seats[0].player.sub for event in events}


async def test_a_user_who_was_looked_up_is_named_in_any_game(admin):
    assert await told_subs(admin) == {""}
    await admin.call(LookUpPlayerRequest(sub=SUB))
    admin.now_ms += 2 * DAY_MS
    await expiry.prune(admin.context)
    assert await told_subs(admin) == {SUB}


@pytest.mark.parametrize("dialect", ["sqlite"])
async def test_a_repeated_lookup_writes_the_sub_only_to_keep_it(admin):
    async def stored_ms_after(wait_ms):
        admin.now_ms += wait_ms
        await admin.call(LookUpPlayerRequest(sub=SUB))
        async with admin.context.database.read() as connection:
            return await connection.scalar(select(subs.c.at_ms))

    assert [await stored_ms_after(0), await stored_ms_after(60_000)] == [NOON_MS, NOON_MS]
    assert await stored_ms_after(DAY_MS // 2) == admin.now_ms
    finished = Restriction(deletion={"at": 1, "finished_at": admin.now_ms / 1000 + 1})
    admin.context.restrictions.note(USER.id, 1, finished.SerializeToString())
    assert await stored_ms_after(2000) == admin.now_ms


@pytest.mark.parametrize("dialect", ["sqlite"])
async def test_no_sub_is_stored_during_a_deletion(admin):
    under_way = Restriction(deletion={"at": NOON_MS / 1000})
    admin.context.restrictions.note(USER.id, 1, under_way.SerializeToString())
    await admin.call(LookUpPlayerRequest(sub=SUB))
    assert await told_subs(admin) == {""}


@pytest.mark.parametrize("dialect", ["sqlite"])
@pytest.mark.parametrize("comes_back", [False, True])
async def test_a_deleted_users_sub_is_kept_again_only_if_they_come_back(admin, comes_back):
    await remove_player(admin.context, USER.id, NOON_MS + DAY_MS)
    admin.now_ms += 2 * DAY_MS
    await admin.call(LookUpPlayerRequest(sub=SUB))
    if comes_back:
        await admin.index(seen(USER, admin.now_ms))
    admin.now_ms += 2 * DAY_MS
    await expiry.prune(admin.context)
    assert await told_subs(admin) == {SUB if comes_back else ""}


def test_the_manuals_formula_gives_the_players_id():
    manual = (Path(__file__).parents[3] / "docs/backend.md").read_text(encoding="utf-8")
    names = {"base64": base64, "hashlib": hashlib, "issuer": ISSUER, "sub": SUB}
    exec(re.search(r"^digest = [^`]+", manual, re.M)[0], names)
    assert names["player_id"] == USER.id
