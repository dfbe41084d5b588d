"""An app's backend, over HTTP, on the stack that has two of every service and an issuer."""

import asyncio
import json
import time

import pytest
from tests.admin.backend.receiver import open_receiver
from tests.admin.browser import open_browser
from tests.admin.moderation.traces import places_with
from tests.admin.test_stack import command
from tests.fixtures.stacks import eventually
from tests.services.test_identity import app_token
from tests.stored.snapshots import finish

from roundtrip.ids import new_id
from roundtrip.nicknames import numbered_nickname
from roundtrip.v1 import moderation_pb2 as moderation
from roundtrip.v1.webhooks_pb2 import RemoveWebhookRequest

EASY = {"bot": "BOT_LEVEL_EASY"}


@pytest.fixture
async def backend(pair_stack, moderator):
    """`await backend(method, **fields)`: the answer, or the refusal with its status."""
    key = (await moderator.colleague(new_id(), "server")).key
    async with open_browser(pair_stack.admin.console) as browser:

        async def call(method, **fields):
            path, body = f"/roundtrip.v1.BackendService/{method}", json.dumps(fields)
            response = await browser.post(path, body, Authorization=f"Bearer {key}")
            answer = await response.json()
            return answer if response.ok else answer["details"][0]["debug"]

        yield call


@pytest.fixture
async def receiver(pair_stack, moderator):
    async with open_receiver() as opened:
        opened.secret = (await command(pair_stack, "webhooks", "set", "app", opened.url)).strip()
        yield opened
        await moderator.call(RemoveWebhookRequest(name="app"))


def new_sub():
    return f"{new_id()}@users.example"


async def test_a_rated_match_of_strangers_is_played_and_all_of_it_is_told(
    pair_stack, moderator, backend, receiver, join
):
    subs = [new_sub(), new_sub()]
    looked_up = await backend("LookUpPlayer", sub=subs[0])
    assert (looked_up["known"], looked_up["ratings"], looked_up["roomId"]) == (False, [], "")
    seats = [{"sub": subs[0], "nickname": " 달빛\n"}, {"sub": subs[1], "nickname": "운영자"}]
    asked = {"requestId": new_id(), "game": "travel", "seats": seats, "rated": True}
    asked["holdMs"] = 600_000
    made, *repeats = await asyncio.gather(*(backend("CreateMatch", **asked) for _ in range(3)))
    assert repeats == [made, made] == [await backend("GetMatch", requestId=asked["requestId"])] * 2
    room_id, players = made["match"]["roomId"], [x["player"] for x in made["match"]["seats"]]
    assert (players[0], players[1]["sub"]) == (looked_up["player"], subs[1])
    assert (await backend("LookUpPlayer", sub=subs[1]))["roomId"] == room_id
    assert (await receiver.wait_for(1, "game.began", room_id))[0]["data"] == made
    turn = (await receiver.wait_for(1, "turn.waiting", room_id))[0]["data"]["turn"]
    assert (turn["player"], turn["round"]) == (players[turn["seat"] - 1], 1)

    tokens = [app_token(sub, iat=time.time()) for sub in subs]
    pair = [await join(at, token=token) for at, token in enumerate(tokens)]
    for client in pair:
        update = await client.wait_for_update(lambda it: all(x.connected for x in it.table.seats))
    names = [each.player.nickname for each in update.table.setup.plan.occupants]
    assert (update.room_id, names) == (room_id, ["달빛", numbered_nickname(players[1]["id"])])
    await pair[0].report_player(players[1]["id"], room_id=room_id, comment="private words")
    await finish(pair)

    ended = (await receiver.wait_for(1, "game.ended", room_id))[0]["data"]
    assert [seat["rank"] for seat in ended["match"]["seats"]] == [2, 1]
    assert ended == await backend("CreateMatch", **asked)
    assert (await backend("ListMatches", sub=subs[0]))["matches"] == [ended["match"]]
    report = (await receiver.wait_for(1, "report.filed", room_id))[0]["data"]["report"]
    assert [report["reporter"], report["reported"]] == players
    # The game was thrown, so only the loser's rating moves.
    rating = (await receiver.wait_for(1, "rating.changed", room_id))[0]["data"]["rating"]
    [now] = (await backend("LookUpPlayer", sub=subs[0]))["ratings"]
    assert (rating["player"], rating["points"]) == (players[0], now["points"])
    assert rating["change"] == now["points"] - 1000 < 0
    await moderator.call(moderation.VoidGameRequest(room_id=room_id))
    undone = (await receiver.wait_for(2, "rating.changed", room_id))[1]["data"]["rating"]
    assert undone == rating | {"points": 1000, "change": -rating["change"], "voided": True}
    assert not any(b"private words" in body for body, _ in receiver.requests)

    listed = await command(pair_stack, "webhooks", "deliveries", "--room", room_id, "--json")
    [ending] = (x for x in json.loads(listed)["deliveries"] if x["event"]["type"] == "game.ended")
    assert subs[0] in await command(pair_stack, "webhooks", "show", ending["id"])
    assert receiver.url in await command(pair_stack, "webhooks", "list")
    assert room_id in await command(pair_stack, "events", "--event", "game.ended", "--limit", "200")

    assert await places_with(pair_stack, subs[:1]) - {"files"} == {"subs"}
    await moderator.call(moderation.DeletePlayerRequest(player_id=players[0]["id"]))
    assert await places_with(pair_stack, [subs[0], "달빛"]) == set()
    await command(pair_stack, "webhooks", "resend", ending["id"])
    again = (await receiver.wait_for(2, "game.ended", room_id))[-1]["data"]["match"]
    assert [seat["player"]["sub"] for seat in again["seats"]] == ["", subs[1]]
    changes = await backend("ListEvents", types=["rating.changed"], limit=200)
    assert players[0]["id"] not in json.dumps(changes)


async def test_a_match_that_cannot_be_made_is_refused_by_its_cause(moderator, backend, join):
    guest, user = await join(0), {"sub": new_sub()}
    good = {"requestId": new_id(), "game": "highway", "seats": [user, EASY]}
    two = [user, {"playerId": guest.player.id}]
    house_rule = {"starting_cash": "777"}
    for changes, code in (
        ({"requestId": ""}, "BLANK_TEXT"),
        ({"requestId": "x" * 129}, "TOO_LONG"),
        ({"game": "chess"}, "NO_SUCH_GAME"),
        ({"seats": [user]}, "BAD_SEAT_COUNT"),
        ({"seats": [user, user]}, "MALFORMED"),
        ({"seats": [EASY, EASY]}, "MALFORMED"),
        ({"seats": [user, {}]}, "MALFORMED"),
        ({"seats": [{"sub": 17}, EASY]}, "MALFORMED"),
        ({"seats": [{"sub": ""}, EASY]}, "BLANK_TEXT"),
        ({"options": {"colour": "red"}}, "BAD_OPTION"),
        ({"holdMs": 5}, "BAD_HOLD"),
        ({"rated": True}, "TOO_FEW_PLAYERS"),
        ({"rated": True, "seats": two, "options": house_rule}, "BAD_OPTION"),
    ):
        refused = await backend("CreateMatch", **good | changes)
        assert refused.get("code") == f"REFUSAL_CODE_{code}", changes

    match = (await backend("CreateMatch", **good | {"seats": two, "options": house_rule}))["match"]
    update = await guest.wait_for_update(lambda it: it.room_id == match["roomId"])
    assert house_rule.items() <= dict(update.table.setup.plan.options).items()
    assert (await backend("CreateMatch", **good))["code"] == "REFUSAL_CODE_REQUEST_ID_USED"
    second = good | {"requestId": new_id()}
    user_id = match["seats"][0]["player"]["id"]
    busy = await backend("CreateMatch", **second)
    assert busy["arguments"] == {"player_id": user_id, "room_id": match["roomId"]}
    await moderator.call(moderation.BanPlayerRequest(player_id=user_id, reason="Spam"))

    async def is_banned():
        return (await backend("CreateMatch", **second))["code"] == "REFUSAL_CODE_BANNED"

    await eventually(is_banned)
    await guest.leave()
