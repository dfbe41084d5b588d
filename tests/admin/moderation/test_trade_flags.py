"""Games that trades handed away, on both databases, with the bot runner's answers given."""

import asyncio
import contextlib
from types import SimpleNamespace

import pytest
from sqlalchemy import func, select
from tests.admin.operators import NOON_MS
from tests.admin.sample_events import JOON, MINA, game, seen

from roundtrip.admin.fields import DAY_MS
from roundtrip.admin.index import writing_index
from roundtrip.admin.moderation import tables, trade_flags
from roundtrip.admin.moderation.chance_shifts import ChanceShift, largest_shift
from roundtrip.admin.moderation.redaction import remove_player
from roundtrip.admin.moderation.trade_weighing import (
    FAILURE_IS_FINAL_FROM,
    FIRST_RETRY_MS,
    weigh_next,
)
from roundtrip.admin.retention import prune
from roundtrip.refusal import Refused
from roundtrip.v1 import moderation_pb2 as api
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.bots_pb2 import WeighTradesResponse
from roundtrip.v1.events_pb2 import ServiceEvent
from roundtrip.v1.review_pb2 import Review
from roundtrip.v1.table_pb2 import BOT_LEVEL_EASY

ROOM = "room-0001"


def swing(update, before, after, proposer=1):
    dealt = {"game": {"travel": {"dealt": {"proposer": proposer, "receiver": 3 - proposer}}}}
    return Review.TurningPoint(update=update, before=before, after=after, events=[dealt])


GIFT = swing(7, [0.5, 0.5], [1, 0])
FAIR = swing(7, [0.5, 0.5], [0.55, 0.45])


def trade(room_id=ROOM, number=7):
    made = {"room_id": room_id, "number": number, "proposer": 1, "receiver": 2}
    return ServiceEvent(at_ms=NOON_MS, trade_made=made)


def traded_game(room_id=ROOM, seated=(MINA, JOON), **plan):
    began, ended = game(room_id, *seated, **{"rated": True} | plan)
    return began, trade(room_id), ended


@pytest.fixture
def runner(local):
    """Its `answer` is a list of trades or a refusal's code, and `meanwhile` runs during a call."""

    async def call(_service, request, _response):
        runner.asked.append(request.room_id)
        await runner.meanwhile()
        if isinstance(runner.answer, int):
            raise Refused(runner.answer)
        return WeighTradesResponse(trades=runner.answer)

    runner = SimpleNamespace(call=call, asked=[], answer=[GIFT], meanwhile=lambda: asyncio.sleep(0))
    local.connect(SimpleNamespace(rpc_client=runner))
    return runner


async def flags(local):
    while await weigh_next(local.context):
        pass
    return list((await local.call(api.ListFarmFlagsRequest())).trade_flags)


async def rows(local):
    async with local.context.database.read() as connection:
        kept = (tables.trade_flags, tables.unweighed_games)
        return [await connection.scalar(select(func.count()).select_from(x)) for x in kept]


def test_the_trades_between_two_seats_count_together():
    parts = [swing(3, [0.5, 0.5], [0.625, 0.375]), swing(9, [0.5, 0.5], [0.75, 0.25], 2)]
    assert largest_shift(parts, [1, 2]) == ChanceShift(2, 1, 2, 0.375, 0.375, 9)
    given_back = swing(12, [0.75, 0.25], [0.375, 0.625])
    assert largest_shift([*parts, given_back], [1, 2]).swing == 0
    assert largest_shift([], [1, 2]) is None


def test_what_a_bystander_gains_or_loses_is_no_shift():
    for after in ([0.5, 0.25, 0.25], [0.25, 0, 0.75]):
        assert largest_shift([swing(1, [0.25, 0.25, 0.5], after)], [1, 2, 3]).swing == 0


async def test_a_gift_is_flagged_once_and_stays_dismissed(local, runner):
    await local.index(seen(MINA), seen(JOON), *traded_game())
    [flag] = await flags(local)
    assert (flag.room_id, flag.giver.player, flag.taker.player) == (ROOM, JOON, MINA)
    assert (flag.trades, flag.fall, flag.rise, flag.update) == (1, 0.5, 0.5, 7)

    await local.index(*traded_game())
    assert (await flags(local), runner.asked) == ([flag], [ROOM])
    await local.call(api.DismissTradeFlagRequest(room_id=ROOM))
    await local.index(trade(number=9))
    assert (await flags(local), runner.asked) == ([], [ROOM, ROOM])


async def test_only_a_rated_game_with_a_result_and_a_trade_is_weighed(local, runner):
    began, made, ended = traded_game("late-trade", seated=(None, JOON, MINA))
    await local.index(
        *traded_game("unrated-game", rated=False),
        *traded_game("closed-game", winner=0),
        *traded_game("running-game")[:2],
        *traded_game("ancient-game", at_ms=NOON_MS - 31 * DAY_MS),
        *game("tradeless", MINA, JOON, rated=True),
        *(ended, began, made),
    )
    assert [each.taker.bot for each in await flags(local)] == [BOT_LEVEL_EASY]
    assert runner.asked == ["late-trade"]


@pytest.mark.parametrize("dialect", ["sqlite"])
@pytest.mark.parametrize("answer", [[FAIR], [], codes.REFUSAL_CODE_ROOM_GONE])
async def test_a_fair_trade_or_a_lost_replay_leaves_nothing(local, runner, answer):
    runner.answer = answer
    await local.index(*traded_game())
    assert (await flags(local), await rows(local)) == ([], [0, 0])


@pytest.mark.parametrize(("lost", "count"), [([], 0), ([2], 1)])
async def test_a_giver_who_finishes_ahead_has_handed_nothing_away(local, runner, lost, count):
    await local.index(*traded_game(winner=2, lost=lost))
    assert len(await flags(local)) == count


async def test_a_game_that_is_refused_waits_ever_longer_and_holds_up_no_other(local, runner):
    await local.index(*traded_game())
    runner.answer = codes.REFUSAL_CODE_UNAVAILABLE
    for wait_ms in (0, FIRST_RETRY_MS):
        local.now_ms += wait_ms
        with pytest.raises(Refused):
            await weigh_next(local.context)
    runner.answer = [GIFT]
    await local.index(*traded_game("room-0002"))
    local.now_ms += FIRST_RETRY_MS
    assert [each.room_id for each in await flags(local)] == ["room-0002"]
    local.now_ms += FIRST_RETRY_MS
    assert len(await flags(local)) == 2


@pytest.mark.parametrize(
    ("code", "is_given_up"),
    [
        (codes.REFUSAL_CODE_REVIEW_FAILED, True),
        (codes.REFUSAL_CODE_ROOM_BROKEN, True),
        (codes.REFUSAL_CODE_UNAVAILABLE, False),
    ],
)
@pytest.mark.parametrize("dialect", ["sqlite"])
async def test_only_a_game_that_keeps_failing_is_given_up(local, runner, code, is_given_up):
    await local.index(*traded_game())
    runner.answer = code
    for _ in range(FAILURE_IS_FINAL_FROM + 2):
        with contextlib.suppress(Refused):
            await weigh_next(local.context)
        local.now_ms += DAY_MS
    assert len(runner.asked) == FAILURE_IS_FINAL_FROM + 2 * (not is_given_up)
    assert await rows(local) == [0, not is_given_up]


async def test_replicas_weigh_each_game_once(local, runner):
    room_ids = [f"room-000{number}" for number in range(4)]
    await local.index(*(event for each in room_ids for event in traded_game(each)))
    await asyncio.gather(*(flags(local) for _ in range(3)))
    assert (sorted(runner.asked), await rows(local)) == (room_ids, [4, 0])


@pytest.mark.parametrize("dialect", ["sqlite"])
async def test_a_game_that_is_voided_while_it_is_weighed_gets_no_flag(local, runner):
    async def void():
        async with writing_index(local.context.database) as connection:
            await trade_flags.forget_game(connection, ROOM)

    runner.meanwhile = void
    await local.index(*traded_game())
    assert (await flags(local), runner.asked) == ([], [ROOM])


async def test_a_flag_goes_with_its_taker_or_in_time_but_not_with_its_giver(local, runner):
    await local.index(seen(MINA), seen(JOON), *traded_game())
    await local.index(*traded_game("room-0002", seated=(JOON, MINA)))
    assert len(await flags(local)) == 2
    await local.index(*traded_game("room-0003", seated=(JOON, MINA)))
    await remove_player(local.context, JOON.id, NOON_MS + DAY_MS)
    [flag] = await flags(local)
    assert (flag.room_id, flag.giver.player.nickname) == (ROOM, "")

    await local.index(*traded_game("room-0004"))
    for days, kept in ((29, [1, 1]), (31, [0, 0])):
        local.now_ms = NOON_MS + days * DAY_MS
        await prune(local.context)
        assert await rows(local) == kept
