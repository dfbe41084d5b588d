#!/bin/sh
# Runs a command with the programs that check the deploy files on its PATH. Those that are missing
# are fetched into the user's cache, which needs no root. Otherwise one line says what to install.
set -eu

TOOLS=${XDG_CACHE_HOME:-$HOME/.cache}/roundtrip/deploy-tools
PATH=$TOOLS/debian/usr/bin:$TOOLS/debian/usr/sbin:$TOOLS/conda/bin:$PATH:/usr/sbin

stop() {
    echo "$1" >&2
    exit 1
}

has() {
    for program; do command -v "$program" >/dev/null || return 1; done
}

has_kubernetes_and_compose() {
    has kube-apiserver kubectl etcd docker-compose
}

has_promtool_and_nats() {
    has promtool && nats-server --version 2>/dev/null | grep -Eq 'v(2\.[1-9][0-9]|[3-9])'
}

fetch_from_conda_forge() {
    has micromamba || return 1
    echo "Fetching from conda-forge into $TOOLS: $*" >&2
    micromamba create --yes --quiet --prefix "$TOOLS/conda" --channel conda-forge "$@" >&2
}

# Debian 12's nats-server cannot sync every write, and Debian 13's runs there too. These come from
# the system's own mirror, and apt checks them against the system's keys.
fetch_from_debian_13() {
    has apt-get dpkg || return 1
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m1 '/debian/$') ||
        return 1
    echo "Fetching from Debian 13 into $TOOLS: $*" >&2
    scratch=$(mktemp -d)
    mkdir -p "$scratch/lists/partial" "$TOOLS/debian"
    keys=/usr/share/keyrings/debian-archive-keyring.gpg
    echo "deb [signed-by=$keys] $mirror trixie main" >"$scratch/sources.list"
    cat >"$scratch/apt.conf" <<EOF
Dir::Etc::SourceList "$scratch/sources.list";
Dir::Etc::SourceParts "-";
Dir::State::Lists "$scratch/lists";
Dir::Cache "$scratch";
APT::Sandbox::User "$(id -un)";
EOF
    (
        cd "$scratch" && apt-get -qq -c apt.conf update && apt-get -qq -c apt.conf download "$@" &&
            for package in *.deb; do dpkg --extract "$package" "$TOOLS/debian"; done
    ) >&2
    rm -rf "$scratch"
}

[ "$(uname)" = Linux ] || stop "The deploy files are checked on Linux, where kube-apiserver runs."
has_kubernetes_and_compose ||
    { fetch_from_conda_forge kubernetes-server kubernetes-client etcd docker-compose &&
        has_kubernetes_and_compose; } ||
    stop "Install micromamba, or else kube-apiserver, kubectl, etcd and docker-compose."
has_promtool_and_nats ||
    { fetch_from_debian_13 promtool nats-server && has_promtool_and_nats; } ||
    stop "Install promtool, and nats-server 2.10 or later."
exec "$@"
