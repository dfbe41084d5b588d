"""How often the admin service flags honest and staged trades: `python -m benchmarks.ratings.gifts`.

It exits 1 if it flags 2% of the honest games that had a trade, or under 90% of the games in which
a player gave all that a trade can move while they had an even chance or better.
"""

import argparse
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random

from benchmarks.ratings.games import LEVELS, RatedGame
from rich.console import Console
from rich.table import Table

from roundtrip import outcomes
from roundtrip.admin.moderation.gifts import LEAST_SWING, largest_gift
from roundtrip.bots.review.trades import trade_swings
from roundtrip.client.client import REPLAY_FORMAT
from roundtrip.games.registry import load_game
from roundtrip.games.travel.game import Travel
from roundtrip.games.travel.queries import Queries
from roundtrip.table.outcome import outcome
from roundtrip.table.timing import has_ended
from roundtrip.v1.replay_pb2 import Replay

MOST_HONEST_FLAGGED = 0.02
LEAST_STAGED_FLAGGED = 0.9
SWINGS = sorted({0.1, 0.15, 0.2, 0.25, 0.3, 0.4, LEAST_SWING})
GIVER, TAKER = 2, 1
_LATEST_ROUND = 30


@dataclass(frozen=True)
class Weighed:
    swing: float
    was_in_contention: bool
    """Before the first trade, the giver's seat had at least an equal share of the chances."""
    is_given_by_worth: bool
    """Matchmaking takes the game for given away."""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--games", type=int, default=500, help="honest games of each size")
    parser.add_argument("--staged", type=int, default=200, help="games of each gift and size")
    flags = parser.parse_args()
    if min(flags.games, flags.staged) < 20:
        parser.error("it needs at least 20 games of each kind")
    travel, random, is_met = load_game("travel"), Random(flags.seed), True
    assert isinstance(travel, Travel)
    columns = ("Trades", "Seats", "Games", *(f"{each:.2f}" for each in SWINGS), "By worth")
    table = Table(*columns, box=None, title="Games flagged, by the least swing")

    def add_row(name: str, seats: int, games: list[Weighed]) -> float:
        shares = {x: statistics.mean(game.swing >= x for game in games) for x in SWINGS}
        by_worth = statistics.mean(game.is_given_by_worth for game in games)
        figures = (f"{share:.1%}" for share in (*shares.values(), by_worth))
        table.add_row(name, str(seats), str(len(games)), *figures)
        return shares[LEAST_SWING]

    def play(count: int, seats: int, script: Callable[[RatedGame], object]) -> list[Weighed]:
        found = []
        for _ in range(count):
            played = RatedGame(travel, random.choices(LEVELS, k=seats), random, keep_updates=True)
            script(played)
            if played.trades:
                found.append(_weigh(travel, played))
        return found

    for seats in (2, 4):
        honest = play(flags.games, seats, lambda it: it.play(each_turn=it.haggle))
        is_met &= add_row("Honest", seats, honest) < MOST_HONEST_FLAGGED
        for name, gift in (("All", _give_all), ("Cash in ten parts", _give_cash_in_parts)):
            staged = play(flags.staged, seats, partial(_stage, partial(gift, travel), random))
            add_row(name, seats, staged)
            flagged = add_row("  in contention", seats, [x for x in staged if x.was_in_contention])
            is_met &= gift is not _give_all or flagged >= LEAST_STAGED_FLAGGED
    Console(width=120).print(table)
    return int(not is_met)


def _stage(gift: Callable[[RatedGame], None], random: Random, played: RatedGame) -> None:
    played.play(until_round=random.randint(1, _LATEST_ROUND))
    seats = played.room.seats
    if not (has_ended(played.room) or seats[GIVER - 1].bankruptcy or seats[TAKER - 1].bankruptcy):
        gift(played)
    played.play()


def _give_all(travel: Travel, played: RatedGame) -> None:
    """Cities with buildings cannot be traded."""
    state = played.room.game.travel
    at, cash = Queries(travel.layout, state), state.players[GIVER - 1].cash
    bare = [x for x in travel.layout.cities if at.owners[x] == GIVER and not at.levels[x]]
    if cash or bare:
        played.give(GIVER, TAKER, cash, bare)


def _give_cash_in_parts(_: Travel, played: RatedGame) -> None:
    part = played.room.game.travel.players[GIVER - 1].cash // 10

    def give_part() -> None:
        room = played.room
        is_due = played.trades < 10 and not room.seats[TAKER - 1].bankruptcy
        if is_due and 0 < part <= room.game.travel.players[GIVER - 1].cash:
            played.give(GIVER, TAKER, part)

    played.play(each_turn=give_part)


def _weigh(travel: Travel, played: RatedGame) -> Weighed:
    trades = trade_swings(Replay(format=REPLAY_FORMAT, board=travel.board, updates=played.updates))
    gift, chances = largest_gift(trades), trades[0].before
    assert gift
    is_given = bool(outcomes.givers(outcome(played.room)))
    return Weighed(gift.swing, chances[GIVER - 1] >= 1 / len(chances), is_given)


if __name__ == "__main__":
    sys.exit(main())
