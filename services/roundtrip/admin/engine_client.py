"""What the admin service reads of a game from the engines. Each call raises Refused."""

from roundtrip.bus.rpc_client import RpcClient
from roundtrip.mesh.membership import ENGINE
from roundtrip.refusal import Refused
from roundtrip.v1 import gateway_pb2 as api
from roundtrip.v1.games_pb2 import Board
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_ROOM_GONE
from roundtrip.v1.table_pb2 import Player, Update


async def history(rpc_client: RpcClient, room_id: str) -> list[Update]:
    """Never empty."""
    updates: list[Update] = []
    while True:
        request = api.GetHistoryRequest(room_id=room_id, after=len(updates))
        page = await rpc_client.call(ENGINE, request, api.GetHistoryResponse)
        updates += page.updates
        if not updates:
            raise Refused(REFUSAL_CODE_ROOM_GONE)
        if not (page.more and page.updates):
            return updates


async def own_events(
    rpc_client: RpcClient, room_id: str, player: Player
) -> list[api.GetOwnEventsResponse.Entry]:
    entries: list[api.GetOwnEventsResponse.Entry] = []
    request = api.GetOwnEventsRequest(room_id=room_id)
    while True:
        page = await rpc_client.call(ENGINE, request, api.GetOwnEventsResponse, player)
        entries += page.entries
        if not page.next_after:
            return entries
        request.after = page.next_after


async def board(rpc_client: RpcClient, board_hash: str) -> Board:
    request = api.GetBoardRequest(hash=board_hash)
    return (await rpc_client.call(ENGINE, request, api.GetBoardResponse)).board
