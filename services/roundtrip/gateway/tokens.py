"""Who a client is: a guest with a token of ours, or an app's user with one of its issuer's."""

import contextlib
import time
from dataclasses import dataclass, field
from typing import Any

import jwt

from roundtrip.gateway.fetched_keys import FetchedKeys, LastKeySet
from roundtrip.gateway.issuer_keys import IssuerKeys
from roundtrip.gateway.signing_keys import SigningKeys
from roundtrip.ids import account_digest, account_id
from roundtrip.refusal import Refused
from roundtrip.runtime.errors import CannotRun
from roundtrip.runtime.settings import Settings
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.table_pb2 import Player
from roundtrip.words.nickname_rules import account_nickname

_OUR_ISSUER = "roundtrip"
_DAY_S = 86_400
_ISSUER_CLOCK_LEEWAY_S = 30


@dataclass(frozen=True, slots=True)
class Identity:
    player: Player
    expires_at: float
    is_guest: bool
    generation: int | None = None
    """Of a guest's token. The first release signs none."""
    issued_at: float = 0
    """Of an account's token, if it says."""
    token: str = field(default="", repr=False)
    """An account's."""

    def valid_for_s(self) -> float:
        return max(0, self.expires_at - time.time())


class Tokens:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        if settings.guests:
            if settings.signing_key_file is None:
                raise CannotRun("The gateway needs a signing key: set ROUNDTRIP_SIGNING_KEY_FILE.")
            self._keys = SigningKeys(settings.signing_key_file)
        if settings.issuer_keys_url and not settings.issuer:
            raise CannotRun("An issuer's keys are set, but not its name: set ROUNDTRIP_ISSUER.")
        self._issuer = _Issuer(settings) if settings.issuer else None
        if not settings.guests and not self._issuer:
            raise CannotRun("Guests are off and no issuer is set, so nobody could play.")

    async def keep_keys_fresh(self, last: LastKeySet) -> None:
        if self._issuer and isinstance(self._issuer.keys, FetchedKeys):
            await self._issuer.keys.run(last)

    def require_guests(self) -> None:
        if not self._settings.guests:
            raise Refused(codes.REFUSAL_CODE_GUESTS_OFF)

    def hashes_of(self, address: str) -> list[str]:
        return self._keys.hashes_of(address) if self._settings.guests else []

    def new_expiry(self) -> int:
        """Of a guest's token that is signed now."""
        return int(time.time() + self._settings.keep_guests_days * _DAY_S)

    def sign(self, guest: Player, generation: int = 0) -> str:
        self.require_guests()
        key_id = self._keys.signing_id
        claims = {
            "iss": _OUR_ISSUER,
            "sub": guest.id,
            "name": guest.nickname,
            "exp": self.new_expiry(),
            "gen": generation,
        }
        return jwt.encode(claims, self._keys[key_id], "HS256", {"kid": key_id})

    def check(self, token: str) -> Identity:
        try:
            header = jwt.get_unverified_header(token)
            if header.get("alg") == "HS256":
                return self._check_guest(token, header.get("kid"))
            if self._issuer:
                return self._issuer.check(token, header)
        except jwt.ExpiredSignatureError:
            raise Refused(codes.REFUSAL_CODE_TOKEN_EXPIRED) from None
        except (jwt.PyJWTError, KeyError, ValueError, OverflowError, RecursionError):
            pass
        raise Refused(codes.REFUSAL_CODE_BAD_TOKEN)

    def _check_guest(self, token: str, key_id: Any) -> Identity:
        self.require_guests()
        claims = jwt.decode(token, self._keys[key_id], ["HS256"], issuer=_OUR_ISSUER)
        player = Player(id=claims["sub"], nickname=claims["name"])
        return Identity(player, float(claims["exp"]), is_guest=True, generation=claims.get("gen"))


class _Issuer:
    def __init__(self, settings: Settings) -> None:
        file, url = settings.issuer_keys_file, settings.issuer_keys_url
        either = "set ROUNDTRIP_ISSUER_KEYS_FILE or ROUNDTRIP_ISSUER_KEYS_URL"
        if not (file or url):
            raise CannotRun(f"An issuer is set, but not its keys: {either}.")
        if file and url:
            raise CannotRun(f"The issuer's keys are set twice: {either}, not both.")
        self._settings = settings
        self.keys = IssuerKeys(file) if file else FetchedKeys(url)

    def check(self, token: str, header: dict[str, Any]) -> Identity:
        settings, claims = self._settings, self._verify(token, header)
        digest = account_digest(settings.issuer, claims["sub"])
        player = Player(id=account_id(digest), nickname=self._nickname(claims, digest))
        expires_at = float(claims["exp"]) + _ISSUER_CLOCK_LEEWAY_S
        issued_at = float(claims.get("iat", 0))
        return Identity(player, expires_at, is_guest=False, issued_at=issued_at, token=token)

    def _verify(self, token: str, header: dict[str, Any]) -> dict[str, Any]:
        keys = self.keys.matching(header.get("kid"), header.get("alg"))
        for key in keys:
            with contextlib.suppress(jwt.InvalidSignatureError):
                return jwt.decode(
                    token,
                    key,
                    [key.algorithm_name],
                    {"require": ["exp", "sub"]},
                    issuer=self._settings.issuer,
                    audience=self._settings.issuer_audience,
                    leeway=_ISSUER_CLOCK_LEEWAY_S,
                )
        if keys and isinstance(self.keys, FetchedKeys):
            self.keys.suspect_rotation(token)
        raise Refused(codes.REFUSAL_CODE_BAD_TOKEN)

    def _nickname(self, claims: dict[str, Any], digest: bytes) -> str:
        name = str(claims.get("nickname") or claims.get("name") or "")
        return account_nickname(name, digest, self._settings.max_nickname_length)
