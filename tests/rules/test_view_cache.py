"""Whatever a room's cache keeps between steps, its views equal those built afresh."""

import copy
import itertools
import random

import pytest
from tests.rules.random_play import RandomPlay

from roundtrip.games.registry import GAMES, load_game
from roundtrip.table import step, views
from roundtrip.table.seats import holders, is_solo
from roundtrip.table.timing import has_ended
from roundtrip.table.view_cache import ViewCache
from roundtrip.v1.table_pb2 import CONTROL_HUMAN, Command, Update

GAMES_PLAYED = 6
MOST_STEPS = 300


class TradingPlay(RandomPlay):
    """Junk is seldom a legal offer, and an open offer is what waiting seats are shown."""

    def _send_junk(self, seat):
        if self.room.game.HasField("travel") and self.random.random() < 0.1:
            offer = {"receiver": self.random.choice(self.seats), "terms": {"give_cash": 1}}
            self._send(seat, Command(move={"travel": {"offer": offer}}))
        else:
            super()._send_junk(seat)


def assert_as_afresh(shown, unused_game, transition):
    """Each view is compared with one from a game that has never shown anything."""
    room, private = transition.room, transition.private_events

    def own(seat, events=(), for_bot=False):
        part = views.own_part(copy.copy(unused_game), room, seat, events, for_bot=for_bot)
        return Update(own=part)

    public = views.public_update(copy.copy(unused_game), room, transition.events)
    assert Update.FromString(shown.public_update(transition)) == public
    assert shown.own_parts(private) == {
        player_id: own(seat, private.get(seat, ())).SerializeToString()
        for player_id, seat in holders(room).items()
    }
    bots = {
        seat: own(seat, for_bot=True)
        for seat, state in enumerate(room.seats, 1)
        if state.control != CONTROL_HUMAN
    }
    assert shown.bot_parts() == {seat: part for seat, part in bots.items() if part.own.choices}


def with_pauses(play):
    """Random play's steps and, as side branches, the pauses of a player left alone with bots."""
    for taken in play:
        room = taken.transition.room
        yield taken.transition
        if is_solo(room) and room.seats[0].connected and not has_ended(room):
            yield step.apply_command(play.game, room, 0, 1, Command(pause={}))


@pytest.mark.parametrize("name", GAMES)
def test_cached_views_equal_fresh_ones_in_random_play(name):
    unused_game, chance = load_game(name), random.Random(0)
    seen = set()
    info = unused_game.info
    for seed in range(GAMES_PLAYED):
        seats = max(info.least_seats, info.most_seats - seed % 3)
        options = {each.name: chance.choice(each.choices) for each in info.options if each.choices}
        play = TradingPlay(load_game(name), seats, options, seed)
        for player in getattr(play.room.game, name).players:
            player.cash //= chance.choice((1, 4, 20))  # So that some go bankrupt soon.
        cache, earlier = ViewCache(play.game, play.room), []
        for transition in itertools.islice(with_pauses(play), MOST_STEPS):
            shown = cache.views_of(transition.room)
            # A resync shows the stored room while the next one is being written.
            if earlier and chance.random() < 0.1:
                other = chance.choice(earlier)
                assert_as_afresh(cache.views_of(other.room), unused_game, other)
            assert_as_afresh(shown, unused_game, transition)
            earlier.append(transition)
            seen.update(event.WhichOneof("kind") for event in transition.events)
            if play.game.involves_others(transition.state):
                seen.add("offer made" if transition.private_events else "offer left open")
    assert seen >= {"disconnected", "went_away", "resumed", "left", "paused_by_player"}
    assert seen >= {"went_bankrupt", "ended"}
    assert name != "travel" or seen >= {"offer made", "offer left open"}
