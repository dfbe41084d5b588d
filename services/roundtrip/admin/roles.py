"""Who may call which method, and what the audit log records. Nobody may call one that is left out.

A method that changes anything, or reads what players did in private, is audited.
"""

from typing import NamedTuple

from google.protobuf.message import Message

from roundtrip.v1 import admin_pb2 as api
from roundtrip.v1 import backend_pb2 as backend
from roundtrip.v1 import moderation_pb2 as moderation
from roundtrip.v1 import webhooks_pb2 as webhooks
from roundtrip.v1.admin_pb2 import ROLE_MODERATOR, ROLE_OWNER, ROLE_SERVER, ROLE_VIEWER, Role


class Access(NamedTuple):
    least_role: Role.ValueType
    is_audited: bool = True
    is_for_servers: bool = False
    """A server key may call it too."""


ACCESS: dict[type[Message], Access] = {
    api.GetOperatorRequest: Access(ROLE_VIEWER, is_audited=False, is_for_servers=True),
    api.CreateSignInLinkRequest: Access(ROLE_VIEWER),
    api.FindPlayersRequest: Access(ROLE_VIEWER, is_audited=False),
    api.GetPlayerRecordRequest: Access(ROLE_VIEWER, is_audited=False),
    api.FindGamesRequest: Access(ROLE_VIEWER, is_audited=False),
    api.GetGameRecordRequest: Access(ROLE_VIEWER, is_audited=False),
    api.GetGameReplayRequest: Access(ROLE_VIEWER, is_audited=False),
    api.GetStatsRequest: Access(ROLE_VIEWER, is_audited=False),
    api.ExportCsvRequest: Access(ROLE_VIEWER, is_audited=False),
    api.ListLiveRoomsRequest: Access(ROLE_VIEWER, is_audited=False),
    api.GetGameChatRequest: Access(ROLE_MODERATOR),
    api.GetGameTradesRequest: Access(ROLE_MODERATOR),
    api.CloseLiveRoomRequest: Access(ROLE_MODERATOR),
    api.ListCredentialsRequest: Access(ROLE_OWNER, is_audited=False),
    api.CreateCredentialRequest: Access(ROLE_OWNER),
    api.RevokeCredentialRequest: Access(ROLE_OWNER),
    api.ListAuditEntriesRequest: Access(ROLE_OWNER, is_audited=False),
    moderation.GetAnnouncementRequest: Access(ROLE_VIEWER, is_audited=False),
    moderation.ListSanctionsRequest: Access(ROLE_VIEWER, is_audited=False),
    moderation.ListLeaderboardLinesRequest: Access(ROLE_VIEWER, is_audited=False),
    moderation.ListVoidedGamesRequest: Access(ROLE_VIEWER, is_audited=False),
    moderation.ListReportsRequest: Access(ROLE_MODERATOR, is_audited=False),
    moderation.ListFarmFlagsRequest: Access(ROLE_MODERATOR, is_audited=False),
    moderation.GetReportRequest: Access(ROLE_MODERATOR),
    moderation.ResolveReportRequest: Access(ROLE_MODERATOR),
    moderation.DismissFarmFlagRequest: Access(ROLE_MODERATOR),
    moderation.DismissTradeFlagRequest: Access(ROLE_MODERATOR),
    moderation.WarnPlayerRequest: Access(ROLE_MODERATOR),
    moderation.MutePlayerRequest: Access(ROLE_MODERATOR),
    moderation.RenamePlayerRequest: Access(ROLE_MODERATOR),
    moderation.BanPlayerRequest: Access(ROLE_MODERATOR),
    moderation.LiftSanctionRequest: Access(ROLE_MODERATOR),
    moderation.VoidGameRequest: Access(ROLE_OWNER),
    moderation.RemoveLeaderboardLineRequest: Access(ROLE_OWNER),
    moderation.RestoreLeaderboardLineRequest: Access(ROLE_OWNER),
    moderation.ExportPlayerRequest: Access(ROLE_OWNER),
    moderation.DeletePlayerRequest: Access(ROLE_OWNER),
    moderation.SetNoticeRequest: Access(ROLE_OWNER),
    moderation.SetMaintenanceRequest: Access(ROLE_OWNER),
    backend.CreateMatchRequest: Access(ROLE_OWNER, is_for_servers=True),
    backend.GetMatchRequest: Access(ROLE_OWNER, is_audited=False, is_for_servers=True),
    backend.ListMatchesRequest: Access(ROLE_OWNER, is_audited=False, is_for_servers=True),
    backend.LookUpPlayerRequest: Access(ROLE_OWNER, is_audited=False, is_for_servers=True),
    backend.ListEventsRequest: Access(ROLE_OWNER, is_audited=False, is_for_servers=True),
    webhooks.ListWebhooksRequest: Access(ROLE_OWNER, is_audited=False),
    webhooks.ListDeliveriesRequest: Access(ROLE_OWNER, is_audited=False),
    webhooks.GetDeliveryRequest: Access(ROLE_OWNER, is_audited=False),
    webhooks.SetWebhookRequest: Access(ROLE_OWNER),
    webhooks.RemoveWebhookRequest: Access(ROLE_OWNER),
    webhooks.ResendDeliveryRequest: Access(ROLE_OWNER),
    webhooks.ResendUndeliveredRequest: Access(ROLE_OWNER),
}


def may_call(role: Role.ValueType, request: type[Message]) -> bool:
    if request not in ACCESS:
        return False
    access = ACCESS[request]
    return access.is_for_servers if role == ROLE_SERVER else access.least_role <= role
