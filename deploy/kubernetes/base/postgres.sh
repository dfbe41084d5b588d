#!/bin/sh
# Starts PostgreSQL with one database, which only the role `roundtrip` reaches over the network.
# That role is no superuser, and has the password that this start was given.
set -eu

run_sql() {
    postgres --single -D "$1" -c exit_on_error=on -c log_min_error_statement=panic postgres >/dev/null
}

if [ ! -e "$PGDATA" ]; then
    # Made aside, so that a first start which is cut short leaves no half of a database.
    new=$PGDATA.new
    rm -rf "$new"
    initdb --pgdata="$new" --username=postgres --auth=reject --encoding=UTF8 --locale=C.UTF-8 \
        --data-checksums --no-instructions
    printf '%s\n' "local all all trust" "host roundtrip roundtrip all scram-sha-256" >"$new/pg_hba.conf"
    printf '%s\n' "CREATE ROLE roundtrip LOGIN" "CREATE DATABASE roundtrip OWNER roundtrip" | run_sql "$new"
    mv "$new" "$PGDATA"
fi

password=$(printf %s "${ROUNDTRIP_ADMIN_DATABASE_PASSWORD:?run make secrets}" | sed "s/'/''/g")
printf '%s\n' "ALTER ROLE roundtrip PASSWORD '$password'" | run_sql "$PGDATA"
exec postgres -c listen_addresses=0.0.0.0 -c unix_socket_directories=/var/run/postgresql
