"""How much one address, player or connection may do. Each gateway counts for itself."""

import hmac
import ipaddress
import math
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from roundtrip.refusal import Refused
from roundtrip.runtime.settings import Settings, listed
from roundtrip.v1 import refusal_pb2 as codes

LOAD_KEY_HEADER = "roundtrip-load-key"

_MINUTE_S, _HOUR_S = 60, 3600
_MOST_KEYS = 100_000


@dataclass(frozen=True, slots=True)
class Source:
    """Where a call or a connection comes from."""

    address: str
    is_load_test: bool = False


class Rate:
    """So many in a period, all at once or spread out. It keeps one number for each key."""

    def __init__(self, name: str, most: int, period_s: float, now: Callable[[], float]) -> None:
        self._name = name
        self._cost_s = period_s / most
        self._most_owed_s = period_s - self._cost_s / 2
        self._now = now
        self._paid_off_at: dict[Hashable, float] = {}
        self._pruned_at = now()

    def spend(self, source: Source, key: Hashable) -> None:
        """Counts one more, or refuses it."""
        if source.is_load_test:
            return
        now = self._now()
        paid_off_at = max(now, self._paid_off_at.get(key, now))
        if paid_off_at - now > self._most_owed_s:
            wait_ms = math.ceil((paid_off_at - now - self._most_owed_s) * 1000)
            raise Refused(codes.REFUSAL_CODE_TOO_FAST, wait_ms, limit=self._name)
        self._paid_off_at[key] = paid_off_at + self._cost_s
        if len(self._paid_off_at) > _MOST_KEYS or now - self._pruned_at > _MINUTE_S:
            self._prune()

    def refund(self, source: Source, key: Hashable) -> None:
        if not source.is_load_test and key in self._paid_off_at:
            self._paid_off_at[key] -= self._cost_s

    def forget(self, key: Hashable) -> None:
        self._paid_off_at.pop(key, None)

    def _prune(self) -> None:
        now = self._pruned_at = self._now()
        owing = [(key, at) for key, at in self._paid_off_at.items() if at > now]
        self._paid_off_at = dict(owing[-_MOST_KEYS // 2 :])


class Limits:
    def __init__(self, settings: Settings, now: Callable[[], float]) -> None:
        self.rates: dict[str, Rate] = {}
        """By the name of the setting."""

        def rate(name: str, period_s: float) -> Rate:
            return self.rates.setdefault(name, Rate(name, getattr(settings, name), period_s, now))

        self.commands = rate("commands_per_minute", _MINUTE_S / settings.time_scale)
        self.messages = rate("messages_per_minute", _MINUTE_S / settings.time_scale)
        self.chat_lines = rate("chat_lines_per_minute", _MINUTE_S)
        self.calls = rate("calls_per_minute", _MINUTE_S)
        rate("histories_per_minute", _MINUTE_S)
        rate("reviews_per_minute", _MINUTE_S)
        self.guests = rate("guests_per_hour", _HOUR_S)
        rate("rooms_per_hour", _HOUR_S)
        self.profile_changes = rate("profile_changes_per_hour", _HOUR_S)
        rate("reports_per_hour", _HOUR_S)
        self.reports = rate("reports_per_player_per_hour", _HOUR_S)
        self.wrong_codes = rate("wrong_codes_per_hour", _HOUR_S)
        self._settings = settings
        self._proxies = [ipaddress.ip_network(each) for each in listed(settings.trusted_proxies)]
        self._connections = 0
        self._connections_by_address: Counter[str] = Counter()

    def source(self, peer: str, forwarded_for: str, load_key: str) -> Source:
        """The client is the last hop that is not a trusted proxy."""
        address = _parse(peer)
        for hop in reversed(listed(forwarded_for)):
            is_proxy = address and any(address in network for network in self._proxies)
            if not is_proxy or not (forwarded := _parse(hop)):
                break
            address = forwarded
        key = self._settings.load_key
        is_load_test = key is not None and hmac.compare_digest(
            key.get_secret_value().encode(), load_key.encode(errors="replace")
        )
        if isinstance(address, ipaddress.IPv6Address):
            # One household has a whole /64.
            return Source(str(ipaddress.ip_network((int(address), 64), False)), is_load_test)
        return Source(str(address), is_load_test)

    def connect(self, source: Source) -> None:
        """Counts a connection, or refuses it."""
        if self._connections >= self._settings.max_connections:
            raise Refused(codes.REFUSAL_CODE_SERVICE_FULL)
        most = self._settings.max_connections_per_address
        if self._connections_by_address[source.address] >= most and not source.is_load_test:
            limit = "max_connections_per_address"
            raise Refused(codes.REFUSAL_CODE_TOO_MANY, limit=limit, most=most)
        self.calls.spend(source, source.address)
        self._connections += 1
        self._connections_by_address[source.address] += not source.is_load_test

    def disconnect(self, source: Source) -> None:
        self._connections -= 1
        self._connections_by_address[source.address] -= not source.is_load_test
        if not self._connections_by_address[source.address]:
            del self._connections_by_address[source.address]


def _parse(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    """Proxies write an address bare, or with a port, brackets or quotes."""
    text = text.strip('"')
    for host in (text, text.rpartition(":")[0]):
        try:
            address = ipaddress.ip_address(host.removeprefix("[").removesuffix("]"))
        except ValueError:
            continue
        return getattr(address, "ipv4_mapped", None) or address
    return None
