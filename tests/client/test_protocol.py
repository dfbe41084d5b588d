"""When the protocol sends a line of chat, with no I/O."""

from roundtrip.client.protocol import ClientProtocol, PendingLine
from roundtrip.v1.gateway_pb2 import ChatLine, PlayRequest, PlayResponse, Say
from roundtrip.v1.matchmaking_pb2 import Place

SAY = Say(id="line-0001", text="hello")
SENT = [PlayRequest(say=SAY)]
IN_LOBBY = Place(lobby={"room_id": "room-0001"})
WELCOME = PlayResponse(welcome={"player": {"id": "player-mina"}})


def sent_after(protocol, *responses):
    for response in responses:
        protocol.receive(response)
    return protocol.requests_to_send()


def test_a_line_waits_for_the_seat_that_a_call_gave_and_is_sent_once_on_each_stream():
    protocol = ClientProtocol()
    sent_after(protocol, WELCOME)
    protocol.expect(IN_LOBBY)
    line = protocol.line = PendingLine(SAY)
    assert sent_after(protocol, PlayResponse(place=Place())) == []
    assert sent_after(protocol, PlayResponse(place=IN_LOBBY)) == SENT
    assert sent_after(protocol, PlayResponse(place=IN_LOBBY)) == []

    protocol.connection_lost()
    assert sent_after(protocol, WELCOME) == []
    assert sent_after(protocol, PlayResponse(place=IN_LOBBY)) == SENT
    said = ChatLine(player=WELCOME.welcome.player, say=SAY)
    sent_after(protocol, PlayResponse(chat={"lines": [said]}))
    assert (line.answer, protocol.line) == (said, None)


def test_a_line_stops_waiting_for_a_seat_that_was_given_up():
    protocol = ClientProtocol()
    sent_after(protocol, WELCOME, PlayResponse(place=Place()))
    protocol.expect(IN_LOBBY)
    protocol.line = PendingLine(SAY)
    assert sent_after(protocol) == []
    protocol.expect(Place())
    assert sent_after(protocol) == SENT
