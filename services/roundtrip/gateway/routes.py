"""The public API's unary methods: who answers each, its priority, token and limit."""

from dataclasses import dataclass

from google.protobuf.message import Message

from roundtrip.gateway.admission import Priority
from roundtrip.mesh.membership import BOTS, ENGINE, GATEWAY, MATCHMAKING
from roundtrip.v1 import gateway_pb2 as api
from roundtrip.v1 import matchmaking_pb2 as matchmaking

SERVICES = (
    api.DESCRIPTOR.services_by_name["GatewayService"],
    matchmaking.DESCRIPTOR.services_by_name["MatchmakingService"],
)


@dataclass(frozen=True, slots=True)
class Route:
    service: str
    priority: Priority = Priority.ESSENTIAL
    needs_token: bool = True
    reads_token: bool = False
    """It needs none, but its answer depends on a valid one."""
    takes_revoked: bool = False
    """It takes a revoked token, and itself decides what that may still do."""
    rate: str = ""
    """The setting that limits it for each address, besides `calls_per_minute`."""
    is_guess: bool = False
    """A wrong code or link counts against `wrong_codes_per_hour`."""


_PROFILE_CHANGES = "profile_changes_per_hour"

ROUTES: dict[type[Message], Route] = {
    api.CreateGuestRequest: Route(GATEWAY, Priority.NEW_GAME, needs_token=False),
    api.RenewGuestRequest: Route(GATEWAY),
    api.CreateTransferRequest: Route(GATEWAY),
    api.RedeemTransferRequest: Route(GATEWAY, needs_token=False, is_guess=True),
    api.GetTransferRequest: Route(GATEWAY, takes_revoked=True),
    api.SignOutElsewhereRequest: Route(GATEWAY, takes_revoked=True, rate=_PROFILE_CHANGES),
    api.LinkAccountRequest: Route(GATEWAY, takes_revoked=True, rate=_PROFILE_CHANGES),
    api.ReportPlayerRequest: Route(GATEWAY, Priority.BROWSING, rate="reports_per_hour"),
    api.AcknowledgeSanctionRequest: Route(GATEWAY),
    api.ExportOwnDataRequest: Route(GATEWAY, Priority.BROWSING, rate="histories_per_minute"),
    api.DeleteOwnDataRequest: Route(GATEWAY, takes_revoked=True),
    api.GetHintRequest: Route(GATEWAY, Priority.BROWSING),
    api.ListGamesRequest: Route(ENGINE, needs_token=False),
    api.GetBoardRequest: Route(ENGINE, needs_token=False),
    api.GetHistoryRequest: Route(
        ENGINE, Priority.BROWSING, needs_token=False, rate="histories_per_minute"
    ),
    api.GetReviewRequest: Route(
        BOTS, Priority.BROWSING, needs_token=False, rate="reviews_per_minute"
    ),
    api.GetOwnEventsRequest: Route(ENGINE, Priority.BROWSING, rate="histories_per_minute"),
    matchmaking.GetPlaceRequest: Route(MATCHMAKING),
    matchmaking.CreateLobbyRequest: Route(MATCHMAKING, Priority.NEW_GAME, rate="rooms_per_hour"),
    matchmaking.GetInvitationRequest: Route(MATCHMAKING, Priority.BROWSING, is_guess=True),
    matchmaking.JoinLobbyRequest: Route(MATCHMAKING, Priority.NEW_GAME, is_guess=True),
    matchmaking.WithdrawRequest: Route(MATCHMAKING),
    matchmaking.ConfigureLobbyRequest: Route(MATCHMAKING),
    matchmaking.AddBotRequest: Route(MATCHMAKING),
    matchmaking.RemoveMemberRequest: Route(MATCHMAKING),
    matchmaking.ReadmitPlayerRequest: Route(MATCHMAKING),
    matchmaking.StartGameRequest: Route(MATCHMAKING, Priority.NEW_GAME),
    matchmaking.RematchRequest: Route(MATCHMAKING, Priority.NEW_GAME, rate="rooms_per_hour"),
    matchmaking.DeclineRematchRequest: Route(MATCHMAKING),
    matchmaking.JoinQueueRequest: Route(MATCHMAKING, Priority.NEW_GAME, rate="rooms_per_hour"),
    matchmaking.GetLeaveCostRequest: Route(MATCHMAKING, Priority.BROWSING),
    matchmaking.ListTablesRequest: Route(
        MATCHMAKING, Priority.BROWSING, needs_token=False, reads_token=True
    ),
    matchmaking.BlockPlayerRequest: Route(MATCHMAKING, rate=_PROFILE_CHANGES),
    matchmaking.UnblockPlayerRequest: Route(MATCHMAKING),
    matchmaking.ListBlockedRequest: Route(MATCHMAKING, Priority.BROWSING),
    matchmaking.GetProfileRequest: Route(MATCHMAKING, Priority.BROWSING),
    matchmaking.GetLeaderboardRequest: Route(MATCHMAKING, Priority.BROWSING, needs_token=False),
}
METHODS = {
    f"/{service.full_name}/{method.name}": method
    for service in SERVICES
    for method in service.methods
    if not method.server_streaming
}
