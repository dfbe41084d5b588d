"""The result that a link's preview tells, from the engine's stored pages to the page's tags."""

import asyncio
import html
import re
import time
from types import SimpleNamespace

import pytest

from roundtrip.engine import rpc
from roundtrip.engine.game_cache import GameCache
from roundtrip.engine.pages import OpenPage
from roundtrip.engine.room_api import RoomApi
from roundtrip.engine.storage import FORMAT, write_record
from roundtrip.games.board_files import load_boards
from roundtrip.games.registry import GAMES
from roundtrip.gateway import result_previews
from roundtrip.gateway.admission import Admission
from roundtrip.gateway.brand import Brand
from roundtrip.gateway.limits import Source
from roundtrip.gateway.result_previews import ResultPreviews
from roundtrip.gateway.static import StaticSite
from roundtrip.nicknames import numbered_nickname
from roundtrip.runtime import sanctions
from roundtrip.runtime.restrictions import Restrictions
from roundtrip.runtime.tasks import Tasks
from roundtrip.v1.conduct_pb2 import Sanction
from roundtrip.v1.engine_pb2 import GetRoomRequest, GetRoomResponse
from roundtrip.v1.restriction_pb2 import Restriction
from roundtrip.v1.room_pb2 import Archive, Room
from roundtrip.v1.table_pb2 import (
    BOT_LEVEL_HARD,
    CONTROL_BOT,
    CONTROL_HUMAN,
    PHASE_CLOSED,
    PHASE_OVER,
    PHASE_RUNNING,
    Player,
    Result,
    TableView,
    Update,
)

BOARDS = load_boards(GAMES).games
MINA = Player(id="player-mina", nickname="민아")
JOON = Player(id="player-joon", nickname="Joon")
ROOM = "room-0001"


def ending(game="travel", phase=PHASE_OVER, winner=MINA):
    table = TableView(phase=phase, result=Result(reason=Result.REASON_LAST_ROUND))
    table.setup.board_hash, table.setup.plan.game = BOARDS[game]["default"].board.hash, game
    for occupant in ({"player": JOON}, {"player": winner}, {"bot": BOT_LEVEL_HARD}):
        table.setup.plan.occupants.add(**occupant)
        table.seats.add(control=CONTROL_BOT if "bot" in occupant else CONTROL_HUMAN)
    for rank, seat in enumerate((2, 3, 1), 1):
        table.result.standings.add(
            seat=seat, rank=rank, worth=1000 - 75 * rank, margin=Result.MARGIN_WORTH
        )
    return table


class Services:
    """A gateway's previews and an engine's calls, over a store in memory."""

    def __init__(self):
        self.records, self.pages, self.reads, self.calls, self.now = {}, {}, 0, 0, 0.0
        self.is_answering = asyncio.Event()
        self.is_answering.set()
        storage = SimpleNamespace(last=self._last, get_archive=self._get_archive)
        rooms = RoomApi(None, storage, GameCache(storage, BOARDS.values()))
        self.get_room = rpc.handlers(rooms, None)[GetRoomRequest]
        self.admission, self.restrictions = Admission(), Restrictions(None, time.time)
        self.previews = ResultPreviews(
            self._relay, self.admission, self.restrictions, Tasks(), lambda: self.now
        )

    def archive(self, table, pages=1, room_id=ROOM):
        """Only the last page can be inflated."""
        last = OpenPage().plus(b"").plus(Update(table=table).SerializeToString()).data
        for index in range(pages):
            more = index < pages - 1
            page = Archive(format=FORMAT, page=b"unread" if more else last, more=more)
            self.pages[room_id, index] = page.SerializeToString()

    def record(self, table):
        room = Room(id=ROOM, setup=table.setup, phase=table.phase, result=table.result)
        room.seats.extend(Room.Seat(control=seat.control) for seat in table.seats)
        self.records[ROOM] = 1, write_record(room)

    async def preview(self, path=f"/review/{ROOM}", address="192.0.2.1"):
        return await self.previews.of(path, Source(address))

    async def _last(self, room_id):
        return self.records.get(room_id)

    async def _get_archive(self, room_id, index):
        self.reads += 1
        return self.pages.get((room_id, index))

    async def _relay(self, _service, request, _caller):
        self.calls += 1
        await self.is_answering.wait()
        return (await self.get_room(request, None)).SerializeToString()


@pytest.fixture
def services(monkeypatch):
    monkeypatch.setattr(result_previews, "LOOKUP_S", 60)
    return Services()


@pytest.mark.parametrize("path", ["/review/room-0001", "/replay/room-0001/"])
@pytest.mark.parametrize("store", [Services.record, Services.archive])
async def test_it_tells_the_game_the_winner_the_others_and_how(services, store, path):
    store(services, ending())
    assert await services.preview(path) == (
        "여행게임: 민아 승리! · Travel: 민아 wins",
        "상대: 어려움 봇, Joon. 마지막 라운드가 끝났어요. "
        "민아의 순자산이 가장 많아요. 어려움 봇보다 7.5만원 앞섰어요. "
        "Against Hard bot, Joon. The last round is over. "
        "민아 has the highest net worth, ₩75,000 ahead of Hard bot.",
    )


@pytest.mark.parametrize("store", [Services.record, Services.archive])
async def test_a_player_who_left_is_not_said_to_have_won(services, store):
    table = ending()
    table.seats[1].control = CONTROL_BOT
    store(services, table)
    title, description = await services.preview()
    assert (
        title == "여행게임: 민아의 자리를 이어받은 봇 승리! · Travel: The bot in 민아's seat wins"
    )
    assert "The bot in 민아's seat has the highest net worth" in description


async def test_a_games_own_goal_and_a_shared_win_are_told(services):
    goal, tie = ending("highway"), ending()
    goal.result.reason, goal.result.standings[1].margin = Result.REASON_GOAL, Result.MARGIN_GOAL
    tie.result.standings[1].rank, tie.result.standings[1].margin = 1, Result.MARGIN_TIE
    services.archive(goal)
    services.archive(tie, room_id="room-0002")
    assert "Joon. 민아 completed five routes" in (await services.preview()).description
    shared = await services.preview("/review/room-0002")
    assert shared.title.endswith("민아, Hard bot share the win")
    assert "Against Joon." in shared.description


@pytest.mark.parametrize("pages", [*range(1, 18), 100, 1000])
async def test_the_last_page_is_found_in_few_reads(services, pages):
    services.archive(ending(), pages)
    assert await services.preview()
    assert services.reads <= 2 * pages.bit_length()


@pytest.mark.parametrize(
    "store",
    [
        lambda it: None,
        lambda it: it.record(ending(phase=PHASE_RUNNING)),
        lambda it: it.record(ending(phase=PHASE_CLOSED)),
        lambda it: it.archive(ending(phase=PHASE_CLOSED)),
        lambda it: (it.archive(ending(), 5), it.pages.pop((ROOM, 4))),
        lambda it: it.pages.update({(ROOM, 0): b"\xff damaged"}),
    ],
    ids=["unknown", "running", "just closed", "closed", "cut short", "damaged"],
)
async def test_a_game_with_no_result_has_none_until_it_gets_one(services, store):
    store(services)
    assert await services.preview() is None
    services.record(ending())
    services.now += result_previews.KEEP_NO_RESULT_S
    assert await services.preview()


@pytest.mark.parametrize(
    "path", ["/", "/play/room-0001", "/review/", "/review/a.*.>", "/review/" + "a" * 41]
)
async def test_no_engine_is_asked_about_other_addresses(services, path):
    assert (await services.preview(path), services.calls) == (None, 0)


@pytest.mark.parametrize(
    ("restriction", "is_named"),
    [
        (Restriction(deletion={"at": 1}), False),
        (Restriction(sanctions=[Sanction(kind=sanctions.RENAME)]), False),
        (Restriction(sanctions=[Sanction(kind=sanctions.BAN)]), False),
        (Restriction(sanctions=[Sanction(kind=sanctions.MUTE)]), True),
    ],
)
async def test_a_name_goes_at_once_even_from_a_cached_result(services, restriction, is_named):
    services.archive(ending())
    await services.preview()
    services.restrictions.note(MINA.id, 1, restriction.SerializeToString())
    told = " ".join(await services.preview())
    assert (MINA.nickname in told, numbered_nickname(MINA.id) in told) == (is_named, not is_named)
    assert services.calls == 1


async def test_a_nickname_stays_text_in_the_tags(services, tmp_path):
    nickname = '"><b>{winners}\\1<!--preview-->'
    services.archive(ending(winner=Player(id=MINA.id, nickname=nickname)))
    files = {"index.html": "<!--preview-->", "version": "1", "manifest.webmanifest": "{}"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    site = StaticSite(tmp_path, Brand("Acme", preview_path=""))
    page = site.respond(f"/review/{ROOM}", {}, "http://acme.test", await services.preview())
    document = page.body.decode()
    assert re.fullmatch(r'(<meta \w+="[\w:]+" content="[^"<>]*">)+', document)
    tags = dict(re.findall(r'="([\w:]+)" content="([^"]*)"', document))
    assert html.unescape(tags["og:title"]).endswith(f"Travel: {nickname} wins")
    assert (tags["og:site_name"], tags["twitter:card"]) == ("Acme", "summary")


async def test_a_crowd_shares_a_lookup_and_only_a_few_rooms_wait_at_once(services):
    services.archive(ending())
    services.is_answering.clear()
    crowd = [asyncio.create_task(services.preview()) for _ in range(50)]
    flood = [asyncio.create_task(services.preview(f"/review/flood-{n:03}")) for n in range(50)]
    await flood[-1]
    crowd.pop(0).cancel()
    assert sum(not each.done() for each in flood) == result_previews.LOOKUPS_AT_ONCE - 1
    services.is_answering.set()
    assert all(await asyncio.gather(*crowd))
    assert not any(await asyncio.gather(*flood))
    assert services.calls == result_previews.LOOKUPS_AT_ONCE


async def test_a_flood_is_limited_and_one_address_does_not_use_it_all(services, monkeypatch):
    monkeypatch.setattr(result_previews, "CACHED_ROOMS", 10)
    for number in range(100):
        await services.preview(f"/review/flood-{number:03}", f"192.0.2.{number}")
    assert services.calls == result_previews.LOOKUPS_PER_SECOND
    assert len(services.previews._cache) == 10

    services.archive(ending())
    for number in range(1000):
        services.now += 0.01
        await services.preview(f"/review/flood-{number:03}")
    assert await services.preview() is None
    assert await services.preview(address="192.0.2.2")


async def test_an_overloaded_gateway_and_a_silent_or_released_engine_give_none(
    services, monkeypatch
):
    services.archive(ending())
    for _ in range(2):
        services.admission.observe(0, 0.3, 0, 0)
    assert (await services.preview(), services.calls) == (None, 0)
    services.admission.observe(0, 0, 0, 0)

    async def released(*_):
        return GetRoomResponse(update=Update(table=ending()))

    services.get_room = released
    assert (await services.preview(), services.calls) == (None, 1)

    monkeypatch.setattr(result_previews, "LOOKUP_S", 0.01)
    services.is_answering.clear()
    assert (await services.preview("/review/room-0002"), services.calls) == (None, 2)
