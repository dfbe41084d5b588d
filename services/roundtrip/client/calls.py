"""Every unary call of the public services. Each may be repeated, so one without a decision is."""

import asyncio
from collections.abc import Sequence
from typing import TypeVar

from google.protobuf.message import Message

from roundtrip.client.backoff import pauses
from roundtrip.client.link import Links
from roundtrip.ids import new_id
from roundtrip.refusal import Refused
from roundtrip.v1 import gateway_pb2 as gateway
from roundtrip.v1 import matchmaking_pb2 as matchmaking
from roundtrip.v1.games_pb2 import Board, GameInfo
from roundtrip.v1.matchmaking_pb2 import LobbyRules, Place
from roundtrip.v1.refusal_pb2 import REFUSAL_CODE_TOO_LONG, REFUSAL_CODE_UNAVAILABLE
from roundtrip.v1.table_pb2 import BOT_LEVEL_NORMAL, BotLevel, Player, Update

Response = TypeVar("Response", bound=Message)

MOST_REQUEST_BYTES = 16384
"""A gateway's default limit. It hangs up on more, which would look like an outage."""

_PATHS = {
    method.output_type.full_name: f"/{service.full_name}/{method.name}"
    for module in (gateway, matchmaking)
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods
}


def check_size(request: Message) -> None:
    if request.ByteSize() > MOST_REQUEST_BYTES:
        raise Refused(REFUSAL_CODE_TOO_LONG, field="message", most=MOST_REQUEST_BYTES)


class Calls:
    """Each raises Refused: with UNAVAILABLE if no gateway gave a decision in `patience_s`."""

    def __init__(self, links: Links, token: str, patience_s: float) -> None:
        self.token = token
        self.player = Player()
        self.patience_s = patience_s
        self._links = links

    async def call(self, request: Message, response: type[Response]) -> Response:
        """Any call, named by its messages."""
        check_size(request)
        path, data = _PATHS[response.DESCRIPTOR.full_name], request.SerializeToString()
        waits = pauses()
        try:
            async with asyncio.timeout(self.patience_s):
                while True:
                    link = self._links.current
                    try:
                        return response.FromString(await link.call(path, data, self.token))
                    except Refused as refused:
                        if refused.code != REFUSAL_CODE_UNAVAILABLE:
                            raise
                    self._links.failed(link)
                    await asyncio.sleep(next(waits))
        except TimeoutError:
            raise Refused(REFUSAL_CODE_UNAVAILABLE) from None

    async def create_guest(self, nickname: str = "") -> Player:
        request = gateway.CreateGuestRequest(nickname=nickname)
        guest = await self.call(request, gateway.CreateGuestResponse)
        return self._become(guest.player, guest.token)

    async def renew_guest(self, nickname: str = "") -> Player:
        request = gateway.RenewGuestRequest(nickname=nickname)
        guest = await self.call(request, gateway.RenewGuestResponse)
        return self._become(guest.player, guest.token)

    async def create_transfer(self) -> gateway.CreateTransferResponse:
        return await self.call(gateway.CreateTransferRequest(), gateway.CreateTransferResponse)

    async def redeem_transfer(self, secret: str) -> Player:
        """Call it before connecting, since a stream stays with its first player."""
        request = gateway.RedeemTransferRequest(secret=secret, request_id=new_id())
        guest = await self.call(request, gateway.RedeemTransferResponse)
        return self._become(guest.player, guest.token)

    async def get_transfer(self, secret: str) -> gateway.GetTransferResponse:
        request = gateway.GetTransferRequest(secret=secret)
        return await self.call(request, gateway.GetTransferResponse)

    async def list_games(self) -> Sequence[GameInfo]:
        return (await self.call(gateway.ListGamesRequest(), gateway.ListGamesResponse)).games

    async def get_board(self, board_hash: str) -> Board:
        request = gateway.GetBoardRequest(hash=board_hash)
        return (await self.call(request, gateway.GetBoardResponse)).board

    async def get_history(self, room_id: str, after: int = 0) -> list[Update]:
        """Every public update after that number, however many pages they fill."""
        updates: list[Update] = []
        while True:
            request = gateway.GetHistoryRequest(room_id=room_id, after=after)
            page = await self.call(request, gateway.GetHistoryResponse)
            updates += page.updates
            if not (page.more and page.updates):
                return updates
            after = updates[-1].number

    async def get_hint(self, room_id: str) -> gateway.GetHintResponse:
        return await self.call(gateway.GetHintRequest(room_id=room_id), gateway.GetHintResponse)

    async def get_place(self) -> Place:
        return (await self.call(matchmaking.GetPlaceRequest(), matchmaking.GetPlaceResponse)).place

    async def create_lobby(
        self, rules: LobbyRules, bots: Sequence[BotLevel.ValueType] = (), *, start: bool = False
    ) -> Place:
        request = matchmaking.CreateLobbyRequest(
            request_id=new_id(), rules=rules, bots=bots, start=start
        )
        return (await self.call(request, matchmaking.CreateLobbyResponse)).place

    async def join_lobby(self, code: str) -> Place:
        request = matchmaking.JoinLobbyRequest(code=code)
        return (await self.call(request, matchmaking.JoinLobbyResponse)).place

    async def withdraw(self) -> Place:
        return (await self.call(matchmaking.WithdrawRequest(), matchmaking.WithdrawResponse)).place

    async def configure_lobby(self, rules: LobbyRules) -> Place:
        request = matchmaking.ConfigureLobbyRequest(rules=rules)
        return (await self.call(request, matchmaking.ConfigureLobbyResponse)).place

    async def add_bot(self, level: BotLevel.ValueType = BOT_LEVEL_NORMAL) -> Place:
        request = matchmaking.AddBotRequest(request_id=new_id(), level=level)
        return (await self.call(request, matchmaking.AddBotResponse)).place

    async def remove_member(self, member_id: str) -> Place:
        request = matchmaking.RemoveMemberRequest(member_id=member_id)
        return (await self.call(request, matchmaking.RemoveMemberResponse)).place

    async def start_game(self) -> Place:
        request = matchmaking.StartGameRequest()
        return (await self.call(request, matchmaking.StartGameResponse)).place

    async def rematch(self, room_id: str) -> Place:
        request = matchmaking.RematchRequest(room_id=room_id)
        return (await self.call(request, matchmaking.RematchResponse)).place

    async def join_queue(self, game: str, seats: int, *, humans_only: bool = False) -> Place:
        request = matchmaking.JoinQueueRequest(
            request_id=new_id(), game=game, seats=seats, humans_only=humans_only
        )
        return (await self.call(request, matchmaking.JoinQueueResponse)).place

    async def list_tables(self) -> matchmaking.ListTablesResponse:
        return await self.call(matchmaking.ListTablesRequest(), matchmaking.ListTablesResponse)

    async def get_profile(self, player_id: str = "") -> matchmaking.GetProfileResponse:
        request = matchmaking.GetProfileRequest(player_id=player_id)
        return await self.call(request, matchmaking.GetProfileResponse)

    async def get_leaderboard(
        self, game: str
    ) -> Sequence[matchmaking.GetLeaderboardResponse.Entry]:
        request = matchmaking.GetLeaderboardRequest(game=game)
        return (await self.call(request, matchmaking.GetLeaderboardResponse)).entries

    def _become(self, player: Player, token: str) -> Player:
        self.player, self.token = player, token
        return player
