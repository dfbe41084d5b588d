"""An app's issuer: a real HTTP server on loopback that publishes its keys, and its tokens."""

import asyncio
import contextlib
import json
import time

import jwt
from aiohttp import web
from aiohttp.test_utils import TestServer
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from jwt.algorithms import OKPAlgorithm

ISSUER = "app"


class Issuer:
    def __init__(self):
        self.published = ["first"]
        self.fault = None
        """Makes a response to send in place of the keys."""
        self.may_answer = asyncio.Event()
        self.may_answer.set()
        self.fetches = 0
        self._keys = {}

    def replace_key(self, key_id):
        del self._keys[key_id]

    def key_set(self):
        return json.dumps({"keys": [self._public(key_id) for key_id in self.published]})

    def token(self, user="user", key_id="first", seconds=600, **claims):
        claims = {"iss": ISSUER, "aud": "roundtrip", "sub": user, "name": user} | claims
        claims["exp"] = time.time() + seconds
        return jwt.encode(claims, self._key(key_id), "EdDSA", {"kid": key_id})

    @contextlib.asynccontextmanager
    async def serving(self):
        app = web.Application()
        app.add_routes([web.get("/jwks.json", self._answer)])
        async with TestServer(app) as server:
            self.url = str(server.make_url("/jwks.json"))
            try:
                yield self
            finally:
                self.may_answer.set()

    async def _answer(self, _):
        self.fetches += 1
        response = self.fault() if self.fault else web.Response(text=self.key_set())
        await self.may_answer.wait()
        return response

    def _key(self, key_id):
        return self._keys.setdefault(key_id, Ed25519PrivateKey.generate())

    def _public(self, key_id):
        return OKPAlgorithm.to_jwk(self._key(key_id).public_key(), as_dict=True) | {"kid": key_id}
