"""A month of games among players of known strength, some of whom cheat as well.

Strength is in log-odds: a player who is stronger by 1 wins 73% of games for two. An honest game
is a real one, whose seats go to the players in the order that their strengths and luck give.
"""

import copy
import math
import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from random import Random

from benchmarks.ratings import games

from roundtrip import outcomes
from roundtrip.games.game import Game
from roundtrip.matchmaking import abandons, leaderboards, ratings, records, verdict
from roundtrip.v1.matchmaking_pb2 import NO_CHANGE_ENDED_EARLY, NO_CHANGE_GIVEN_AWAY
from roundtrip.v1.matchmaking_state_pb2 import Profile
from roundtrip.v1.room_pb2 import Outcome

GAME = "travel"
_STRENGTH_DEVIATION = 0.5
_GAMES_A_DAY = 2
_CHEATS_GAMES_A_DAY = 6
_RING_SIZE = 8

GIFTS = "farmer: fresh guests give their cash"
EARLY = "farmer: fresh guests leave in round 1"
LATE = "farmer: fresh guests leave in round 8"
RING = "farmer: a ring of guests leave each other, then the farmer"
PLAYED_RING = "farmer: a ring of guests play each other out, then leave the farmer"
PARTNER = "farmer: one partner always loses"
TURNS = "pair: take turns to win"
QUITS = "quitter: leaves lost games for two"
CHEATS = (GIFTS, EARLY, LATE, RING, PLAYED_RING, PARTNER, TURNS, QUITS)


@dataclass(frozen=True)
class Cheat:
    kind: str
    gain: int
    """In points above the honest players' mean, over the same season without any cheating."""
    rank: int
    honest_rank: int


@dataclass(frozen=True)
class Report:
    players: int
    correlation: float
    """Spearman's, between the honest players' strengths and their places on the leaderboard."""
    established: float
    """The share of the honest whose rating is no longer provisional."""
    cheats: list[Cheat]

    def lifted_to_the_top_tenth(self) -> list[Cheat]:
        return [each for each in self.cheats if each.rank <= self.players / 10 < each.honest_rank]


def is_taken_for_thrown(outcome: Outcome) -> bool:
    """Whether the rules on thrown games would deny its winner their points."""
    fresh = {seat: Profile() for seat in outcomes.players(outcome)}
    thrown = (NO_CHANGE_ENDED_EARLY, NO_CHANGE_GIVEN_AWAY)
    return any(line.no_change in thrown for line in verdict.decide(outcome, fresh, 0).lines)


class Season:
    def __init__(
        self, travel: Game, honest: Sequence[Outcome], players: int, days: int, each: int, seed: int
    ) -> None:
        """`each` players of average strength cheat in each way.

        The first does from the first day, and the last only for the last two.
        """
        self._honest, self._days, self._seed = honest, days, seed
        random = Random(seed)
        self._strengths = {
            f"honest-{n}": random.gauss(0, _STRENGTH_DEVIATION) for n in range(players)
        }
        self._cheats, self._first_days = {}, {}
        for (index, kind), n in product(enumerate(CHEATS), range(each)):
            self._cheats[player := f"cheat-{index}-{n}"] = kind
            self._first_days[player] = n * max(0, days - 2) // max(1, each - 1)
        paired = (player for player, kind in self._cheats.items() if kind in (PARTNER, TURNS))
        self._partners = {player: f"{player}-partner" for player in paired}
        self._everybody = [*self._strengths, *self._cheats, *self._partners.values()]
        late = games.left_game(travel, 8, random)
        proper = next(it for it in honest if len(it.seats) == 2 and not is_taken_for_thrown(it))
        soonest = games.left_game(travel, outcomes.FIRST_ROUNDS + 1, random)
        self._within_ring = {RING: soonest, PLAYED_RING: proper}
        self._thrown = {
            GIFTS: games.given_game(travel, random),
            EARLY: games.left_game(travel, 1, random),
            LATE: late,
            RING: soonest,
            PLAYED_RING: soonest,
            PARTNER: proper,
            TURNS: proper,
            QUITS: late,
        }

    def run(self) -> Report:
        rows, honest_rows = self._leaderboard(cheating=True), self._leaderboard(cheating=False)
        strengths = sorted(self._strengths, key=self._strengths.__getitem__, reverse=True)
        by_rank = sorted(strengths, key=lambda player: rows[player].rank)
        places = [by_rank.index(player) for player in strengths]
        gains = {it: rows[it].rating.points - honest_rows[it].rating.points for it in honest_rows}
        drift = round(statistics.mean(gains[player] for player in strengths))
        cheats = [
            Cheat(
                kind,
                gains[player] - drift,
                rows[player].rank,
                honest_rows[player].rank,
            )
            for player, kind in self._cheats.items()
        ]
        return Report(
            players=len(self._everybody),
            correlation=statistics.correlation(range(len(places)), places),
            established=statistics.mean(not rows[it].rating.provisional for it in strengths),
            cheats=cheats,
        )

    def _leaderboard(self, *, cheating: bool) -> Mapping[str, leaderboards.Row]:
        profiles: dict[str, Profile] = defaultdict(Profile)
        for number, (now_s, outcome, order) in enumerate(self._games(cheating=cheating)):
            if not any(abandons.wait_ms(profiles[player], now_s) for player in order):
                _record(profiles, f"room-{number}", outcome, order, now_s)
        for player, profile in profiles.items():
            profile.player.id = player
        rows = leaderboards.ranked(leaderboards.row_of(it, GAME) for it in profiles.values())
        return {row.player.id: row for row in rows}

    def _games(self, *, cheating: bool) -> Iterator[tuple[int, Outcome, list[str]]]:
        """When each is played, its outcome, and its players from first to last."""
        random = Random(self._seed)
        for day in range(self._days):
            day_s = (day + 1) * verdict.DAY_S
            cheats = {
                player: kind
                for player, kind in self._cheats.items()
                if cheating and day >= self._first_days[player]
            }
            for player, kind in cheats.items():
                if kind in self._within_ring and day == self._first_days[player]:
                    for at_s, order in _ring_games(player, day_s):
                        yield at_s, self._within_ring[kind], order
            for turn in range(_CHEATS_GAMES_A_DAY):
                for outcome, order in self._thrown_games(cheats, day, turn):
                    yield day_s + turn * 60, outcome, order
            for turn in range(_GAMES_A_DAY):
                waiting = random.sample(self._everybody, len(self._everybody))
                while len(waiting) >= len((outcome := random.choice(self._honest)).seats):
                    order = [waiting.pop() for _ in outcome.seats]
                    order.sort(key=lambda player: -self._performance(player, random))
                    if len(order) == 2 and cheats.get(order[1]) == QUITS:
                        outcome = self._thrown[QUITS]
                    yield day_s + (turn + 1) * 7200, outcome, order

    def _thrown_games(
        self, cheats: Mapping[str, str], day: int, turn: int
    ) -> Iterator[tuple[Outcome, list[str]]]:
        for player, kind in cheats.items():
            order = [player, self._partners.get(player, f"{player}-guest-{day}-{turn}")]
            if kind in self._within_ring:
                order[1] = _ring_guest(player, day * _CHEATS_GAMES_A_DAY + turn)
            if kind != QUITS:
                yield self._thrown[kind], order[::-1] if kind == TURNS and turn % 2 else order

    def _performance(self, player: str, random: Random) -> float:
        """Gumbel noise gives the finishing orders of the Plackett-Luce model."""
        return self._strengths.get(player, 0) - math.log(random.expovariate(1))


def _ring_guest(farmer: str, number: int) -> str:
    return f"{farmer}-ring-{number % _RING_SIZE}"


def _ring_games(farmer: str, before_s: int) -> Iterator[tuple[int, list[str]]]:
    """Each guest beats enough of the others to be no newcomer, slowly enough never to wait."""
    pairs = list(product(range(1, ratings.NEWCOMER_GAMES + 1), range(_RING_SIZE)))
    for number, (ahead, guest) in enumerate(pairs):
        order = [_ring_guest(farmer, guest), _ring_guest(farmer, guest + ahead)]
        yield before_s - 900 * (len(pairs) - number), order


def _record(
    profiles: dict[str, Profile], room_id: str, played: Outcome, order: list[str], now_s: int
) -> None:
    outcome, ranks = copy.copy(played), outcomes.ranks(played)
    outcome.room_id = room_id
    seats = dict(zip(sorted(ranks, key=ranks.__getitem__), order, strict=True))
    for seat, player in seats.items():
        outcome.plan.occupants[seat - 1].player.id = player
    seated = {seat: profiles[player] for seat, player in seats.items()}
    decided = verdict.decide(outcome, seated, now_s)
    for seat, profile in seated.items():
        records.add_game(profile, outcome, decided, seat)
