"""The client's calls that report a player, and that download or delete its own player's data."""

import asyncio
from abc import ABC, abstractmethod

from google.protobuf.message import Message

from roundtrip.client.link import Response
from roundtrip.v1 import gateway_pb2 as api
from roundtrip.v1.conduct_pb2 import REPORT_REASON_CHAT, ReportReason
from roundtrip.v1.player_data_pb2 import PlayerData

_POLL_S = 0.5


class ModerationCalls(ABC):
    @abstractmethod
    async def call(self, request: Message, response: type[Response]) -> Response: ...

    async def report_player(
        self,
        player_id: str,
        reason: ReportReason.ValueType = REPORT_REASON_CHAT,
        *,
        room_id: str = "",
        line_id: str = "",
        comment: str = "",
    ) -> None:
        """`line_id` is a line's `say.id`, and needs its `room_id`."""
        request = api.ReportPlayerRequest(
            player_id=player_id, reason=reason, room_id=room_id, line_id=line_id, comment=comment
        )
        await self.call(request, api.ReportPlayerResponse)

    async def acknowledge_sanction(self, sanction_id: str) -> None:
        """Of one in `state.standing`."""
        request = api.AcknowledgeSanctionRequest(sanction_id=sanction_id)
        await self.call(request, api.AcknowledgeSanctionResponse)

    async def export_own_data(self) -> PlayerData:
        """However many pages it fills."""
        data, request = PlayerData(), api.ExportOwnDataRequest()
        while True:
            page = await self.call(request, api.ExportOwnDataResponse)
            data.MergeFrom(page.data)
            request.after = page.next
            if not request.after:
                return data

    async def delete_own_data(self, *, wait: bool = True) -> None:
        """It cannot be undone, and ends the stream. `wait` waits until it has finished."""
        request = api.DeleteOwnDataRequest()
        while not (await self.call(request, api.DeleteOwnDataResponse)).finished and wait:
            request.poll = True
            await asyncio.sleep(_POLL_S)
