"""Taking a ticket for quick match."""

from roundtrip import plans
from roundtrip.ids import check_id, new_id
from roundtrip.matchmaking.census import Census
from roundtrip.matchmaking.places import Places
from roundtrip.matchmaking.profiles import Profiles
from roundtrip.matchmaking.rooms import Engine
from roundtrip.matchmaking.seating import Seating
from roundtrip.refusal import Refused
from roundtrip.runtime.settings import Settings
from roundtrip.v1 import refusal_pb2 as codes
from roundtrip.v1.matchmaking_pb2 import JoinQueueRequest, Place
from roundtrip.v1.matchmaking_state_pb2 import Claim, StoredTicket
from roundtrip.v1.table_pb2 import Player


class Tickets:
    def __init__(
        self,
        census: Census,
        seating: Seating,
        places: Places,
        profiles: Profiles,
        engine: Engine,
        settings: Settings,
    ) -> None:
        self._census = census
        self._seating = seating
        self._places = places
        self._profiles = profiles
        self._engine = engine
        self._most_tickets = settings.max_tickets

    async def take(self, player: Player, request: JoinQueueRequest) -> Place:
        """One attempt, which may raise Conflict."""
        ticket_id = check_id(request.request_id or new_id(), "request_id")
        info = await self._engine.game(request.game)
        wish = JoinQueueRequest(
            game=info.game, seats=request.seats or info.most_seats, humans_only=request.humans_only
        )
        plans.check_seats(info, wish.seats)
        claim = await self._census.claims.get(player.id)
        if claim.value and claim.value.ticket.wish == wish:
            place = await self._places.of_claim(claim)
            is_repeat = claim.value.ticket.id == ticket_id
            if is_repeat or place.WhichOneof("kind") in ("ticket", "lobby"):
                return place
        if len(self._census.waiting) >= self._most_tickets:
            raise Refused(codes.REFUSAL_CODE_SERVICE_FULL)
        points = await self._profiles.points(player.id, wish.game)
        ticket = StoredTicket(id=ticket_id, player=player, wish=wish, points=points)
        await self._seating.vacate(claim)
        await self._census.claims.put(claim, Claim(ticket=ticket))
        return self._places.waiting(ticket)
