"""The calls with which a player acknowledges a sanction, downloads their data, or deletes it."""

import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from roundtrip.gateway.authenticator import Authenticator
from roundtrip.gateway.chat import ChatLog
from roundtrip.gateway.identity_calls import LocalHandlers, Relay
from roundtrip.gateway.limits import Limits, Source
from roundtrip.gateway.standings import was_deleted
from roundtrip.gateway.tokens import Identity
from roundtrip.ids import check_id
from roundtrip.mesh.membership import MATCHMAKING
from roundtrip.refusal import Refused
from roundtrip.runtime import deletion, sanctions
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.v1 import gateway_pb2 as api
from roundtrip.v1 import records_pb2 as records
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.player_data_pb2 import PlayerData

_MOST_CHATS = 20
_CURSOR = re.compile(r"([0-9]\.[0-9]{1,8})?")


@dataclass
class OwnData:
    _authenticator: Authenticator
    _restrictions: Restrictions
    _limits: Limits
    _relay: Relay
    _chat: ChatLog
    _ask_admin: Callable[[records.IndexedDataQuery], Awaitable[records.IndexedDataPage | None]]

    def handlers(self) -> LocalHandlers:
        return {
            api.AcknowledgeSanctionRequest: self._acknowledge,
            api.ExportOwnDataRequest: self._export,
            api.DeleteOwnDataRequest: self._delete,
        }

    async def _acknowledge(
        self, caller: Identity, _: Source, request: api.AcknowledgeSanctionRequest
    ) -> api.AcknowledgeSanctionResponse:
        edit = partial(sanctions.acknowledge, check_id(request.sanction_id, "sanction_id"))
        await self._restrictions.change(caller.player.id, edit)
        return api.AcknowledgeSanctionResponse()

    async def _export(
        self, caller: Identity, _: Source, request: api.ExportOwnDataRequest
    ) -> api.ExportOwnDataResponse:
        if not _CURSOR.fullmatch(request.after):
            raise Refused(codes.REFUSAL_CODE_MALFORMED, field="after")
        question = records.ReadPlayerDataRequest(player_id=caller.player.id)
        kept = records.ReadPlayerDataResponse.FromString(
            await self._relay(MATCHMAKING, question, None)
        )
        player_ids = [caller.player.id, *kept.data.former_ids]
        query = records.IndexedDataQuery(player_ids=player_ids, after=request.after)
        page, data = await self._ask_admin(query), PlayerData()
        if not request.after:
            data = kept.data
            data.player.CopyFrom(caller.player)
        if page is None:
            data.partial = True
            data.chat.extend(() if request.after else await self._recent_lines(kept))
            return api.ExportOwnDataResponse(data=data)
        del data.sanctions[:]  # The admin service has these and the past ones.
        data.MergeFrom(page.data)
        return api.ExportOwnDataResponse(data=data, next=page.next)

    async def _delete(
        self, caller: Identity, source: Source, request: api.DeleteOwnDataRequest
    ) -> api.DeleteOwnDataResponse:
        """A repeat comes with a token that the first call made void, and only learns the state."""
        player_id = caller.player.id
        restriction = await self._restrictions.read(player_id)
        if not (request.poll or was_deleted(caller, restriction)):
            self._authenticator.check(caller)
            self._limits.profile_changes.spend(source, source.address)
            begin = partial(deletion.begin, player_id, max(time.time(), caller.issued_at))
            restriction = await self._restrictions.change(player_id, begin)
        return api.DeleteOwnDataResponse(finished=restriction.deletion.finished_at > 0)

    async def _recent_lines(self, kept: records.ReadPlayerDataResponse) -> list[PlayerData.Line]:
        room_ids = [kept.room_id, *(game.room_id for game in kept.data.profile.games)]
        return [
            PlayerData.Line(room_id=room_id, text=_text_of(line.say))
            for room_id in list(dict.fromkeys(filter(None, room_ids)))[:_MOST_CHATS]
            for line in await self._chat.recent(room_id)
            if line.player.id == kept.data.player.id
        ]


def _text_of(say: api.Say) -> str:
    return say.text or api.Emoticon.Name(say.emoticon)
