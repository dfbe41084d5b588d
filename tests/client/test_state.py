from roundtrip.client.state import State
from roundtrip.v1.gateway_pb2 import PlayResponse
from roundtrip.v1.refusal_pb2 import Refusal
from roundtrip.v1.table_pb2 import Update


def update(number, snapshot=False):
    return PlayResponse(update=Update(room_id="room", number=number, snapshot=snapshot))


def test_only_a_snapshot_can_take_a_room_back():
    state = State("room")
    state.apply(update(9))

    assert not state.apply(update(7))
    assert state.apply(update(7, snapshot=True))
    assert state.apply(update(8))


def test_a_room_that_was_unfollowed_is_received_again_on_a_new_stream():
    state = State("room")
    state.follow("")

    assert not state.apply(update(1))
    state.apply(PlayResponse(goodbye=Refusal()))
    assert state.apply(update(2))
