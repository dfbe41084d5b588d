"""What the page says of ratings: the cost of leaving, the wait, records, and a host's lobby."""

import re

import nats
import pytest
from playwright.async_api import expect
from tests.matchmaking.rated_games import past_game, quick_match
from tests.page.browser_user import SMALL_PHONE

from roundtrip.bus.outcomes import Outcomes
from roundtrip.bus.store import Store
from roundtrip.ids import new_id
from roundtrip.v1.matchmaking_pb2 import LobbyRules
from roundtrip.v1.room_pb2 import Outcome
from roundtrip.v1.table_pb2 import Occupant, Plan, Player, Result

in_both_languages = pytest.mark.parametrize("language", ["en", "ko"])


async def shows(user, key, **values):
    """A figure that is not given may be any."""
    parts = re.split(r"\{(\w+)\}", user.texts[key])
    parts[::2] = map(re.escape, parts[::2])
    parts[1::2] = (str(values.get(name, "[0-9:]+")) for name in parts[1::2])
    await expect(user.page.get_by_text(re.compile("".join(parts))).first).to_be_visible()
    await user.check_screen()


async def report_win(store, winner, loser):
    occupants = [Occupant(player=each) for each in (winner, loser)]
    standings = [Result.Standing(seat=seat, rank=seat) for seat in (1, 2)]
    plan = Plan(game="highway", occupants=occupants, rated=True)
    outcome = Outcome(room_id=new_id(), plan=plan, result=Result(standings=standings), round=40)
    await Outcomes(store).enqueue(outcome)
    return outcome.room_id


@in_both_languages
async def test_leaving_says_its_cost_and_then_the_wait(stack, open_browser, connect, language):
    user = await open_browser(stack, "/quick/travel", language=language, size=SMALL_PHONE)
    own = await connect(stack, token=await user.token())
    rival = await connect(stack, nickname="Rival")
    first_id, _ = await quick_match(own, rival)
    for each in (own, rival):
        await each.leave()
    await past_game(own, first_id)
    room_id, _ = await quick_match(own, rival)
    points = (await own.get_leave_cost(room_id)).points
    await own.disconnect()

    await user.open(f"/play/{room_id}")
    await user.wait_for_table()
    await user.press("menu")
    await user.press("leave.game")
    await shows(user, "leave.points", points=points)
    await shows(user, "leave.wait", minutes=1)
    await user.page.get_by_role("dialog").get_by_text(user.texts["leave"], exact=True).click()
    await rival.wait_for_update(lambda it: not all(seat.connected for seat in it.table.seats))

    await user.open("/quick/travel")
    await expect(user.button("quick.search")).to_be_disabled()
    await shows(user, "quick.wait")
    await rival.leave()
    await past_game(rival, room_id)
    await user.open(f"/profile/{rival.player.id}")
    await shows(user, "no_change.ended_early")


@in_both_languages
async def test_a_profile_has_a_history_and_the_leaderboard_ones_place(
    stack, open_browser, connect, language
):
    user = await open_browser(stack, language=language, size=SMALL_PHONE)
    own = await connect(stack, token=await user.token())
    async with await nats.connect(stack.nats_url) as connection:
        for number, has_won in enumerate((True, False, True, True)):
            players = [own.player, Player(id=new_id(), nickname=f"Guest {number}")]
            room_id = await report_win(Store(connection, 1), *players[:: 1 if has_won else -1])
            await past_game(own, room_id)

    await user.open("/profile")
    await shows(user, "rating.games_needed", games_needed=5)
    await shows(user, "no_change.new_opponents")
    line = user.page.locator(".rating-history polyline")
    assert len((await line.get_attribute("points")).split()) == 4
    await user.open("/leaderboard/highway")
    await shows(user, "leaderboard.own")
    place = user.page.locator(".own-place")
    await expect(place.locator(".rank-badge")).to_have_text(
        str((await own.get_own_rank("highway")).rank)
    )
    await expect(place).to_contain_text(user.texts["rating.provisional"])


@in_both_languages
async def test_a_host_lets_a_player_back_and_sees_a_tickets_countdown(
    stack, open_browser, connect, language
):
    user = await open_browser(stack, language=language, size=SMALL_PHONE)
    own, friend = await connect(stack, token=await user.token()), await connect(stack)
    rules = LobbyRules(game="highway", seats=3, open_to_queue=True, options={"minutes": "45"})
    code = (await own.create_lobby(rules)).lobby.code
    await friend.join_lobby(code)
    await own.remove_member(friend.player.id)
    await shows(user, "lobby.not_standard")
    await shows(user, "lobby.removed")
    await user.press("lobby.readmit")
    await expect(user.text("lobby.removed")).to_be_hidden()
    await friend.join_lobby(code)

    await own.configure_lobby(LobbyRules(seats=3, open_to_queue=True))
    await (await connect(stack)).join_queue("highway", 3)
    await shows(user, "lobby.starts_in")
    await user.wait_for_table()
