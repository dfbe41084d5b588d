version: v2
clean: true
inputs:
  # The public protos: these import all the others.
  - directory: ../../proto
    paths:
      - ../../proto/roundtrip/v1/socket.proto
      - ../../proto/roundtrip/v1/replay.proto
      - ../../proto/roundtrip/v1/moderation.proto
      - ../../proto/roundtrip/v1/webhooks.proto
plugins:
  - local: protoc-gen-es
    out: client/src/gen
    include_imports: true
    opt: target=ts,import_extension=js
