"""Transfers and sign-outs that fail halfway, with the client and the gateway in one process."""

import time

import pytest

from roundtrip.bus.transfers import TransferStream
from roundtrip.client import identity
from roundtrip.gateway.authenticator import Authenticator
from roundtrip.gateway.identity_calls import IdentityCalls
from roundtrip.gateway.revocation import is_revoked, revoke
from roundtrip.gateway.tokens import Identity, Tokens
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import StoreUnavailable
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.runtime.settings import Settings
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_BAD_TRANSFER
from roundtrip.v1.restriction_pb2 import Restriction
from roundtrip.v1.table_pb2 import Player
from roundtrip.words.nickname_rules import NicknameRules
from roundtrip.words.word_list import WordList

GUEST = Player(id="guest", nickname="Mina")


class Gateway:
    """The identity calls, over a store in memory. The step named by `fails_at` fails once."""

    def __init__(self, key_file):
        self.fails_at, self._stored = "", {}
        self.tokens = Tokens(Settings(signing_key_file=key_file))
        restrictions = Restrictions(self, time.time)
        names = NicknameRules(WordList([], []), WordList([], []), 20)
        self.authenticator = Authenticator(self.tokens.check, restrictions, names)
        parts = (self.tokens, self.authenticator, restrictions, names, None, self._relay)
        self.handlers = IdentityCalls(*parts, TransferStream(self), None).handlers()

    def reach(self, step):
        if step == self.fails_at:
            self.fails_at = ""
            raise StoreUnavailable(step)

    async def get(self, key):
        return self._stored.get(key, (0, b""))

    async def put(self, key, data, after):
        self.reach("revocation")
        self._stored[key] = after + 1, data
        return after + 1

    async def last(self, stream, subject):
        return self._stored.get(subject)

    async def append(self, subject, data, after=0):
        self.reach(subject.split(".")[1])
        self._stored[subject] = after + 1, data

    async def _relay(self, *_):
        raise TimeoutError


class Device(identity.IdentityCalls):
    def __init__(self, gateway, token=""):
        super().__init__(token, None)
        self._gateway = gateway

    def is_signed_in(self):
        try:
            return self._gateway.authenticator.identify(self.token).player == GUEST
        except Refused:
            return False

    async def call(self, request, response):
        caller = self._gateway.tokens.check(self.token) if self.token else None
        reply = await self._gateway.handlers[type(request)](caller, None, request)
        self._gateway.reach("reply")
        return reply


@pytest.fixture
def gateway(tmp_path):
    (tmp_path / "key").write_text("0123456789abcdef" * 4)
    return Gateway(tmp_path / "key")


@pytest.mark.parametrize(
    ("step", "has_moved"),
    [("transfer", False), ("revocation", False), ("taken", True), ("reply", True)],
)
async def test_a_transfer_that_fails_halfway_can_be_tried_again(gateway, step, has_moved):
    old, new = Device(gateway, gateway.tokens.sign(GUEST)), Device(gateway)
    secret = (await old.create_transfer()).secret
    gateway.fails_at = step
    with pytest.raises(StoreUnavailable):
        await new.redeem_transfer(secret)
    assert (await old.get_transfer(secret)).redeemed == has_moved
    assert old.is_signed_in() != has_moved

    await new.redeem_transfer(secret)

    assert (old.is_signed_in(), new.is_signed_in()) == (False, True)
    with pytest.raises(Refused) as used:
        await new.redeem_transfer(secret)
    assert used.value.code == REFUSAL_CODE_BAD_TRANSFER
    await new.sign_out_elsewhere()
    assert (await old.get_transfer(secret)).redeemed


@pytest.mark.parametrize("step", ["revocation", "reply"])
async def test_a_sign_out_that_fails_halfway_can_be_tried_again(gateway, step):
    here = Device(gateway, gateway.tokens.sign(GUEST))
    gateway.fails_at = step
    with pytest.raises(StoreUnavailable):
        await here.sign_out_elsewhere()

    for _ in range(2):
        there = Device(gateway, here.token)
        await here.sign_out_elsewhere()
        assert (here.is_signed_in(), there.is_signed_in()) == (True, False)


def test_an_accounts_repeated_sign_out_revokes_the_tokens_issued_since():
    here, restriction = Identity(GUEST, 0, False, issued_at=1, token="here"), Restriction()
    revoke(here, "same", 0, restriction)
    restriction.revocation.at -= 60
    there = Identity(GUEST, 0, False, issued_at=time.time() - 30, token="there")
    assert not is_revoked(there, restriction.revocation)

    revoke(here, "same", 0, restriction)

    assert [is_revoked(each, restriction.revocation) for each in (here, there)] == [False, True]
    with pytest.raises(Refused):
        revoke(there, "same", 0, restriction)
