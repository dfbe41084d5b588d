"""Internal messages may be renamed, but what a release stored or sent must parse as it did."""

from importlib import import_module
from pathlib import Path

import pytest
from google.protobuf import descriptor_pb2, descriptor_pool

RELEASED = descriptor_pool.DescriptorPool()
for file in descriptor_pb2.FileDescriptorSet.FromString(
    (Path(__file__).parents[2] / "proto/released.binpb").read_bytes()
).file:
    RELEASED.Add(file)

RENAMED = {
    "Attendance": "OnlinePlayers",
    "Beat": "Heartbeat",
    "Claim": "Reservation",
    "Delivery": "RoomUpdate",
    "Header": "RoomTimers",
    "Order": "RoutedCommand",
    "Parcel": "Batch",
    "Presence": "RoomPresence",
    "Receipt": "CommandResult",
    "Tick": "TimerEvent",
    "Watch": "Subscribe",
}


@pytest.mark.parametrize("file", ["matchmaking_state", "mesh", "room"])
def test_every_released_field_keeps_its_number_and_type(file):
    today = import_module(f"roundtrip.v1.{file}_pb2").DESCRIPTOR.message_types_by_name
    released = RELEASED.FindFileByName(f"roundtrip/v1/{file}.proto").message_types_by_name
    assert released
    for name, message in released.items():
        assert_compatible(message, today[RENAMED.get(name, name)])


def assert_compatible(old, new):
    for was in old.fields:
        now = new.fields_by_number[was.number]
        assert shape(now) == shape(was), was.full_name
        if was.enum_type:
            assert set(was.enum_type.values_by_number) <= set(now.enum_type.values_by_number)
        if was.message_type:
            assert_compatible(was.message_type, now.message_type)


def shape(field):
    return field.type, field.is_repeated, field.has_presence, bool(field.containing_oneof)
