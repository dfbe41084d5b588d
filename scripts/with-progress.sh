#!/bin/sh
# with-progress.sh TITLE COMMAND...: runs a slow command behind one line that grows a dot every two
# seconds. The command's own output is shown only if it fails.
set -eu
title=$1
shift
output=$(mktemp)
began=$(date +%s)

printf '%s ' "$title"
while sleep 2 >/dev/null 2>&1 && kill -0 $$ 2>/dev/null; do printf .; done &
dots=$!
trap 'kill "$dots" 2>/dev/null; rm -f "$output"' EXIT
trap 'echo; exit 130' HUP INT TERM

if "$@" >"$output" 2>&1; then
    echo " done in $(($(date +%s) - began)) s"
else
    status=$?
    echo " failed:"
    tail -n 40 "$output" >&2
    exit "$status"
fi
