#!/bin/sh
# Runs a command with Prometheus on its PATH. If it is missing, the system's package is unpacked
# into the user's cache, which needs no root and starts no daemon.
set -eu

TOOLS=${XDG_CACHE_HOME:-$HOME/.cache}/roundtrip/prometheus
PATH=$PATH:$TOOLS/usr/bin

if ! command -v prometheus >/dev/null; then
    echo "Fetching the system's package of Prometheus into $TOOLS" >&2
    mkdir -p "$TOOLS"
    (cd "$TOOLS" && apt-get -qq download prometheus && dpkg --extract prometheus_*.deb . && rm ./*.deb) || {
        echo "Run apt-get update, or put prometheus on your PATH (https://prometheus.io/download)." >&2
        exit 1
    }
fi
exec "$@"
