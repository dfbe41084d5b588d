"""Matchmaking's part of voiding and of the expiry of restrictions, on simulated time."""

import asyncio
from functools import partial

from tests.matchmaking.simulation import simulate

from roundtrip.matchmaking import ratings
from roundtrip.matchmaking.sanction_expiry import SanctionExpiry
from roundtrip.matchmaking.voiding import Voiding
from roundtrip.refusal import Refused
from roundtrip.runtime import sanctions
from roundtrip.runtime.errors import Conflict, StoreUnavailable
from roundtrip.v1.conduct_pb2 import Announcement, Sanction
from roundtrip.v1.matchmaking_state_pb2 import Profile, Skill
from roundtrip.v1.records_pb2 import UndoRatingsRequest
from roundtrip.v1.restriction_pb2 import Restriction

DAY_S = 86_400
NOW_S = 20_000 * DAY_S


def test_a_game_of_the_first_release_is_voided_once_however_often_the_store_fails():
    gains = {"player-winner": 80, "player-loser": -80}

    async def scenario(sim):
        for player_id, gain in gains.items():
            skill = Skill(
                mu=(1000 + gain) / ratings.POINTS_PER_MU, sigma=8, games=1, wins=int(gain > 0)
            )
            profile = Profile(skills={"travel": skill})
            profile.counted.add(room_id="room-0001")
            profile.games.add(room_id="room-0001", rank=1 + (gain < 0), points_gained=gain)
            await sim.a.profiles.write(await sim.a.profiles.read(player_id), profile)
        request = UndoRatingsRequest(room_id="room-0001", player_ids=gains, game="travel")

        async def void(replica):
            voiding = Voiding(
                replica.profiles, replica.leaderboards, replica.restrictions, lambda: NOW_S
            )
            while True:
                try:
                    return dict((await voiding.undo_ratings(request)).points)
                except (Conflict, Refused, StoreUnavailable):
                    await asyncio.sleep(0.1)

        sim.failure_rate = 0.1
        answers = await asyncio.gather(*map(void, sim.replicas * 3))
        sim.failure_rate = 0
        await asyncio.sleep(3)
        assert answers == [{player_id: -gain for player_id, gain in gains.items()}] * 6
        rows = (await sim.b.leaderboards.get("travel")).entries
        assert [(row.rating.points, row.rating.wins) for row in rows] == [(1000, 0)] * 2

    for seed in range(10):
        simulate(scenario, seed)


def test_each_restriction_goes_when_its_time_is_up_and_no_sooner():
    def under(kind, until=0, **more):
        return Restriction(sanctions=[Sanction(kind=kind, at=NOW_S, until=until)], **more)

    stored = {
        "banned-for-good": under(sanctions.BAN, address_ban={"until": NOW_S + 2 * DAY_S}),
        "address.hash": Restriction(banned_at_address=["banned-for-good"]),
        "muted-for-a-day": under(sanctions.MUTE, NOW_S + DAY_S),
        "app-renamed": under(sanctions.RENAME, NOW_S + DAY_S, rename={"nickname": "#1234"}),
        "warned": under(sanctions.WARNING),
        "deleted": Restriction(deletion={"at": NOW_S, "finished_at": NOW_S}),
        "being-deleted": Restriction(deletion={"at": NOW_S}),
        sanctions.ANNOUNCEMENT: Restriction(
            announcement=Announcement(notice_en="Soon", notice_until=NOW_S + DAY_S)
        ),
    }

    async def scenario(sim):
        restrictions, now_s = sim.a.restrictions, NOW_S
        expiry = SanctionExpiry(restrictions, lambda _: True, sim.tasks, 180, lambda: now_s)
        for key, restriction in stored.items():
            await restrictions.change(key, partial(lambda new, it: it.CopyFrom(new), restriction))
        left = set(stored)
        for days, gone in (
            (0.9, set()),
            (1.1, {"muted-for-a-day", "app-renamed", sanctions.ANNOUNCEMENT}),
            (2.1, {"address.hash"}),
            (180.9, set()),
            (181.1, {"warned", "deleted"}),
        ):
            now_s, left = NOW_S + days * DAY_S, left - gone
            expiry.run_once()
            await asyncio.sleep(5)
            assert set(restrictions.restricted_keys()) == left, days
        assert restrictions.get("banned-for-good") == under(sanctions.BAN)

    simulate(scenario)
