"""Tokens: guests', an app's, forged, expired, rotated and moved."""

import asyncio
import json
import time

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from tests.services.connections import RawSocket
from tests.services.gameplay import ROLL, events, mover, refusal, sit_down, table_of

from roundtrip.client import Client
from roundtrip.gateway.tokens import Tokens
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.settings import Settings
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.gateway_pb2 import RedeemTransferRequest, RedeemTransferResponse
from roundtrip.v1.table_pb2 import Command, Player

OLD_KEY, NEW_KEY = "o" * 32, "n" * 32
GUEST = Player(id="guest-0001", nickname="민아")
ISSUER = "https://accounts.example"
APP_KEY = ec.generate_private_key(ec.SECP256R1())


def tokens_with(folder, *keys):
    (folder / "keys").write_text("\r\n".join(keys), encoding="utf-8-sig")
    return Tokens(Settings(signing_key_file=folder / "keys"))


def code_of(attempt, *arguments):
    with pytest.raises(Refused) as refused:
        attempt(*arguments)
    return refused.value.code


def write_key_set(file, key):
    public = jwt.algorithms.ECAlgorithm.to_jwk(key.public_key(), as_dict=True)
    file.write_text(json.dumps({"keys": [public | {"kid": "one"}]}))
    return file


def app_token(user, valid_s=600, key=APP_KEY, **changed):
    claims = {"iss": ISSUER, "aud": "roundtrip", "sub": user, "name": "App user"}
    claims |= {"exp": time.time() + valid_s} | changed
    return jwt.encode(claims, key, "ES256", {"kid": "one"})


def test_there_is_no_default_key_and_no_short_one(tmp_path):
    with pytest.raises(CannotRun, match="SIGNING_KEY_FILE"):
        Tokens(Settings())
    with pytest.raises(CannotRun, match="at least 32"):
        tokens_with(tmp_path, NEW_KEY, "short")


def test_a_rotated_key_is_accepted_until_it_is_removed(tmp_path):
    old_token = tokens_with(tmp_path, OLD_KEY).sign(GUEST)
    both = tokens_with(tmp_path, NEW_KEY, OLD_KEY)
    only_new = tokens_with(tmp_path, NEW_KEY)

    assert both.check(old_token).player == GUEST
    assert only_new.check(both.sign(GUEST)).player == GUEST
    assert code_of(only_new.check, old_token) == codes.REFUSAL_CODE_BAD_TOKEN


def test_forged_and_expired_tokens_fail(tmp_path):
    tokens = tokens_with(tmp_path, NEW_KEY)
    real = tokens.sign(GUEST)
    header = {"kid": jwt.get_unverified_header(real)["kid"]}
    claims = jwt.decode(real, options={"verify_signature": False})
    other = tokens.sign(Player(id="guest-0002", nickname="x"))
    forged = [
        jwt.encode(claims, OLD_KEY, "HS256", header),
        jwt.encode(claims, None, "none", header),
        jwt.encode(claims, APP_KEY, "ES256", header),
        other.rpartition(".")[0] + "." + real.rpartition(".")[2],
        real[:-4],
        "",
        "한.글.토큰",
    ]

    assert {code_of(tokens.check, token) for token in forged} == {codes.REFUSAL_CODE_BAD_TOKEN}
    expired = jwt.encode(claims | {"exp": 1}, NEW_KEY, "HS256", header)
    assert code_of(tokens.check, expired) == codes.REFUSAL_CODE_TOKEN_EXPIRED


def test_an_issuers_token_needs_its_key_its_name_and_our_audience(tmp_path):
    keys = write_key_set(tmp_path / "jwks.json", APP_KEY)
    tokens = Tokens(Settings(guests=False, issuer=ISSUER, issuer_keys_file=keys))
    next_key = ec.generate_private_key(ec.SECP256R1())

    player = tokens.check(app_token("someone@example.com")).player
    assert player.nickname == "App user"
    assert "someone" not in player.id
    assert tokens.check(app_token("another")).player.id != player.id
    for token in (app_token("a", aud="x"), app_token("a", iss="x"), app_token("a", key=next_key)):
        assert code_of(tokens.check, token) == codes.REFUSAL_CODE_BAD_TOKEN
    time.sleep(0.05)  # A file's time has coarse steps.
    write_key_set(keys, next_key)
    assert tokens.check(app_token("someone@example.com", key=next_key)).player == player


async def test_an_apps_token_is_renewed_in_mid_game(start_stack, connect, tmp_path):
    keys = write_key_set(tmp_path / "jwks.json", APP_KEY)
    stack = start_stack(guests=False, issuer=ISSUER, issuer_keys_file=keys)
    assert (await refusal(connect(stack))).code == codes.REFUSAL_CODE_GUESTS_OFF

    async def fresh_token():
        return app_token("renewing")

    # The gateway allows an issuer's clock 30 s, so these last for 4 s.
    renewing = await connect(stack, token=app_token("renewing", -26), fresh_token=fresh_token)
    lapsing = await RawSocket.open(stack.web)
    lapsing.hello(app_token("lapsing", -26))
    other = await connect(stack, token=app_token("other"))
    room_id = await sit_down([renewing, other])

    assert (await lapsing.next("goodbye")).code == codes.REFUSAL_CODE_TOKEN_EXPIRED
    await mover([renewing, other])[0].move(ROLL)
    assert renewing.state.welcome.token_valid_seconds > 500
    assert events(await other.get_history(room_id), "disconnected") == []
    assert (await refusal(other.renew_guest())).code == codes.REFUSAL_CODE_GUESTS_OFF


async def test_no_token_acts_for_another_seat(stack, connect):
    mine, theirs = mover(await table_of(connect, stack, 2))
    stranger = await connect(stack, room_id=mine.state.room_id)
    await stranger.wait_for_update()
    command = mine.command(Command(move=ROLL))

    assert (await theirs.submit(command)).refusal.code == codes.REFUSAL_CODE_NOT_YOUR_TURN
    assert (await stranger.submit(command)).refusal.code == codes.REFUSAL_CODE_NOT_SEATED
    assert (await mine.submit(command)).update

    socket = await RawSocket.open(stack.web)
    socket.hello(stranger.token)
    socket.hello(mine.token)
    assert (await socket.next("goodbye")).code == codes.REFUSAL_CODE_BAD_TOKEN


async def test_a_redemption_whose_reply_was_lost_can_be_repeated(stack, connect):
    player = await connect(stack)
    secret = (await player.create_transfer()).secret
    request = RedeemTransferRequest(secret=secret, request_id="the-same-request")

    for _ in range(2):
        assert (await player.call(request, RedeemTransferResponse)).player == player.player


async def test_a_transfer_moves_a_guest_with_its_seat_once(stack, connect):
    player, _ = await table_of(connect, stack, 2)
    secret = (await player.create_transfer()).secret
    devices = [Client(stack.gateways) for _ in range(4)]

    outcomes = await asyncio.gather(
        *(device.redeem_transfer(secret) for device in devices), return_exceptions=True
    )
    [token] = [device.token for device in devices if device.token]
    for device in devices:
        await device.close()

    refusals = [each.code for each in outcomes if isinstance(each, Refused)]
    assert refusals == [codes.REFUSAL_CODE_BAD_TRANSFER] * 3
    moved = await connect(stack, token=token)
    assert moved.player == player.player
    assert (await moved.wait_for_update()).own.seat == 1
