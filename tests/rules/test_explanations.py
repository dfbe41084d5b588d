"""Money that moves, or fails to, is put into words that say how much, to whom and why."""

import pytest

from roundtrip.catalogue.i18n import LANGUAGES, Translator, load_templates
from roundtrip.games.registry import load_game
from roundtrip.table.setup import new_room
from roundtrip.tools.script.harness import Harness, QueuedRng
from roundtrip.tools.terminal.formatting import format_event, format_result
from roundtrip.v1.table_pb2 import Command, Occupant, Plan, Player


class Position(Harness):
    """Three seats with P1 to move, after `arrange` has changed the game's state."""

    def __init__(self, name, arrange, **options):
        game = load_game(name)
        occupants = [Occupant(player=Player(id=f"P{seat}")) for seat in (1, 2, 3)]
        room = new_room(game, "room", Plan(occupants=occupants, options=options), bytes(32))
        room.setup.first_seat = 1
        arrange(getattr(room.game, name))
        self.dice = QueuedRng()
        super().__init__(game, room, self.dice)

    def move(self, seat, **move):
        self.command(seat, Command(move={self.game.info.game: move}))
        return self

    def roll(self, first, second):
        self.dice.rolls.append((first, second))
        return self.move(1, roll={})

    def i18n(self, language="en"):
        return Translator(language, load_templates(language), self.game.board)

    def told(self, seat=3):
        """What the seat hears of the last step. Every language has its own words for all of it."""
        events = [*self.last.events, *self.last.private_events.get(seat, ())]
        for language in LANGUAGES:
            assert not any("charge." in format_event(self.i18n(language), it) for it in events)
        return [format_event(self.i18n(), event) for event in events]

    def _apply(self, transition):
        self.last = transition
        super()._apply(transition)


def travel(cash, owners=(), levels=()):
    def arrange(state):
        state.players[0].cash = cash
        for square, owner in dict(owners).items():
            state.owners[square] = owner
        for square, level in dict(levels).items():
            state.levels[square] = level

    return Position("travel", arrange)


def highway(cash, owner=0, passes=0):
    """P1 has rolled onto a route's deed."""
    deeds = load_game("highway").layout.deeds
    square = next(at for at, deed in deeds.items() if at > 3 and deed.route)

    def arrange(state):
        player = state.players[0]
        player.cash, player.passes, player.square = cash, passes, square - 3
        state.owners = bytes(owner if at == square else 0 for at in range(len(state.owners)))

    return Position("highway", arrange).roll(1, 2), deeds[square]


def won(amount):
    return f"₩{amount * 1000:,}"


def test_a_debt_names_its_charge_and_creditor():
    position = travel(5, {1: 1, 5: 2}).roll(2, 3)
    toll = won(position.game.layout.cities[5].tolls[0])
    assert f"P1 owes P2 a toll of {toll}, and has ₩5,000 in cash." in position.told()
    assert "P1 owes the bank a tax of ₩100,000, and has ₩60,000 in cash." in (
        travel(60, {1: 1}).roll(1, 2).told()
    )


def test_a_bankruptcy_gives_its_reason():
    told = travel(7, {1: 1}).roll(1, 2).told()
    assert told[-4:-1] == [
        "P1 paid the bank ₩7,000, all that was left.",
        "P1 could not pay the bank a tax of ₩100,000: cash and selling everything came to ₩57,000.",
        "P1 went bankrupt.",
    ]
    position, deed = highway(0, owner=2)
    reason = f"P1 could not pay P2 a toll of {won(deed.tolls[0])}: cash and selling"
    assert position.told()[-3].startswith(reason)


def test_what_cannot_be_afforded_is_said():
    position = travel(5).roll(2, 3)
    price = won(position.game.layout.cities[5].price)
    assert f"P1 cannot afford the land at {price}, with only ₩5,000." in position.told()
    position, deed = highway(5)
    assert f"P1 cannot afford the deed at {won(deed.price)}, with only ₩5,000." in position.told()
    position, deed = highway(5, owner=1)
    cost = won(deed.site_cost)
    assert f"P1 cannot afford building here at {cost}, with only ₩5,000." in position.told()


def test_a_pass_says_what_it_saved():
    position, deed = highway(5, owner=2, passes=1)
    assert f"A pass saved P1 a toll of {won(deed.tolls[0])}, so P2 gets nothing." in position.told()


def test_a_trade_is_public_and_its_cash_is_not():
    position = travel(100).move(1, offer={"receiver": 2, "terms": {"give_cash": 60}})
    position.move(2, accept={"offer": 1})
    assert position.told(3) == ["P1 and P2 made a trade."]
    assert position.told(1) == position.told(2)
    assert position.told(1)[-1] == "P1 paid P2 ₩60,000 in the trade."


@pytest.mark.parametrize(
    ("terms", "moves", "reason"),
    [
        ({"give_cash": 100}, [], "P1 had to give ₩100,000, and has only ₩50,000."),
        ({"give": [1]}, [], "has been built on."),
        ({"give": [2]}, [{"sell": {"square": 2}}], "P1 no longer owns"),
    ],
)
def test_an_offer_that_is_accepted_in_vain_says_why(terms, moves, reason):
    position = travel(100, {1: 1, 2: 1, 5: 1}).move(1, offer={"receiver": 2, "terms": terms})
    position.roll(2, 3)
    for move in (*moves, {"build": {"square": 1, "level": 1}}):
        position.move(1, **move)
    position.move(2, accept={"offer": 1})
    assert reason in position.told(2)[0]
    assert position.told(3) == []


def test_the_result_says_why_and_adds_up():
    position = travel(1000, {1: 1, 5: 1}, {1: 2})
    position.room.setup.hard_stop_ms = 1
    position.dice.rolls.append((2, 3))
    position.wait(1)
    land = sum(position.game.layout.cities[square].price for square in (1, 5))
    why, first, *_ = format_result(position.i18n(), position.room.result)
    assert why == f"Time ran out. P1 has the highest net worth, {won(land + 100)} ahead of P2."
    assert first.endswith(f" = Cash ₩1,000,000 + Land {won(land)} + Buildings ₩100,000")
