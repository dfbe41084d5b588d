"""Deletions and bans of accounts to which guests are linked."""

import asyncio
import time

from tests.admin.moderation.test_sanctions import ending_of
from tests.admin.moderation.traces import places_with
from tests.fixtures.stacks import eventually
from tests.services.gameplay import refusal
from tests.services.test_identity import app_token

from roundtrip.ids import new_id
from roundtrip.v1 import moderation_pb2 as api
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.matchmaking_pb2 import LobbyRules


async def test_every_linked_guest_is_exported_and_deleted_and_no_link_undoes_it(
    join, moderator, pair_stack
):
    token = app_token(new_id(), name="Zenobia", iat=int(time.time()))
    names, lines = ["Quillon", "Yseult"], ["the first guest speaks", "the second guest speaks"]
    for nickname, line in zip(names, lines, strict=True):
        guest = await join(0, nickname=nickname)
        await guest.create_lobby(LobbyRules(game="travel"))
        await guest.wait_for_place(lambda place: place.HasField("lobby"))
        await guest.say(line)
        await guest.link_account(token)
    account, late = await join(0, token=token), await join(1)

    async def is_exported():
        data = await account.export_own_data()
        return ([each.text for each in data.chat], data.former_nicknames) == (lines, names)

    await eventually(is_exported)
    assert (await moderator.call(api.DeletePlayerRequest(player_id=account.player.id))).finished
    assert (await refusal(late.link_account(token))).code == codes.REFUSAL_CODE_BAD_ACCOUNT_TOKEN
    assert not await places_with(pair_stack, ["Zenobia", *names, *lines])


async def test_no_guest_is_linked_to_an_account_that_is_banned_or_being_deleted(join, moderator):
    guest, tokens = await join(0), [app_token(new_id()) for _ in range(2)]
    banned, leaving = [await join(1, token=token) for token in tokens]
    await moderator.call(api.BanPlayerRequest(player_id=banned.player.id, reason="x"))
    deleting = asyncio.create_task(leaving.delete_own_data())
    await ending_of(leaving)
    for token in tokens:
        refused = await refusal(guest.link_account(token))
        assert refused.code == codes.REFUSAL_CODE_BAD_ACCOUNT_TOKEN
    await deleting
    await guest.get_place()
