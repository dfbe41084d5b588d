"""Transfers, signing out and linking, through two gateways."""

import asyncio
import time

import aiohttp
import jwt
import pytest
from tests.fixtures.stacks import eventually
from tests.services.gameplay import refusal, sit_down
from tests.services.test_identity import app_token

from roundtrip.client import Client, Refused
from roundtrip.gateway.guest_cookie import NAME, TRANSFER_HEADER
from roundtrip.gateway.revocation import is_revoked, revoke
from roundtrip.gateway.tokens import Identity
from roundtrip.ids import new_id
from roundtrip.v1 import gateway_pb2 as api
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.restriction_pb2 import Restriction
from roundtrip.v1.table_pb2 import CONTROL_HUMAN, Player

REVOKED = codes.Refusal(code=codes.REFUSAL_CODE_BAD_TOKEN, arguments={"reason": "revoked"})


async def end_of(client):
    """Why its stream has ended for good, within the 2 s that a revocation may take."""
    return await refusal(asyncio.wait_for(client.wait_until(lambda: False), 2))


async def redeem(stack, secret):
    device = Client(stack.gateways[0])
    try:
        await device.redeem_transfer(secret)
    finally:
        await device.close()
    return device.token


async def test_the_old_device_of_a_transfer_can_only_learn_that_it_moved(pair_stack, join):
    old, rival = await join(0), await join(1)
    old_too = await join(1, token=old.token)
    await sit_down([old, rival])
    secret, spare = [(await old.create_transfer()).secret for _ in range(2)]

    token = await redeem(pair_stack, secret)

    assert await asyncio.gather(end_of(old), end_of(old_too)) == [REVOKED] * 2
    for device in (old, old_too):
        for attempt in (
            device.leave,
            device.connect,
            device.renew_guest,
            device.create_transfer,
            device.sign_out_elsewhere,
            device.withdraw,
            device.get_profile,
        ):
            assert await refusal(attempt()) == REVOKED
        assert await refusal(device.link_account(app_token(new_id()))) == REVOKED
        assert (await device.get_transfer(secret)).redeemed
    assert (await refusal(redeem(pair_stack, spare))).code == codes.REFUSAL_CODE_BAD_TRANSFER
    assert not (await old.get_transfer(spare)).redeemed
    seat = await (await join(1, token=token)).wait_for_update()
    assert (seat.own.seat, seat.table.seats[0].control) == (1, CONTROL_HUMAN)

    headers = {"Authorization": f"Bearer {old.token}", "Cookie": f"{NAME}={old.token}~{secret}"}
    async with (
        aiohttp.ClientSession(pair_stack.web, headers=headers) as http,
        http.put("/guest") as saved,
        http.post("/guest") as restored,
    ):
        assert (saved.status, restored.status) == (401, 204)
        assert restored.headers[TRANSFER_HEADER] == secret


async def test_signing_out_elsewhere_keeps_this_device_and_its_game(join):
    here, rival = await join(0), await join(1)
    there = await join(1, token=here.token)
    await sit_down([here, rival])

    await here.sign_out_elsewhere()

    assert await end_of(there) == REVOKED
    await here.say("still here")
    await here.renew_guest()
    assert (await join(1, token=here.token)).player == here.player


async def test_a_sign_out_whose_reply_was_lost_can_be_repeated(join):
    player, request = await join(0), api.SignOutElsewhereRequest(request_id=new_id())
    replies = [await player.call(request, api.SignOutElsewhereResponse) for _ in range(2)]
    for reply in replies:
        assert (await join(1, token=reply.token)).player == player.player


async def test_an_account_signs_out_the_tokens_issued_so_far(join):
    user = new_id()
    tokens = [app_token(user, iat=time.time() - age_s) for age_s in (60, 1)]
    here, there = await join(0, token=tokens[0]), await join(1, token=tokens[1])
    undated = await join(1, token=app_token(user))
    assert (await refusal(undated.sign_out_elsewhere())).arguments == {"field": "iat"}

    await here.sign_out_elsewhere()

    assert await asyncio.gather(end_of(there), end_of(undated)) == [REVOKED] * 2
    for token in (here.token, app_token(user, iat=time.time())):
        assert (await join(1, token=token)).player == here.player


async def test_a_released_token_works_until_it_is_revoked(pair_stack, join):
    guest = await join(0)
    claims = jwt.decode(guest.token, options={"verify_signature": False})
    del claims["gen"]
    key = pair_stack.data_dir.signing_key_file().read_text().strip()
    released = jwt.encode(claims, key, "HS256", jwt.get_unverified_header(guest.token))
    other = await join(1, token=released)

    await guest.sign_out_elsewhere()

    assert await end_of(other) == REVOKED


def test_a_token_that_an_older_gateway_has_renewed_since_is_not_revoked():
    guest, restriction = Player(id="guest-0001"), Restriction()
    revoke(Identity(guest, 1000, True, 0), "request", 2000, restriction)
    assert is_revoked(Identity(guest, 2000, True, None), restriction.revocation)
    assert not is_revoked(Identity(guest, 2001, True, None), restriction.revocation)
    assert is_revoked(Identity(guest, 2001, True, 0), restriction.revocation)
    with pytest.raises(Refused):
        revoke(Identity(guest, 1000, True, 0), "another", 2000, restriction)


async def test_a_guest_becomes_an_account_with_its_blocks(join):
    guest, pest, critic = await join(0), await join(1), await join(1)
    other_device, token = await join(1, token=guest.token), app_token(new_id())
    await guest.block_player(pest.player.id)
    await critic.block_player(guest.player.id)
    for bad in ("", pest.token, app_token("lapsed", -60)):
        assert (await refusal(guest.link_account(bad))).code == codes.REFUSAL_CODE_BAD_ACCOUNT_TOKEN

    account = await guest.link_account(token)

    assert await end_of(other_device) == REVOKED
    assert await other_device.link_account(token) == account  # As after a lost reply.
    await guest.wait_until(lambda: guest.state.connected and guest.state.welcome.player == account)
    assert [each.id for each in await guest.list_blocked()] == [pest.player.id]
    assert list(await critic.list_blocked()) == [account]


async def test_revocations_names_and_blocks_outlast_a_restart(start_stack, connect):
    stack = start_stack(services=("gateway", "matchmaking"))
    guest, pest = await connect(stack), await connect(stack)
    revoked = guest.token
    await guest.sign_out_elsewhere()
    await guest.block_player(pest.player.id)
    named_before = guest.token
    async with stack.down("matchmaking"):
        await guest.renew_guest("Mina")

    await stack.restart()

    assert await refusal(connect(stack, token=revoked)) == REVOKED
    again = await connect(stack, token=named_before)
    assert again.player.nickname == (await again.get_profile()).player.nickname == "Mina"
    assert [each.id for each in await again.list_blocked()] == [pest.player.id]
    await eventually(lambda: guest.state.connected)
