"""Derives every roll and card of a replay again. It knows no game, only the table's events."""

import hashlib

from roundtrip.client import has_ended
from roundtrip.tools.verify.derivation import Deck, Numbers
from roundtrip.tools.verify.verdict import Fault, Summary, Verdict
from roundtrip.v1.replay_pb2 import Replay
from roundtrip.v1.table_pb2 import Event


def check(replay: Replay) -> Summary:
    """Raises Fault."""
    _check_whole(replay)
    audit = _Audit(replay, _promised_seed(replay))
    audit.draw_first_player()
    for update in replay.updates:
        for event in update.events:
            audit.follow(update.number, event)
    return audit.finish()


def _check_whole(replay: Replay) -> None:
    for number, update in enumerate(replay.updates, 1):
        if update.number != number:
            raise Fault(Verdict.GAP, number)
    if not replay.updates or not has_ended(replay.updates[-1]):
        raise Fault(Verdict.CUT_SHORT)
    if not replay.updates[0].table.setup.plan.occupants or not replay.HasField("board"):
        raise Fault(Verdict.DAMAGED)


def _promised_seed(replay: Replay) -> bytes:
    commitment = replay.updates[0].table.setup.commitment
    for update in replay.updates:
        if update.table.setup.commitment != commitment:
            raise Fault(Verdict.COMMITMENT_CHANGED, update.number)
    if replay.HasField("kept") and replay.kept.commitment != commitment:
        raise Fault(Verdict.COMMITMENT_NOT_KEPT)
    seed = replay.updates[-1].table.seed
    if hashlib.sha256(seed).digest() != commitment:
        raise Fault(Verdict.WRONG_SEED)
    return seed


class _Audit:
    def __init__(self, replay: Replay, seed: bytes) -> None:
        self._opening = replay.updates[0]
        self._numbers = Numbers(seed)
        self._deck = Deck(replay.board.cards)
        self._awaited = set(replay.kept.command_ids)
        self._summary = Summary(seat=replay.kept.seat, kept=len(self._awaited))
        occupants = enumerate(self._opening.table.setup.plan.occupants, 1)
        self._humans = {seat for seat, occupant in occupants if occupant.HasField("player")}

    def draw_first_player(self) -> None:
        setup, events = self._opening.table.setup, self._opening.events
        derived = self._numbers.below(len(setup.plan.occupants)) + 1
        for shown in (events[0].began.seat if events else 0, setup.first_seat):
            if shown != derived:
                raise Fault(Verdict.WRONG_FIRST_PLAYER, 1, shown=str(shown), derived=str(derived))

    def follow(self, update: int, event: Event) -> None:
        match event.WhichOneof("kind"):
            case "answered":
                self._answered(update, event.answered)
            case "rolled":
                self._rolled(update, event.rolled)
            case "drew":
                self._drew(update, event.drew)
            case "returned_card":
                returned = event.returned_card
                if not self._deck.take_back(returned.card):
                    raise Fault(Verdict.WRONG_RETURN, update, returned.seat, shown=returned.card)

    def finish(self) -> Summary:
        if self._awaited:
            raise Fault(Verdict.ANSWER_DROPPED, seat=self._summary.seat, count=len(self._awaited))
        return self._summary

    def _answered(self, update: int, answered: Event.Answered) -> None:
        # A salt from a bot's seat would be one that the server chose.
        if answered.seat not in self._humans:
            raise Fault(Verdict.ANSWER_OF_NOBODY, update, answered.seat)
        self._numbers.salt = answered.command_id
        if answered.seat != self._summary.seat:
            return
        if answered.command_id in self._awaited:
            self._awaited.remove(answered.command_id)
        else:
            self._summary.unknown += 1

    def _rolled(self, update: int, rolled: Event.Rolled) -> None:
        self._summary.rolls += 1
        self._summary.unsalted += not self._numbers.salt
        shown = f"{rolled.first}+{rolled.second}"
        derived = f"{self._numbers.below(6) + 1}+{self._numbers.below(6) + 1}"
        if shown != derived:
            count = self._summary.rolls
            raise Fault(Verdict.WRONG_ROLL, update, rolled.seat, count, shown, derived)

    def _drew(self, update: int, drew: Event.Card) -> None:
        self._summary.cards += 1
        self._summary.unsalted += not self._numbers.salt
        card = self._deck.draw(self._numbers, kept=drew.kept)
        if card is None:
            raise Fault(Verdict.DAMAGED)
        if card != drew.card:
            raise Fault(Verdict.WRONG_CARD, update, drew.seat, self._summary.cards, drew.card, card)
