#!/bin/sh
# Writes whichever of a deployment's secrets are missing into deploy/secrets, and keeps the rest.
set -eu

stop() {
    echo "$1" >&2
    exit 1
}

# The first character is a letter, because NATS reads a value such as 1e5 as a number.
write_random() {
    [ -s "$1" ] && return
    random=$(openssl rand -hex 32)
    echo "${2:-}r$random" >"$1"
    echo "Wrote deploy/secrets/$1"
}

# The mark by which a certificate is known to be this script's, and so may be replaced.
OWN="Roundtrip self-signed"

certificate_says() {
    openssl x509 -in tls.crt -noout "$@" 2>/dev/null
}

certificate_will_do() {
    certificate_says -checkhost "$HOST" | grep -q "does match" &&
        certificate_says -checkend 0 >/dev/null && [ -s tls.key ]
}

write_certificate() {
    said=$(openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 365 \
        -subj "/O=$OWN" -addext "subjectAltName=DNS:$HOST" -keyout tls.key -out tls.crt 2>&1) ||
        stop "openssl could not make a certificate: $said"
    echo "Wrote deploy/secrets/tls.crt and tls.key for $HOST, self-signed: put your own in their place."
}

command -v openssl >/dev/null || stop "Install openssl: it makes the secrets."
cd "$(dirname "$0")/../deploy/secrets"
HOST=$(sed -n 's/^HOST=//p' ../site/site.env)
case $HOST in
"" | *[!a-z0-9.-]*)
    stop "HOST in deploy/site/site.env must be a host name in lower case, such as play.example.com."
    ;;
esac

# The folder keeps other users out. The files are open, for Compose mounts them as they are into
# containers that run as another user.
chmod 700 .
umask 022
write_random nats-client.env ROUNDTRIP_NATS_PASSWORD=
write_random nats-routes.env ROUTE_PASSWORD=
write_random load-key.env ROUNDTRIP_LOAD_KEY=
write_random grafana.env GF_SECURITY_ADMIN_PASSWORD=
write_random postgres.env ROUNDTRIP_ADMIN_DATABASE_PASSWORD=
write_random signing.key
write_random admin.key
if ! certificate_will_do; then
    if [ -e tls.crt ] || [ -e tls.key ]; then
        certificate_says -subject | grep -q "$OWN" ||
            stop "deploy/secrets/tls.crt and tls.key are not a current pair for $HOST: replace or remove them."
    fi
    write_certificate
fi
chmod 644 tls.crt tls.key
