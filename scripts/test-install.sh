#!/bin/sh
# Checks that the archive, the .deb and `cargo install --git` each give a command that serves and packs
# from another folder, with no compiler in reach. It tests target/dist and the last commit, and
# installs only into a temporary folder.
set -eu
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() { echo "FAILED: $*" >&2; exit 1; }

# check NAME COMMAND
check() (
    home=$scratch/$1-home
    mkdir "$home"
    cd "$home"
    set -- "$1" env -i HOME="$home" PATH=/nonexistent DOOMWADDIR="${DOOMWADDIR:-}" \
        DOOMWADPATH="${DOOMWADPATH:-}:${XDG_DATA_HOME:-$HOME/.local/share}/games/doom" "$2"
    name=$1
    shift

    mkfifo ready
    "$@" serve --addr 127.0.0.1:0 >ready 2>log &
    server=$!
    trap 'kill "$server"' EXIT
    read -r line <ready || fail "$name: serve did not start: $(cat log)"
    url=${line##* }
    curl -fsS "$url" | grep -qi '<html' || fail "$name: no page"
    curl -fsS -H 'Content-Type: application/json' -d '{"new": {"map": "E1M1"}, "tics": [{"repeat": 35}]}' \
        "${url}v1/step" | grep -q '"tic":35' || fail "$name: no step"

    for host in wasi-http fastly cloudflare; do
        "$@" pack --host $host --out $host >log 2>&1 || fail "$name: pack --host $host: $(cat log)"
        [ "$(head -c 4 $host/edgedoom.wasm | tail -c 3)" = asm ] || fail "$name: $host has no module"
    done
    echo "ok: $name serves and packs"
)

mkdir "$scratch/archive"
tar -xzf target/dist/edgedoom-*.tar.gz -C "$scratch/archive" --strip-components 1
check archive "$scratch/archive/bin/edgedoom"

if command -v dpkg-deb >/dev/null; then
    dpkg-deb --field target/dist/*.deb Depends | grep -q freedoom || fail "the .deb does not depend on freedoom"
    dpkg-deb --extract target/dist/*.deb "$scratch/deb"
    check deb "$scratch/deb/usr/bin/edgedoom"
else
    echo "ignored: the .deb, which is not made where there is no dpkg-deb"
fi

# Cargo keeps its own copy of a repository, under its name. That must go too.
checkout=edgedoom-install-test-$$
git clone -q . "$scratch/$checkout"
(cd "$scratch" && cargo install --locked --git "file://$scratch/$checkout" --root cargo)
copies=${CARGO_HOME:-$HOME/.cargo}/git
rm -rf "${scratch:?}/$checkout" "$copies/checkouts/$checkout"-* "$copies/db/$checkout"-*
check cargo-install "$scratch/cargo/bin/edgedoom"
