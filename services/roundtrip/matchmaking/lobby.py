"""The rules of a lobby. Each change returns a new lobby, or raises Refused."""

import copy
import hashlib
from collections.abc import Callable, Iterable

from roundtrip import plans
from roundtrip.ids import new_id
from roundtrip.nicknames import told_apart
from roundtrip.refusal import Refused
from roundtrip.room_codes import new_code, new_room_id
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.games_pb2 import GameInfo
from roundtrip.v1.matchmaking_pb2 import Lobby, LobbyRules
from roundtrip.v1.matchmaking_state_pb2 import StoredLobby, StoredTicket
from roundtrip.v1.table_pb2 import BOT_LEVEL_NORMAL, BotLevel, Occupant, Plan, Player

OPEN = StoredLobby.STAGE_OPEN
STARTING = StoredLobby.STAGE_STARTING
STARTED = StoredLobby.STAGE_STARTED

_MOST_REMEMBERED = 32
_MOST_REMOVED = 100
"""No removed player is forgotten, so after this many the lobby takes nobody new."""


def empty(rules: LobbyRules, *, instant: bool = False) -> StoredLobby:
    code = new_code()
    return StoredLobby(
        code=code, room_id=new_room_id(code), stage=OPEN, rules=rules, instant=instant
    )


def complete_rules(info: GameInfo, rules: LobbyRules) -> LobbyRules:
    seats = rules.seats or info.most_seats
    plans.check_seats(info, seats)
    return LobbyRules(
        game=info.game,
        seats=seats,
        options=plans.complete_options(info, rules.options),
        hold_ms=plans.check_hold(rules.hold_ms),
        listed=rules.listed,
        open_to_queue=rules.open_to_queue,
    )


def is_same_game(one: LobbyRules, other: LobbyRules) -> bool:
    """Whether two complete sets of rules differ in nothing that a ticket asks for."""
    first, second = (
        (it.game, it.seats, dict(it.options), it.hold_ms or plans.SHORTEST_HOLD_MS)
        for it in (one, other)
    )
    return first == second


def humans(lobby: StoredLobby | None) -> list[str]:
    """Their ids in seat order."""
    members = lobby.members if lobby else ()
    return [member.id for member in members if member.occupant.HasField("player")]


def host_of(lobby: StoredLobby) -> str:
    """Empty in a lobby with no humans."""
    return lobby.host_id if has_member(lobby, lobby.host_id) else next(iter(humans(lobby)), "")


def queued(lobby: StoredLobby) -> list[StoredLobby.Queued]:
    """The members whom quick match has seated, while the lobby is open."""
    members = humans(lobby) if lobby.stage == OPEN else ()
    return [each for each in lobby.queued if each.player_id in members]


def has_member(lobby: StoredLobby, member_id: str) -> bool:
    return any(member.id == member_id for member in lobby.members)


def empty_seats(lobby: StoredLobby) -> int:
    return lobby.rules.seats - len(lobby.members)


def takes_players(lobby: StoredLobby) -> bool:
    return len(lobby.removed) < _MOST_REMOVED


def is_private(lobby: StoredLobby) -> bool:
    return not (_is_open_to_strangers(lobby) or lobby.joined_in_public)


def with_player(lobby: StoredLobby, player: Player) -> StoredLobby:
    if player.id in lobby.removed:
        raise Refused(codes.REFUSAL_CODE_REMOVED_BY_HOST)
    if not takes_players(lobby):
        raise Refused(codes.REFUSAL_CODE_ROOM_FULL)
    changed = uninvited(_with_member(lobby, player.id, Occupant(player=player)), player.id)
    changed.joined_in_public |= _is_open_to_strangers(lobby) and bool(humans(lobby))
    return changed


def with_ticket(lobby: StoredLobby, ticket: StoredTicket) -> StoredLobby:
    changed = with_player(lobby, ticket.player)
    if not lobby.instant:
        changed.queued.add(player_id=ticket.player.id, humans_only=ticket.criteria.humans_only)
    return changed


def with_host(lobby: StoredLobby, player_id: str) -> StoredLobby:
    changed = copy.copy(lobby)
    changed.host_id = player_id
    return changed


def without_invitations(lobby: StoredLobby) -> StoredLobby:
    changed = copy.copy(lobby)
    del changed.invited[:]
    return changed


def uninvited(lobby: StoredLobby, player_id: str) -> StoredLobby:
    """A rematch no longer waits for this player."""
    changed = copy.copy(lobby)
    changed.invited[:] = [each for each in lobby.invited if each != player_id]
    return changed


def with_nickname(lobby: StoredLobby, player: Player) -> StoredLobby:
    changed = copy.copy(lobby)
    for member in changed.members:
        if member.id == player.id:
            member.occupant.player.nickname = player.nickname
    return changed


def with_bot(lobby: StoredLobby, level: BotLevel.ValueType, request_id: str = "") -> StoredLobby:
    """The bot's id comes from the request's, which is how a repeat is known."""
    plans.check_level(level)
    bot_id = "bot-" + hashlib.sha256((request_id or new_id()).encode()).hexdigest()[:16]
    if has_member(lobby, bot_id) or _is_removed(lobby, bot_id):
        return lobby
    if any(each.humans_only for each in queued(lobby)):
        raise Refused(codes.REFUSAL_CODE_PROMISED_TO_QUEUE)
    return _with_member(lobby, bot_id, Occupant(bot=level))


def with_bots(lobby: StoredLobby, levels: Iterable[BotLevel.ValueType]) -> StoredLobby:
    for level in levels:
        lobby = with_bot(lobby, level)
    return lobby


def with_rules(lobby: StoredLobby, info: GameInfo, rules: LobbyRules) -> StoredLobby:
    changed = copy.copy(lobby)
    changed.rules.CopyFrom(complete_rules(info, rules))
    if queued(lobby) and not is_same_game(lobby.rules, changed.rules):
        raise Refused(codes.REFUSAL_CODE_PROMISED_TO_QUEUE)
    if empty_seats(changed) < 0:
        least, most = len(lobby.members), info.most_seats
        raise Refused(codes.REFUSAL_CODE_BAD_SEAT_COUNT, least=least, most=most)
    return changed


def without(lobby: StoredLobby, member_id: str, *, declined: bool = False) -> StoredLobby:
    changed = copy.copy(lobby)
    del changed.members[:]
    changed.members.extend(member for member in lobby.members if member.id != member_id)
    del changed.queued[:]
    changed.queued.extend(each for each in lobby.queued if each.player_id != member_id)
    if lobby.host_id == member_id:
        changed.host_id = ""
    if declined:
        changed.declined[:] = [*lobby.declined, member_id][-_MOST_REMEMBERED:]
    return changed


def with_removal(lobby: StoredLobby, member_id: str) -> StoredLobby:
    if _is_removed(lobby, member_id):
        return lobby
    occupant = next((each.occupant for each in lobby.members if each.id == member_id), None)
    if occupant is None:
        raise Refused(codes.REFUSAL_CODE_NO_SUCH_MEMBER)
    changed = without(lobby, member_id)
    if occupant.HasField("player"):
        changed.removed.append(member_id)
        changed.removed_players.append(occupant.player)
    else:
        changed.removed_bots[:] = [*lobby.removed_bots, member_id][-_MOST_REMEMBERED:]
    return changed


def readmitted(lobby: StoredLobby, player_id: str) -> StoredLobby:
    changed = copy.copy(lobby)
    changed.removed[:] = [each for each in lobby.removed if each != player_id]
    del changed.removed_players[:]
    changed.removed_players.extend(each for each in lobby.removed_players if each.id != player_id)
    return changed


def with_removal_moved(lobby: StoredLobby, guest_id: str, account_id: str) -> StoredLobby:
    """The account is kept out in the guest's place, unless it has a seat or a removal already."""
    if guest_id not in lobby.removed or has_member(lobby, account_id):
        return lobby
    if account_id in lobby.removed:
        return readmitted(lobby, guest_id)
    changed = copy.copy(lobby)
    changed.removed[:] = [account_id if each == guest_id else each for each in lobby.removed]
    for player in changed.removed_players:
        if player.id == guest_id:
            player.id = account_id
    return changed


def starting(lobby: StoredLobby, info: GameInfo) -> StoredLobby:
    if queued(lobby) and empty_seats(lobby):
        # A ticket asked for this many seats.
        if any(each.humans_only for each in queued(lobby)):
            raise Refused(codes.REFUSAL_CODE_TOO_FEW_PLAYERS, least=lobby.rules.seats)
        lobby = with_bots(lobby, [BOT_LEVEL_NORMAL] * empty_seats(lobby))
    if len(lobby.members) < info.least_seats:
        raise Refused(codes.REFUSAL_CODE_TOO_FEW_PLAYERS, least=info.least_seats)
    return at_stage(lobby, STARTING)


def at_stage(lobby: StoredLobby, stage: StoredLobby.Stage.ValueType) -> StoredLobby:
    changed = copy.copy(lobby)
    changed.stage = stage
    return changed


def plan_of(lobby: StoredLobby) -> Plan:
    return Plan(
        game=lobby.rules.game,
        options=lobby.rules.options,
        occupants=[member.occupant for member in _as_shown(lobby)],
        hold_ms=lobby.rules.hold_ms,
        rated=lobby.rated,
        public=lobby.rated or not is_private(lobby),
        listed=lobby.rules.listed,
    )


def view_of(lobby: StoredLobby, viewer_id: str, is_connected: Callable[[str], bool]) -> Lobby:
    view = Lobby(
        code=lobby.code,
        room_id=lobby.room_id,
        host_id=host_of(lobby),
        rules=lobby.rules,
        members=_as_shown(lobby),
        starting=lobby.stage != OPEN,
        public=not is_private(lobby),
    )
    # The game before a rematch may have been private.
    if is_private(lobby) or any(each.id == viewer_id for each in lobby.former_players):
        view.awaited.extend(each for each in lobby.former_players if each.id in lobby.invited)
    for member in view.members:
        member.connected = member.occupant.HasField("bot") or is_connected(member.id)
    return view


def _as_shown(lobby: StoredLobby) -> list[Lobby.Member]:
    """With like names told apart."""
    members = [copy.copy(member) for member in lobby.members]
    players = [each.occupant.player for each in members if each.occupant.HasField("player")]
    for player, nickname in zip(players, told_apart(x.nickname for x in players), strict=True):
        player.nickname = nickname
    return members


def _is_open_to_strangers(lobby: StoredLobby) -> bool:
    return lobby.rules.listed or lobby.rules.open_to_queue


def _is_removed(lobby: StoredLobby, member_id: str) -> bool:
    return member_id in lobby.removed or member_id in lobby.removed_bots


def _with_member(lobby: StoredLobby, member_id: str, occupant: Occupant) -> StoredLobby:
    if lobby.stage != OPEN:
        raise Refused(codes.REFUSAL_CODE_ALREADY_STARTED, room_id=lobby.room_id)
    if empty_seats(lobby) <= 0:
        raise Refused(codes.REFUSAL_CODE_ROOM_FULL)
    changed = copy.copy(lobby)
    changed.members.add(id=member_id, occupant=occupant)
    return changed
