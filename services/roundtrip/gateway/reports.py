"""Takes a player's report. The evidence is what the server has, never what the reporter says."""

import base64
import hashlib
import time
from dataclasses import dataclass
from typing import Protocol

from roundtrip.gateway.chat import ChatLog
from roundtrip.gateway.identity_calls import LocalHandlers, Relay
from roundtrip.gateway.limits import Limits, Source
from roundtrip.gateway.roster import Roster
from roundtrip.gateway.tokens import Identity
from roundtrip.ids import check_id
from roundtrip.mesh.membership import ENGINE, MATCHMAKING
from roundtrip.refusal import Refused
from roundtrip.text import clean_text
from roundtrip.v1 import gateway_pb2 as api
from roundtrip.v1 import matchmaking_pb2 as matchmaking
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.conduct_pb2 import ReportReason
from roundtrip.v1.engine_pb2 import GetRoomRequest, GetRoomResponse
from roundtrip.v1.report_pb2 import StoredReport
from roundtrip.v1.table_pb2 import Player

MOST_COMMENT_LENGTH = 300
_DAY_MS = 86_400_000


class ReportLog(Protocol):
    async def add(self, report: StoredReport) -> None:
        """A report whose id it already has changes nothing."""


@dataclass
class Reports:
    _log: ReportLog
    _chat: ChatLog
    _relay: Relay
    _limits: Limits

    def handlers(self) -> LocalHandlers:
        return {api.ReportPlayerRequest: self._report}

    async def _report(
        self, caller: Identity, source: Source, request: api.ReportPlayerRequest
    ) -> api.ReportPlayerResponse:
        report = _checked(caller.player, request)
        self._limits.reports.spend(source, caller.player.id)
        if report.room_id:
            await self._add_table(report, caller.player)
        if not report.reported.nickname:
            report.reported.nickname = await self._nickname(report.reported.id, caller.player)
        report.id = _id_of(report)
        await self._log.add(report)
        return api.ReportPlayerResponse()

    async def _add_table(self, report: StoredReport, reporter: Player) -> None:
        """Chat is private, so a report of it needs both players to have been there."""
        lines = await self._chat.recent(report.room_id)
        nicknames = await self._seated(report, reporter)
        nicknames = {line.player.id: line.player.nickname for line in lines} | nicknames
        if report.reported.id not in nicknames:
            report.room_id, report.line_id, report.update_number = "", "", 0
        else:
            report.reported.nickname = nicknames[report.reported.id]
            report.lines.extend(lines if reporter.id in nicknames else ())
        if reporter.id not in nicknames:
            report.line_id = ""

    async def _seated(self, report: StoredReport, reporter: Player) -> dict[str, str]:
        """The nicknames in a room, in a replay, or in the reporter's lobby."""
        room_id = report.room_id
        if data := await self._unless_gone(GetRoomRequest(room_id=room_id)):
            update = GetRoomResponse.FromString(data).update
            report.update_number = update.number
            return Roster.of_room(update).nicknames
        if data := await self._unless_gone(api.GetHistoryRequest(room_id=room_id)):
            return Roster.of_room(api.GetHistoryResponse.FromString(data).updates[0]).nicknames
        data = await self._relay(MATCHMAKING, matchmaking.GetPlaceRequest(), reporter)
        lobby = matchmaking.GetPlaceResponse.FromString(data).place.lobby
        return Roster.of_lobby(lobby).nicknames if lobby.room_id == room_id else {}

    async def _unless_gone(self, request: GetRoomRequest | api.GetHistoryRequest) -> bytes:
        try:
            return await self._relay(ENGINE, request, None)
        except Refused as refused:
            if refused.code in (codes.REFUSAL_CODE_ROOM_GONE, codes.REFUSAL_CODE_ROOM_BROKEN):
                return b""
            raise

    async def _nickname(self, player_id: str, reporter: Player) -> str:
        request = matchmaking.GetProfileRequest(player_id=player_id)
        data = await self._relay(MATCHMAKING, request, reporter)
        return matchmaking.GetProfileResponse.FromString(data).player.nickname


def _checked(reporter: Player, request: api.ReportPlayerRequest) -> StoredReport:
    if check_id(request.player_id, "player_id") == reporter.id:
        raise Refused(codes.REFUSAL_CODE_MALFORMED, field="player_id")
    if request.reason not in ReportReason.values()[1:]:
        raise Refused(codes.REFUSAL_CODE_MALFORMED, field="reason")
    if request.line_id and not request.room_id:
        raise Refused(codes.REFUSAL_CODE_MALFORMED, field="room_id")
    comment = request.comment.strip()
    return StoredReport(
        at_ms=int(time.time() * 1000),
        reporter_id=reporter.id,
        reported=Player(id=request.player_id),
        reason=request.reason,
        comment=comment and clean_text(comment, "comment", MOST_COMMENT_LENGTH),
        room_id=request.room_id and check_id(request.room_id, "room_id"),
        line_id=request.line_id and check_id(request.line_id, "line_id"),
    )


def _id_of(report: StoredReport) -> str:
    """The same complaint on the same day is one report."""
    about = (report.reporter_id, report.reported.id, report.reason, report.room_id, report.line_id)
    digest = hashlib.sha256(repr((*about, report.comment, report.at_ms // _DAY_MS)).encode())
    return base64.b32encode(digest.digest()[:10]).decode().lower()
