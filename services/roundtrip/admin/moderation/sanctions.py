"""The API's methods that impose, lift and list sanctions.

The restriction is written first, since that is what takes effect. The database keeps the history.
"""

import copy
from collections.abc import Callable
from typing import Any

from sqlalchemy import Row, delete, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from roundtrip.admin.context import Caller, Context, Handlers
from roundtrip.admin.fields import read_limit, read_position, timestamp
from roundtrip.admin.index import writing_index
from roundtrip.admin.moderation import reports
from roundtrip.admin.moderation.fields import read_seconds, read_text
from roundtrip.admin.moderation.players import add_nicknames, ids_of, require_player, stored_profile
from roundtrip.admin.moderation.sanction_history import history_row, record_missing
from roundtrip.admin.moderation.tables import sanctions as history
from roundtrip.admin.tables import players
from roundtrip.ids import ACCOUNT, check_id, new_id
from roundtrip.nicknames import numbered_nickname
from roundtrip.refusal import Refused
from roundtrip.runtime import deletion, sanctions
from roundtrip.text import clean_text
from roundtrip.v1 import moderation_pb2 as api
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.conduct_pb2 import Sanction, SanctionKind
from roundtrip.v1.restriction_pb2 import Restriction
from roundtrip.v1.table_pb2 import Player

_Request = (
    api.WarnPlayerRequest | api.MutePlayerRequest | api.RenamePlayerRequest | api.BanPlayerRequest
)

_LONGEST_ADDRESS_BAN_S = 30 * 86_400


async def warn(
    context: Context, caller: Caller, request: api.WarnPlayerRequest
) -> api.WarnPlayerResponse:
    sanction = _new_sanction(context, sanctions.WARNING, request.reason, 0)
    return api.WarnPlayerResponse(sanction=await _impose(context, caller, request, sanction))


async def mute(
    context: Context, caller: Caller, request: api.MutePlayerRequest
) -> api.MutePlayerResponse:
    sanction = _new_sanction(context, sanctions.MUTE, request.reason, request.seconds)
    return api.MutePlayerResponse(sanction=await _impose(context, caller, request, sanction))


async def rename(
    context: Context, caller: Caller, request: api.RenamePlayerRequest
) -> api.RenamePlayerResponse:
    sanction = _new_sanction(context, sanctions.RENAME, request.reason, request.seconds)
    most = context.settings.max_nickname_length
    nickname = request.nickname and clean_text(request.nickname, "nickname", most)

    def set_nickname(player_id: str, restriction: Restriction) -> None:
        restriction.rename.at = sanction.at
        restriction.rename.nickname = nickname or numbered_nickname(player_id)

    record = await _impose(context, caller, request, sanction, set_nickname)
    record.player.nickname = nickname or numbered_nickname(record.player.id)
    return api.RenamePlayerResponse(sanction=record)


async def ban(
    context: Context, caller: Caller, request: api.BanPlayerRequest
) -> api.BanPlayerResponse:
    sanction = _new_sanction(context, sanctions.BAN, request.reason, request.seconds)
    address_s = read_seconds(request.address_seconds, "address_seconds", _LONGEST_ADDRESS_BAN_S)

    def ban_address(_: str, restriction: Restriction) -> None:
        if address_s:
            restriction.address_ban.until = sanction.at + min(
                address_s, request.seconds or address_s
            )

    record = await _impose(context, caller, request, sanction, ban_address)
    return api.BanPlayerResponse(sanction=record)


async def lift(
    context: Context, caller: Caller, request: api.LiftSanctionRequest
) -> api.LiftSanctionResponse:
    if request.kind not in SanctionKind.values()[1:]:
        raise Refused(codes.REFUSAL_CODE_MALFORMED, field="kind")
    player_id, now_ms = await require_player(context, request.player_id), context.now_ms()
    await record_missing(context, [player_id])
    lifted: Sanction | None = None

    def edit(restriction: Restriction) -> None:
        nonlocal lifted
        lifted = copy.copy(sanctions.find(restriction, request.kind, now_ms / 1000))
        sanctions.lift(player_id.startswith(ACCOUNT), request.kind, restriction)

    await context.restrictions.change(player_id, edit)
    async with context.database.write() as connection:
        await _note_end(connection, lifted, caller, now_ms)
    return api.LiftSanctionResponse(lifted=lifted is not None)


async def list_sanctions(
    context: Context, _: Caller, request: api.ListSanctionsRequest
) -> api.ListSanctionsResponse:
    limit = read_limit(request.limit)
    query = (
        select(history, players.c.linked_to)
        .outerjoin(players, players.c.id == history.c.player_id)
        .order_by(history.c.id.desc())
        .limit(limit + 1)
    )
    if player_id := request.player_id.strip():
        query = query.where(history.c.player_id.in_(ids_of(check_id(player_id, "player_id"))))
    if request.after:
        query = query.where(history.c.id < read_position(request.after))
    else:
        holders = [player_id] if player_id else context.restrictions.restricted_keys()
        await record_missing(context, holders)
    async with context.database.read() as connection:
        rows = (await connection.execute(query)).all()
        records = [_record(context, row, row.linked_to or row.player_id) for row in rows[:limit]]
        await add_nicknames(connection, (each.player for each in records))
    last = str(rows[limit - 1].id) if len(rows) > limit else ""
    return api.ListSanctionsResponse(sanctions=records, next=last)


def sanction_of(row: Row[Any]) -> Sanction:
    return Sanction(
        id=row.sanction_id,
        kind=row.kind,
        reason=row.reason,
        at=row.at_ms // 1000,
        until=(row.until_ms or 0) // 1000,
    )


def _new_sanction(context: Context, kind: sanctions.Kind, reason: str, seconds: int) -> Sanction:
    at = context.now_ms() // 1000
    until = read_seconds(seconds, "seconds") and at + seconds
    return Sanction(id=new_id(), kind=kind, reason=read_text(reason, "reason"), at=at, until=until)


async def _impose(
    context: Context,
    caller: Caller,
    request: _Request,
    sanction: Sanction,
    also: Callable[[str, Restriction], None] = lambda *_: None,
) -> api.SanctionRecord:
    player_id, now_ms = await require_player(context, request.player_id), context.now_ms()
    if request.report_id:
        async with context.database.read() as connection:
            await reports.require_report(connection, request.report_id)
    replaced: Sanction | None = None

    def edit(restriction: Restriction) -> None:
        nonlocal replaced
        if deletion.is_gone(player_id, restriction):
            raise Refused(codes.REFUSAL_CODE_NO_SUCH_PLAYER)
        replaced = copy.copy(sanctions.find(restriction, sanction.kind, sanction.at))
        sanctions.impose(sanction, restriction)
        also(player_id, restriction)

    stored = await context.restrictions.change(player_id, edit)
    # A link that was made meanwhile may have copied the guest's sanctions without this one.
    if account_id := (await stored_profile(context, player_id)).linked_to:
        player_id = account_id
        stored = await context.restrictions.change(player_id, edit)
    given = {"operator": caller.name, "report_id": request.report_id}
    statement = insert(history).values(history_row(player_id, sanction, stored, now_ms) | given)
    async with writing_index(context.database) as connection:
        await _note_end(connection, replaced, caller, now_ms)
        # A listing may have found it in force already.
        await connection.execute(delete(history).where(history.c.sanction_id == sanction.id))
        row = (await connection.execute(statement.returning(history))).one()
        record = _record(context, row, player_id)
        await reports.set_state(connection, request.report_id, reports.UPHELD, caller.name, now_ms)
        await add_nicknames(connection, [record.player])
    return record


async def _note_end(
    connection: AsyncConnection, ended: Sanction | None, caller: Caller, now_ms: int
) -> None:
    if ended:
        statement = update(history).where(history.c.sanction_id == ended.id)
        await connection.execute(
            statement.values(lifted_by=caller.name, lifted_ms=now_ms, ends_ms=now_ms)
        )


def _record(context: Context, row: Row[Any], holder_id: str) -> api.SanctionRecord:
    """`holder_id` is the player's, or that of the account which has taken their sanctions over."""
    sanction = sanction_of(row)
    held = sanctions.in_force(context.restrictions.get(holder_id), context.now_ms() / 1000)
    live = next((each for each in held if each.id == sanction.id), None)
    was_read = sanction.kind == sanctions.WARNING and row.lifted_ms is None
    sanction.acknowledged = live.acknowledged if live else was_read
    return api.SanctionRecord(
        sanction=sanction,
        player=Player(id=row.player_id),
        operator=row.operator,
        in_force=live is not None,
        lifted_by="" if live else row.lifted_by,
        lifted_at=None if live else timestamp(row.lifted_ms),
        report_id=row.report_id,
        address_until=timestamp(row.address_until_ms),
    )


HANDLERS: Handlers = {
    api.WarnPlayerRequest: warn,
    api.MutePlayerRequest: mute,
    api.RenamePlayerRequest: rename,
    api.BanPlayerRequest: ban,
    api.LiftSanctionRequest: lift,
    api.ListSanctionsRequest: list_sanctions,
}
