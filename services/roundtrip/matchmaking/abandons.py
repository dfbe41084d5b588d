"""The growing wait to queue, for a player who keeps abandoning quick matches."""

import copy

from roundtrip.v1.matchmaking_state_pb2 import Profile

_WAITS_S = (0, 60, 300, 900, 1800, 3600)
"""After the first abandon within _COUNTED_S, the second, and so on."""
_COUNTED_S = 86_400
_MOST_KEPT = 32


def add(profile: Profile, room_id: str, now_s: int) -> bool:
    """False if that room has been noted already."""
    if any(each.room_id == room_id for each in profile.abandons):
        return False
    profile.abandons.insert(0, Profile.Abandon(room_id=room_id, at=now_s))
    del profile.abandons[_MOST_KEPT:]
    return True


def merge(profile: Profile, other: Profile) -> None:
    by_room = {each.room_id: copy.copy(each) for each in (*other.abandons, *profile.abandons)}
    del profile.abandons[:]
    profile.abandons.extend(sorted(by_room.values(), key=lambda each: -each.at)[:_MOST_KEPT])


def wait_ms(profile: Profile, now_s: float) -> int:
    """How much longer the player may not queue."""
    if not profile.abandons:
        return 0
    latest = profile.abandons[0].at
    count = sum(latest - each.at < _COUNTED_S for each in profile.abandons)
    wait_s = _WAITS_S[min(count, len(_WAITS_S)) - 1]
    # Another host's clock noted the time, and may be ahead of this one.
    return round(1000 * max(0, wait_s - max(0, now_s - latest)))
