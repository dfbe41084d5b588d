version: v2
lint:
  use:
    - STANDARD
breaking:
  use:
    - FILE
  # Internal, so names may change. tests/stored/test_wire_format.py holds their bytes to the release.
  ignore:
    - roundtrip/v1/matchmaking_state.proto
    - roundtrip/v1/mesh.proto
    - roundtrip/v1/room.proto
