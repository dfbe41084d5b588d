"""The growing wait between offers, and hidden offers, on a room in memory."""

import pytest
from tests.rules.test_pause import start
from tests.services.gameplay import offer

from roundtrip.engine.offers import FORGOTTEN_AFTER_MS, limit_offers
from roundtrip.refusal import Refused
from roundtrip.table import step
from roundtrip.v1.games_pb2 import Move
from roundtrip.v1.table_pb2 import Command


class Trading:
    """Two people and a bot. Game time is set directly, so that no prompt runs out."""

    def __init__(self):
        harness = start(humans=2)
        self.game, self.room = harness.game, harness.room

    def move(self, seat, move, blocked_by=()):
        transition = step.apply_command(self.game, self.room, 0, seat, Command(move=move))
        limit_offers(self.room, transition, seat, move, blocked_by, 1)
        self.room = transition.room
        return transition

    def wait_ms(self, proposer=1, receiver=2, reply="decline"):
        """Makes an offer as soon as it may be made, and has it answered."""
        waited_ms = 0
        try:
            self.move(proposer, offer(receiver, give_cash=1))
        except Refused as refused:
            waited_ms = refused.refusal.retry_after_ms
            self.pass_time(waited_ms)
            self.move(proposer, offer(receiver, give_cash=1))
        answer = Move(travel={reply: {"offer": self.room.game.travel.offers_made}})
        self.move(proposer if reply == "cancel" else receiver, answer)
        return waited_ms

    def pass_time(self, ms):
        self.room.time_ms += ms
        self.room.prompt.deadline_ms += ms


@pytest.mark.parametrize("reply", ["decline", "cancel"])
def test_the_wait_doubles_and_is_forgotten_in_time(reply):
    table = Trading()
    waits_s = [table.wait_ms(reply=reply) // 1000 for _ in range(6)]
    assert waits_s == [0, 0, 10, 20, 40, 80]
    assert table.wait_ms(2, 1) == 0

    table.pass_time(160_000 + FORGOTTEN_AFTER_MS)
    assert [table.wait_ms() for _ in range(3)] == [0, 0, 10_000]


def test_a_trade_ends_the_wait_and_a_bot_has_none():
    table = Trading()
    assert [table.wait_ms(reply=x) for x in ("decline", "accept", "decline", "decline")] == [0] * 4
    assert [table.wait_ms(receiver=3, reply="cancel") for _ in range(4)] == [0] * 4


def test_a_hidden_offer_looks_the_same_to_its_maker_and_expires_unseen():
    plain, hidden = Trading(), Trading()
    made = plain.move(1, offer(2, give_cash=1)), hidden.move(1, offer(2, give_cash=1), ["P2"])
    assert made[1].private_events == {1: made[0].private_events[1]}
    with pytest.raises(Refused, match="no_such_offer"):
        hidden.move(2, Move(travel={"accept": {"offer": 1}}))

    hidden.pass_time(30_000)
    later = step.recover(hidden.game, hidden.room)
    hidden.game.ring(later)
    assert list(later.private_events) == [1]
    assert not later.room.game.travel.offers and not later.room.game.travel.hidden_offers
