"""An app's backend, which makes matches for its users and rewards them. See README.md."""

import argparse
import os
from pathlib import Path
from typing import Any

import aiohttp
from aiohttp import web
from issuer import Issuer
from standardwebhooks import Webhook, WebhookVerificationError
from users import User, Users

STATIC = Path(__file__).parent / "static"
COOKIE = "example_session"
WINNERS_COINS, FINISHERS_COINS = 100, 10
HOUSE_RULES = {"minutes": "5"}


class App:
    def __init__(self, flags: argparse.Namespace) -> None:
        self._flags = flags
        self._users = Users(flags.data / "app.db")
        self._issuer = Issuer(flags.data / "issuer.key", flags.token_seconds)
        self._server_key = (flags.data / "server.key").read_text().strip()
        self._webhook = Webhook((flags.data / "webhook.secret").read_text().strip())

    def routes(self) -> list[web.AbstractRouteDef]:
        return [
            # For the app's own page.
            web.get("/", self._index),
            web.static("/static", STATIC),
            web.post("/sign-up", self._sign_up),
            web.get("/me", self._me),
            web.post("/token", self._token),
            web.post("/match", self._match),
            # For Roundtrip.
            web.get("/jwks.json", self._key_set),
            web.post("/webhook", self._on_webhook),
        ]

    async def _index(self, _: web.Request) -> web.FileResponse:
        return web.FileResponse(STATIC / "index.html")

    async def _sign_up(self, request: web.Request) -> web.Response:
        """A real app has its own way to sign in. Here a user is a name and a cookie."""
        name = str((await request.post()).get("name", "")).strip()
        if not 0 < len(name) <= 20:
            raise web.HTTPBadRequest(text="A name has 1 to 20 characters.")
        response = web.Response(status=303, headers={"Location": "/"})
        response.set_cookie(COOKIE, self._users.sign_up(name), httponly=True, samesite="Strict")
        return response

    async def _me(self, request: web.Request) -> web.Response:
        user = self._user(request)
        coins = self._users.coins(user.id)
        return web.json_response({"name": user.name, "coins": coins, "page": self._flags.page})

    async def _token(self, request: web.Request) -> web.Response:
        return web.json_response({"token": self._issuer.token(*self._user(request))})

    async def _match(self, request: web.Request) -> web.Response:
        """Returns the user's unfinished game, or else a new one against a bot."""
        user, click_id = self._user(request), (await request.post()).get("click")
        if room_id := (await self._call("LookUpPlayer", sub=user.id))["roomId"]:
            return web.json_response({"roomId": room_id})
        created = await self._call(
            "CreateMatch",
            requestId=f"{user.id}:{click_id}",  # A repeat of the request makes no second match.
            game="travel",
            seats=[{"sub": user.id, "nickname": user.name}, {"bot": "BOT_LEVEL_EASY"}],
            options=HOUSE_RULES,
        )
        return web.json_response({"roomId": created["match"]["roomId"]})

    async def _key_set(self, _: web.Request) -> web.Response:
        return web.json_response(self._issuer.key_set())

    async def _on_webhook(self, request: web.Request) -> web.Response:
        """Rewards come only from here: a player can forge whatever their browser says."""
        try:
            event = self._webhook.verify(await request.read(), dict(request.headers))
        except (WebhookVerificationError, ValueError):
            raise web.HTTPUnauthorized(text="The signature is wrong.") from None
        # Games that players set up on the page have no request id, and earn nothing.
        if event["type"] == "game.ended" and event["data"]["match"]["requestId"]:
            for seat in event["data"]["match"]["seats"]:
                if "player" in seat and seat["rank"] and not seat["lostSeat"]:
                    coins = WINNERS_COINS if seat["rank"] == 1 else FINISHERS_COINS
                    self._users.reward(seat["player"]["sub"], event["id"], coins)
        return web.Response(status=204)

    def _user(self, request: web.Request) -> User:
        if user := self._users.of_session(request.cookies.get(COOKIE, "")):
            return user
        raise web.HTTPUnauthorized(text="Sign up first.")

    async def _call(self, method: str, **fields: object) -> Any:
        try:
            async with aiohttp.request(
                "POST",
                f"{self._flags.admin}/api/roundtrip.v1.BackendService/{method}",
                json=fields,
                headers={"Authorization": f"Bearer {self._server_key}"},
                timeout=aiohttp.ClientTimeout(total=15),
            ) as response:
                answer = await response.json()
        except (aiohttp.ClientError, TimeoutError):
            raise web.HTTPBadGateway(text="Roundtrip did not answer.") from None
        if not response.ok:
            raise web.HTTPBadGateway(text=f"Roundtrip refused: {answer['message']}")
        return answer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, required=True, help="a folder with server.key and webhook.secret")
    add("--port", type=int, required=True)
    add("--page", required=True, help="the address of Roundtrip's page")
    add("--admin", required=True, help="the address of Roundtrip's admin service")
    add("--token-seconds", type=int, default=600, help="how long a player's token lasts")
    flags = parser.parse_args()
    os.umask(0o077)
    app = web.Application()
    app.add_routes(App(flags).routes())
    web.run_app(app, host="127.0.0.1", port=flags.port, print=None)


if __name__ == "__main__":
    main()
