#!/bin/sh
# Sees that something which `make` needs is there: venv, node, postgres, browser or other-browsers.
# What is missing comes from the system's packages, if that needs no password.
# Otherwise one line says what to install.
set -eu

stop() {
    echo "$1" >&2
    exit 1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo -n "$@" 2>/dev/null; fi
}

update_lists() {
    command -v apt-get >/dev/null && as_root apt-get -qq update >&2
}

install_packages() {
    echo "Installing the system's packages: $*" >&2
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install --no-install-recommends "$@" >/dev/null
}

find_python() {
    for name in ${PYTHON:-python3 python3.11 python3.12 python3.13 python3.14}; do
        if "$name" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$name"
            return
        fi
    done
    return 1
}

has_node() {
    command -v npm >/dev/null &&
        node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null
}

system_node_will_do() {
    major=$(LC_ALL=C apt-cache policy nodejs | sed -n 's/.*Candidate: \([0-9]*\).*/\1/p')
    [ "${major:-0}" -ge 20 ]
}

# As tests/page/conftest.py looks for one.
has_browser() {
    [ -n "${ROUNDTRIP_CHROMIUM:-}" ] || command -v chromium-headless-shell >/dev/null ||
        command -v chromium >/dev/null || command -v chromium-browser >/dev/null ||
        command -v google-chrome >/dev/null
}

# As tests/fixtures/postgres.py looks for it.
has_postgres() {
    command -v initdb >/dev/null || ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1
}

# WebKit's GTK port has no headless mode, so it draws on Xvfb.
has_other_browsers() {
    command -v firefox-esr >/dev/null && command -v WebKitWebDriver >/dev/null &&
        command -v Xvfb >/dev/null
}

has_korean_font() {
    [ "$(uname)" = Darwin ] || [ -n "$(fc-list :lang=ko 2>/dev/null)" ]
}

case "${1:-}" in
venv)
    python=$(find_python) ||
        { update_lists && install_packages python3 python3-venv && python=$(find_python); } ||
        stop "Install Python 3.11 or later with its venv module (apt install python3-venv), or name one with PYTHON=."
    "$python" -m venv .venv
    ;;
node)
    has_node ||
        { update_lists && system_node_will_do && install_packages nodejs npm && has_node; } ||
        stop "Install Node 20 or later with npm (https://nodejs.org): it builds the page."
    ;;
postgres)
    has_postgres || { update_lists && install_packages postgresql && has_postgres; } ||
        stop "Install PostgreSQL 14 or later, with initdb on PATH (apt install postgresql): the admin tests start it."
    ;;
browser)
    [ -z "${ROUNDTRIP_CHROMIUM:-}" ] || command -v "$ROUNDTRIP_CHROMIUM" >/dev/null ||
        stop "ROUNDTRIP_CHROMIUM names no program: $ROUNDTRIP_CHROMIUM"
    { has_browser && has_korean_font; } ||
        { update_lists && install_packages chromium-headless-shell fontconfig fonts-noto-cjk; } ||
        stop "Install Chromium and a Korean font (apt install chromium-headless-shell fonts-noto-cjk): the page's tests need them."
    ;;
other-browsers)
    packages="firefox-esr webkit2gtk-driver xvfb fontconfig fonts-noto-cjk"
    # shellcheck disable=SC2086
    { has_other_browsers && has_korean_font; } || { update_lists && install_packages $packages; } ||
        stop "Install Firefox, WebKit's driver, Xvfb and a Korean font (apt install $packages)."
    ;;
*)
    stop "Usage: $0 venv|node|postgres|browser|other-browsers"
    ;;
esac
