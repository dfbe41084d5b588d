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

has_go_programs() {
    has kube-apiserver kubectl etcd docker-compose traefik
}

fetch_from_conda_forge() {
    has micromamba || return 1
    echo "Fetching from conda-forge into $TOOLS: $*" >&2
    micromamba create --yes --quiet --prefix "$TOOLS/conda" --channel conda-forge "$@" >&2
}

# Debian 13 has promtool as a package of its own, which runs on Debian 12 too. It comes from the
# system's own mirror, and apt checks it against the system's keys.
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
has_go_programs ||
    { fetch_from_conda_forge kubernetes-server kubernetes-client etcd docker-compose traefik &&
        has_go_programs; } ||
    stop "Install micromamba, or else kube-apiserver, kubectl, etcd, docker-compose and traefik."
has promtool || { fetch_from_debian_13 promtool && has promtool; } || stop "Install promtool."
exec "$@"
