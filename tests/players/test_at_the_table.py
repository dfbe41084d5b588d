"""Names, chat, blocks and offers, through two gateways."""

from tests.fixtures.stacks import eventually
from tests.players.test_revocation import redeem
from tests.services.gameplay import catch_up, choices, offer, refusal, sit_down
from tests.services.test_identity import app_token

from roundtrip.ids import new_id
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.gateway_pb2 import EMOTICON_ANGRY
from roundtrip.v1.matchmaking_pb2 import LobbyRules


def names_in(lobby):
    return [member.occupant.player.nickname for member in lobby.members]


def said(client):
    return [line.say.text or line.say.emoticon for line in client.state.chat.values()]


async def gather_in_lobby(host, *guests, **rules):
    lobby = (await host.create_lobby(LobbyRules(game="travel", **rules))).lobby
    for guest in guests:
        await guest.join_lobby(lobby.code)
    for client in (host, *guests):
        await client.wait_for_place(lambda place: len(place.lobby.members) > len(guests))
    return lobby


async def test_a_name_is_judged_however_it_arrives(join):
    assert (await refusal(join(0, nickname="운영자"))).code == codes.REFUSAL_CODE_NICKNAME_RESERVED
    guest = await join(1, nickname="Mina")
    refused = await refusal(guest.renew_guest("시 발"))
    assert refused.code == codes.REFUSAL_CODE_NICKNAME_NOT_ALLOWED
    assert (await guest.renew_guest()).nickname == "Mina"
    for name in ("BOT", "\u2065", "xfuckx"):
        assert (await join(0, token=app_token(new_id(), name=name))).player.nickname[0] == "#"


async def test_like_names_are_told_apart_in_the_lobby_the_game_and_its_chat(join):
    clients = [await join(n % 2, nickname=name) for n, name in enumerate(("민수", "민수", "Jun"))]
    await sit_down(clients)
    occupants = clients[0].state.update.table.setup.plan.occupants
    assert [each.player.nickname for each in occupants] == ["민수", "민수\u00a0(2)", "Jun"]
    assert (await clients[1].say("hi")).player.nickname == "민수\u00a0(2)"
    await clients[2].renew_guest("민 수")
    assert (await clients[2].say("hi")).player.nickname == "민 수\u00a0(3)"


async def test_a_rename_reaches_other_devices_the_lobby_earlier_lines_and_a_transfer(
    pair_stack, join
):
    mina, friend = await join(0, nickname="Before"), await join(1, nickname="Theo")
    other_device = await join(1, token=mina.token)
    await gather_in_lobby(mina, friend)
    await mina.say("hello")
    secret = (await mina.create_transfer()).secret

    await mina.renew_guest("After")

    await eventually(lambda: other_device.player.nickname == "After")
    await friend.wait_for_place(lambda place: names_in(place.lobby) == ["After", "Theo"])
    assert (await other_device.renew_guest()).nickname == "After"
    assert (await friend.get_profile(mina.player.id)).player.nickname == "After"
    moved = await join(1, token=await redeem(pair_stack, secret))
    assert moved.player.nickname == (await moved.wait_for_chat()).player.nickname == "After"


async def test_words_are_masked_everywhere_and_links_in_public(join):
    host, friend, stranger = await join(0), await join(1), await join(1)
    lobby = await gather_in_lobby(host, friend)
    await host.say("시발 spam.com")
    assert (await friend.wait_for_chat()).say.text == "** spam.com"

    await host.configure_lobby(LobbyRules(listed=True))
    await stranger.join_lobby(lobby.code)
    assert (await stranger.wait_for_chat()).say.text == "** ***"
    await host.start_game()
    await host.wait_for_update()
    returned = await join(1, token=host.token, room_id=lobby.room_id)
    await returned.wait_for_update()
    assert (await returned.say("http://spam.example")).say.text == "***"


async def test_a_blocked_players_lines_reach_everybody_else(join):
    victim, pest, third = await join(0), await join(1, nickname="Pest"), await join(0)
    await gather_in_lobby(third, victim, pest)
    await pest.say("earlier")
    await victim.wait_for_chat()

    assert list(await victim.block_player(pest.player.id)) == [pest.player]
    await third.say("first")
    for line in ("later", EMOTICON_ANGRY):
        await pest.say(line)
    await third.say("last")

    other_device = await join(1, token=victim.token)
    for client in (victim, other_device, pest):
        await client.wait_for_chat(lambda line: line.say.text == "last")
    assert said(victim) == ["earlier", "first", "last"]
    assert said(other_device) == ["first", "last"]
    assert said(pest) == said(third) == ["earlier", "first", "later", EMOTICON_ANGRY, "last"]

    assert not await other_device.unblock_player(pest.player.id)
    await third.say("unblocked")
    await pest.say("sorry")
    await victim.wait_for_chat(lambda line: line.say.text == "sorry")


async def test_a_blocked_players_offer_is_never_seen_and_ties_nobody_up(join):
    clients = victim, pest, third = await join(0), await join(1), await join(0)
    await victim.block_player(pest.player.id)
    room_id = await sit_down([third, victim, pest])

    await catch_up(clients, await pest.move(offer(2, give_cash=1), aside=True))
    assert pest.state.update.own.game.travel.offer.receiver == 2
    assert not victim.state.update.own.game.travel.HasField("offer")
    await catch_up(clients, await third.move(offer(2, give_cash=5), aside=True))
    await pest.choose(choices(pest.state.update, "cancel")[0])

    assert victim.state.update.own.game.travel.offer.proposer == 1
    assert len(await victim.get_own_events(room_id)) == 1


async def test_the_wait_between_offers_holds_through_another_gateway(join):
    clients = victim, pest, third = await join(0), await join(0), await join(1)
    await sit_down(clients)
    for _ in range(2):
        await catch_up(clients, await pest.move(offer(1, give_cash=1), aside=True))
        await victim.choose(choices(victim.state.update, "decline")[0])

    elsewhere = await join(1, token=pest.token)
    await elsewhere.wait_for_update()
    refused = await refusal(elsewhere.move(offer(1, give_cash=1), aside=True))

    assert (refused.code, refused.arguments["limit"]) == (codes.REFUSAL_CODE_TOO_FAST, "offers")
    assert 0 < refused.retry_after_ms <= 10_000
    assert await third.move(offer(1, give_cash=1), aside=True)
