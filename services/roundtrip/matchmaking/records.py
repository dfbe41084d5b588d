"""A player's record, their ratings and past games, as it is shown."""

from roundtrip.matchmaking import ratings
from roundtrip.v1.matchmaking_pb2 import GetProfileResponse
from roundtrip.v1.matchmaking_state_pb2 import Profile


def view_of(profile: Profile, *, is_own: bool) -> GetProfileResponse:
    return GetProfileResponse(
        ratings=[ratings.rating_of(*each) for each in sorted(profile.skills.items())],
        games=profile.games,
    )
