"""A browser against gRPC clients, on boards where every kind of prompt is a few turns away.

In Travel the first two rolls reach cities, and a tax needs two sales. In Highway all routes share
13 sites, and repairs run a builder into a debt that only selling chips can cover.
"""

import json
from dataclasses import dataclass
from importlib import resources

from playwright.async_api import expect
from tests.page.browser_user import SMALL_PHONE, BrowserUser
from tests.page.unhurried import unhurried

from roundtrip.client import Client
from roundtrip.v1.games_pb2 import Move

RIVAL, USER = 1, 2
CHIPS = 12


def write_boards(folder):
    for game, change in (("travel", _change_travel), ("highway", _change_highway)):
        file = resources.files("roundtrip.games") / game / "board.json"
        board = json.loads(file.read_text(encoding="utf-8"))
        change(board)
        (folder / f"{game}.json").write_text(json.dumps(board), encoding="utf-8")


def _change_travel(board):
    squares = board["squares"]
    group = board["groups"][0]
    cities = [square | {"group": group["id"]} for square in squares if "group" in square]
    tax = squares[3] | {"amount": group["land_sale"] + 10}
    board["squares"] = [squares[0], *cities, *cities[:4], *[tax] * 5, squares[8], squares[24]]
    board |= {"groups": [group | {"tolls": [1, 2, 3, 4]}], "salary": 1}


def _change_highway(board):
    sites = board["routes"][0]["sites"][: CHIPS + 1]
    board["sites"] = [site for site in board["sites"] if site["id"] in sites]
    cards = {card["effect"]: card for card in board["cards"]}
    board["cards"] = [cards["EFFECT_REPAIRS"] | {"value": 50}]
    board |= {"starting_cash": 3700, "salary": 5, "donation": 5, "grant": 5, "sale_fee": 299}
    board["routes"] = []
    for number, square in enumerate(board["squares"]):
        if "price" in square:
            route = {"id": f"r{number}", "name": square["name"], "number": "1", "sites": sites}
            board["routes"].append(route)
            square |= {"kind": "KIND_ROUTE", "route": route["id"], "origin": sites[0]}
            square |= {"price": 300, "site_cost": 100, "tolls": [5] * 3 + [10] * 8, "extra": 5}


def default(update):
    return update.table.prompt.default_move


def asked(kind):
    return lambda update: (update.table.prompt.seat, update.table.prompt.kind) == (USER, kind)


def cities(update):
    return [city.square for city in update.game.travel.cities if city.owner == USER]


def chips(update):
    return list(update.game.highway.chips).count(USER)


def buy_two_cities(update):
    buys = update.table.prompt.kind == "buy" and len(cities(update)) < 2
    return Move(travel={"buy": {}}) if buys else default(update)


def has_two_cities(kind):
    return lambda update: asked(kind)(update) and len(cities(update)) == 2


def build_chips(update):
    """Buys deeds and builds until the user has CHIPS."""
    wanted = CHIPS - chips(update)
    for choice in reversed(update.own.choices):
        move = choice.move.highway
        if (wanted > 0 and move.HasField("buy")) or 0 < move.build.count <= wanted:
            return choice.move
    return default(update)


@dataclass
class ScriptedGame:
    user: BrowserUser
    clients: dict[int, Client]
    """By seat. The user's is a second connection of the browser's player."""

    @property
    def rival(self):
        return self.clients[RIVAL]

    @property
    def update(self):
        return self.rival.state.update

    async def skip_to(self, reached, own_move=default, other_move=default):
        """Plays on until the user's update is as wanted."""
        page, number = self.user.page, self.update.number
        await self.user.set_hidden(True)
        while not reached(update := await self.seen_by(USER, number)):
            seat = update.table.prompt.seat
            seen = await self.seen_by(seat, number)
            move = (own_move if seat == USER else other_move)(seen)
            number = await self.clients[seat].move(move, seen)
        await self.seen_by(RIVAL, number)
        await expect(page.locator(".prompt")).to_have_attribute("data-update", str(update.number))
        await self.user.set_hidden(False)
        return update

    async def seen_by(self, seat, number):
        return await self.clients[seat].wait_for_update(lambda update: update.number >= number)

    async def offer(self, proposer, receiver, **terms):
        move = Move(travel={"offer": {"receiver": receiver, "terms": terms}})
        number = await self.clients[proposer].move(move, aside=True)
        await self.seen_by(RIVAL, number)
        return (await self.seen_by(receiver, number)).own.game.travel.offer.id

    async def reply(self, seat, kind, offer):
        move = Move(travel={kind: {"offer": offer}})
        await self.seen_by(RIVAL, await self.clients[seat].move(move, aside=True))

    async def give_away_cash(self, giver, taker):
        cash = self.update.game.travel.players[giver - 1].cash
        await self.reply(taker, "accept", await self.offer(giver, taker, give_cash=cash))


async def start_game(stack, open_browser, connect, game, *, seats=2, options=None, **browser):
    rival = await connect(stack, nickname="Rival")
    code = (await rival.create_lobby(unhurried(game, options))).lobby.code
    user = await open_browser(stack, f"/r/{code}", **{"size": SMALL_PHONE} | browser)
    await user.press("invitation.join")
    await rival.wait_for_place(lambda place: len(place.lobby.members) == 2)
    clients = {RIVAL: rival, USER: await connect(stack, token=await user.token())}
    for seat in range(3, seats + 1):
        clients[seat] = await connect(stack, nickname=f"Guest {seat}")
        await clients[seat].join_lobby(code)
    await rival.start_game()
    await rival.wait_for_update(lambda update: all(seat.connected for seat in update.table.seats))
    await user.wait_for_table()
    return ScriptedGame(user, clients)
