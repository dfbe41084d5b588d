# Serves /.well-known/. Put your files in the folder `files`, beside this file.
services:
  gateway:
    environment: {ROUNDTRIP_WELL_KNOWN_DIR: /etc/well-known}
    volumes:
      - {type: bind, source: ../site/well-known/files, target: /etc/well-known, read_only: true}
