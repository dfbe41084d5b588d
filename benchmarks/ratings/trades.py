"""How often honest and staged trades are flagged: `python -m benchmarks.ratings.trades`.

Honest games count if they had a trade. Staged ones count if the giver had at least an equal share
of the chances before the first gift, and finished behind the taker.
"""

import argparse
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random

from benchmarks.ratings.games import LEVELS, RatedGame
from rich.console import Console
from rich.table import Table

from roundtrip import outcomes
from roundtrip.admin.moderation.chance_shifts import LEAST_SWING, largest_shift
from roundtrip.bots.review.trades import trade_swings
from roundtrip.client.client import REPLAY_FORMAT
from roundtrip.games.registry import load_game
from roundtrip.games.travel.game import Travel
from roundtrip.games.travel.queries import Queries
from roundtrip.table.outcome import outcome
from roundtrip.table.timing import has_ended
from roundtrip.v1.replay_pb2 import Replay

SWINGS = sorted({0.15, 0.2, 0.25, 0.3, 0.4, LEAST_SWING})
GIVER, TAKER = 2, 1
_LATEST_ROUND = 30


@dataclass(frozen=True)
class Weighed:
    swing: float
    counts_as_staged: bool
    is_given_by_worth: bool
    """Matchmaking takes the game for given away."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--games", type=int, default=250, help="honest games of each size")
    parser.add_argument("--staged", type=int, default=100, help="games of each gift and size")
    parser.add_argument("--seats", type=int, nargs="+", choices=(2, 3, 4), default=(2, 4))
    flags = parser.parse_args()
    if min(flags.games, flags.staged) < 20:
        parser.error("it needs at least 20 games of each kind")
    travel, random = load_game("travel"), Random()
    assert isinstance(travel, Travel)
    columns = ("Trades", "Seats", "Games", *(f"{each:.2f}" for each in SWINGS), "By worth")
    table = Table(*columns, box=None, title="Games flagged, by the least swing")

    def add_row(name: str, seats: int, games: list[Weighed]) -> None:
        shares = [statistics.mean(game.swing >= x for game in games) for x in SWINGS]
        by_worth = statistics.mean(game.is_given_by_worth for game in games)
        figures = (f"{share:.1%}" for share in (*shares, by_worth))
        table.add_row(name, str(seats), str(len(games)), *figures)

    def play(count: int, seats: int, script: Callable[[RatedGame], object]) -> list[Weighed]:
        found = []
        for _ in range(count):
            played = RatedGame(travel, random.choices(LEVELS, k=seats), random, keep_updates=True)
            script(played)
            if played.trades:
                found.append(_weigh(travel, played))
        return found

    for seats in flags.seats:
        random.seed(f"{flags.seed}/{seats}")
        for prices in ((0.8, 1.25), (0.5, 2.0)):
            honest = play(flags.games, seats, partial(_haggle, prices))
            add_row(f"Honest, at {prices[0]} to {prices[1]} of the price", seats, honest)
        for name, gift in (
            ("All cash at every turn", _give_cash_every_turn),
            ("All that can be traded, once", partial(_give_all, travel)),
        ):
            staged = play(flags.staged, seats, partial(_stage, gift, random))
            if counted := [each for each in staged if each.counts_as_staged]:
                add_row(name, seats, counted)
    Console(width=120).print(table)


def _haggle(prices: tuple[float, float], played: RatedGame) -> None:
    played.play(each_turn=partial(played.haggle, prices))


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


def _give_cash_every_turn(played: RatedGame) -> None:
    def give_cash() -> None:
        cash = played.room.game.travel.players[GIVER - 1].cash
        if cash and not played.room.seats[TAKER - 1].bankruptcy:
            played.give(GIVER, TAKER, cash)

    played.play(each_turn=give_cash)


def _weigh(travel: Travel, played: RatedGame) -> Weighed:
    trades = trade_swings(Replay(format=REPLAY_FORMAT, board=travel.board, updates=played.updates))
    order = [standing.seat for standing in played.room.result.standings]
    shift = largest_shift(trades, order)
    assert shift
    had_a_chance = trades[0].before[GIVER - 1] >= 1 / len(order)
    is_given = bool(outcomes.givers(outcome(played.room)))
    return Weighed(shift.swing, had_a_chance and order.index(TAKER) < order.index(GIVER), is_given)


if __name__ == "__main__":
    main()
