"""What matchmaking asks the engine in order to learn whether a player holds a seat."""

from types import SimpleNamespace

import nats
import pytest
from tests.services.gameplay import table_of

from roundtrip.bus.room_storage import RoomStorage
from roundtrip.bus.store import Store
from roundtrip.engine.game_cache import GameCache
from roundtrip.engine.room_api import RoomApi
from roundtrip.engine.storage import CorruptRecord
from roundtrip.refusal import Refused
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_ROOM_BROKEN
from roundtrip.v1.room_pb2 import Room
from roundtrip.v1.table_pb2 import PHASE_RUNNING, Own, TableView, Update


async def test_a_brief_view_has_only_the_phase_and_seat_of_the_whole_one(stack, connect):
    host, player = await table_of(connect, stack, 2)
    async with await nats.connect(stack.nats_url) as connection:
        storage = RoomStorage(Store(connection, 1))
        api = RoomApi(None, storage, GameCache(storage, []))
        for player_id, own in ((player.player.id, Own(seat=2)), ("stranger", None), ("", None)):
            whole = await api.view(player.state.room_id, player_id)
            brief = await api.view(player.state.room_id, player_id, brief=True)
            assert brief == Update(table=TableView(phase=PHASE_RUNNING), own=own)
            assert (whole.table.phase, whole.own.seat) == (brief.table.phase, brief.own.seat)
        assert await api.holders(player.state.room_id) == [host.player.id, player.player.id]


async def test_a_room_whose_board_is_damaged_is_refused_however_it_is_asked_about():
    async def get_board(_hash):
        raise CorruptRecord("the board")

    async def room(_room_id):
        return Room(phase=PHASE_RUNNING)

    api = RoomApi(None, None, GameCache(SimpleNamespace(get_board=get_board), []))
    api.room = room
    for ask in (lambda: api.view("room", "", brief=True), lambda: api.holders("room")):
        with pytest.raises(Refused) as refused:
            await ask()
        assert refused.value.code == REFUSAL_CODE_ROOM_BROKEN
