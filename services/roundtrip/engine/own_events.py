"""Private events in a game's history, which each player can read again and nobody else can."""

from roundtrip.engine.archive import stored_pages
from roundtrip.engine.pages import PAGE_UPDATES, page_of, parse_page
from roundtrip.engine.storage import Storage
from roundtrip.table.seats import holders
from roundtrip.table.transition import Transition
from roundtrip.v1.gateway_pb2 import GetOwnEventsResponse
from roundtrip.v1.room_pb2 import Page


def private_entries(transition: Transition) -> list[Page.Private]:
    """What is stored of a step: just what its players are sent."""
    if not transition.private_events:
        return []
    return [
        Page.Private(player_id=player_id, number=transition.room.number, events=events)
        for player_id, seat in holders(transition.room).items()
        if (events := transition.private_events.get(seat))
    ]


async def own_events(
    storage: Storage, room_id: str, player_id: str, after: int
) -> GetOwnEventsResponse:
    pages, more = await stored_pages(storage, room_id, after)
    response = GetOwnEventsResponse()
    for page in pages:
        for entry in parse_page(page).private:
            if entry.player_id == player_id and entry.number > after:
                response.entries.add(number=entry.number, events=entry.events)
    if more:
        response.next_after = (page_of(after + 1) + len(pages)) * PAGE_UPDATES
    return response
