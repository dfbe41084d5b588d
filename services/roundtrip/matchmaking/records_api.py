"""What gateways and the admin service ask about a player's records, but for voiding a game."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from roundtrip.ids import check_id
from roundtrip.matchmaking import lobby as lobbies
from roundtrip.matchmaking import records
from roundtrip.matchmaking.service import Matchmaker
from roundtrip.runtime import sanctions
from roundtrip.v1 import records_pb2 as api
from roundtrip.v1.matchmaking_state_pb2 import Profile, Reservation, StoredLobby
from roundtrip.v1.player_data_pb2 import PlayerData
from roundtrip.v1.restriction_pb2 import Restriction
from roundtrip.v1.table_pb2 import Player


@dataclass
class RecordsApi:
    _matchmaker: Matchmaker
    _wall_time_s: Callable[[], float]

    async def read(self, request: api.ReadPlayerDataRequest) -> api.ReadPlayerDataResponse:
        matchmaker, player_id = self._matchmaker, check_id(request.player_id, "player_id")
        entry, now_s = await matchmaker.profiles.read(player_id), self._wall_time_s()
        profile = entry.value or Profile()
        reservation = (await matchmaker.reservations.get(player_id)).value
        lobby = matchmaker.lobbies.peek((reservation or Reservation()).code) or StoredLobby()
        data = PlayerData(
            player=Player(id=player_id, nickname=profile.player.nickname),
            former_ids=profile.linked_from,
            profile=records.view_of(profile, now_s, is_own=True),
            blocked=profile.blocked,
            sanctions=sanctions.in_force(matchmaker.restrictions.get(player_id), now_s),
        )
        known = entry.value is not None or reservation is not None
        is_playing = lobby.stage == lobbies.STARTED and await matchmaker.places.may_hold_seat(
            lobby, player_id
        )
        return api.ReadPlayerDataResponse(
            data=data,
            known=known,
            room_id=lobby.room_id,
            playing_in=lobby.room_id if is_playing else "",
        )

    async def set_unlisted(self, request: api.SetUnlistedRequest) -> api.SetUnlistedResponse:
        matchmaker, player_id = self._matchmaker, check_id(request.player_id, "player_id")
        game = (await matchmaker.engine.game(request.game)).game
        await matchmaker.restrictions.change(player_id, partial(_set_unlisted, request))
        profile = (await matchmaker.profiles.read(player_id)).value or Profile()
        await matchmaker.leaderboards.update(game, [profile])
        return api.SetUnlistedResponse()


def _set_unlisted(request: api.SetUnlistedRequest, restriction: Restriction) -> None:
    others = [game for game in restriction.unlisted_games if game != request.game]
    restriction.unlisted_games[:] = sorted(others + [request.game] * request.unlisted)
