#!/bin/sh
# Starts Roundtrip with the settings that this app needs, introduces the two, and runs the app.
# Any arguments go to `roundtrip up`.
set -eu
umask 077
here=$(cd "$(dirname "$0")" && pwd)
PATH=$here/../../.venv/bin:$PATH
data=${APP_DATA:-$here/.data}
app_port=${APP_PORT:-9000} page_port=${PAGE_PORT:-9080} admin_port=${ADMIN_PORT:-9081}
mkdir -p "$data"

roundtrip up --data "$data/roundtrip" --port "$page_port" --admin-port "$admin_port" --grpc-port 0 \
    --no-guests \
    --issuer example-app \
    --issuer-keys-url "http://127.0.0.1:$app_port/jwks.json" \
    --embed-origins "http://localhost:$app_port" \
    --brand-name "Example Club" \
    --brand-logo-file "$here/static/logo.svg" \
    --brand-colour "#3b1d5e" \
    --brand-accent-colour "#7fe3c4" \
    "$@" >"$data/roundtrip.log" 2>&1 &
stack=$! app=
trap 'kill $stack $app 2>/dev/null || true; wait' EXIT
trap exit INT TERM

admin() { roundtrip admin --data "$data/roundtrip" "$@"; }
echo "Starting Roundtrip."
until admin webhooks list >/dev/null 2>&1; do
    kill -0 $stack 2>/dev/null || { cat "$data/roundtrip.log" >&2 && exit 1; }
    sleep 1
done
# A key is shown only once. Setting the webhook again keeps its secret.
test -s "$data/server.key" || admin credentials create example-app --role server >"$data/server.key"
admin webhooks set example-app "http://127.0.0.1:$app_port/webhook" --event game.ended \
    >"$data/webhook.secret"

python "$here/server.py" --data "$data" --port "$app_port" \
    --page "http://127.0.0.1:$page_port" --admin "http://127.0.0.1:$admin_port" &
app=$!
echo "Open http://localhost:$app_port, and stop with Ctrl-C."
wait $app
