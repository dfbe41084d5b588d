#!/bin/sh
# Installs the last commit outside the checkout, from a wheel and from git, and plays on each.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; wait; rm -rf "$work"' EXIT
cd "$work"

play_on() {
    "$root/.venv/bin/python" -m venv "$1"
    "$1/bin/pip" install --quiet --constraint "$root/requirements.lock" "$2"
    "$1/bin/roundtrip" up --data "$1/data" --port 0 --time-scale 100 >"$1/up.log" &
    server=$!
    until [ -f "$1/data/run.json" ]; do
        kill -0 "$server"
        sleep 0.2
    done
    grpc=$("$1/bin/python" - "$1/data/run.json" <<'PYTHON'
import json, sys, urllib.request
run = json.load(open(sys.argv[1]))
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
assert b"<script" in opener.open(run["web"]).read(), "the page is missing"
assert b"<script" in opener.open(run["admin"]).read(), "the console is missing"
print(run["grpc"])
PYTHON
    )
    "$1/bin/roundtrip" play --server "$grpc" --bots 3 --auto >"$1/play.log"
    kill "$server"
    wait "$server" || true
    server=
    echo "From $1: the page and the console are served, and a game was played to its result."
}

git clone --quiet "$root" source
"$root/.venv/bin/pip" wheel --quiet --no-deps --wheel-dir dist ./source
play_on wheel "$(ls dist/*.whl)"
play_on git "git+file://$root"
