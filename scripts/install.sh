#!/bin/sh
# Installs what is missing of the things named, and touches nothing that is there already.
#
#   build     a linker, Rust's wasm32-wasip1 target, and a clang with WASI's C headers
#   freedoom  the game data
#   frozen-freedoom   a build of Freedoom that tests/fixtures has states for
#   test      FreeDM, dsda-doom, ZDBSP, Chocolate Doom, audio encoders, promtool, nginx, systemd-analyze, Node.js,
#             Chromium and Python's venv
#   browsers  Firefox, WebKitGTK with its driver, and a screen and a sound server for them
#   lint      rustfmt, clippy and Node.js
#   c++       a compiler for libFuzzer, which brings the sanitizers
#   wasmtime, viceroy   the hosts' own runtimes, built from crates.io into the cache
set -eu

CACHE=${EDGEDOOM_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/edgedoom}
OWN_WADS=${XDG_DATA_HOME:-$HOME/.local/share}/games/doom
PATH=$CACHE/tools/bin:$PATH:/usr/games:/usr/local/games:/usr/sbin

FREEDOOM_URL=https://github.com/freedoom/freedoom/releases/download/v0.13.0/freedoom-0.13.0.zip
FREEDOOM_SHA256=3f9b264f3e3ce503b4fb7f6bdcb1f419d93c7b546f4df3e874dd878db9688f59
NODE_URL=https://nodejs.org/dist/v20.18.1/node-v20.18.1-linux
NODE_X64_SHA256=259e5a8bf2e15ecece65bd2a47153262eda71c0b2c9700d5e703ce4951572784
NODE_ARM64_SHA256=73cd297378572e0bc9dfc187c5ec8cca8d43aee6a596c10ebea1ed5f9ec682b6

has() { command -v "$1" >/dev/null 2>&1; }
say() { echo "edgedoom: $*" >&2; }
fail() { say "$@"; exit 1; }

manager=
for candidate in apt-get dnf pacman apk brew; do
    if has $candidate; then manager=$candidate; break; fi
done

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"
    elif has sudo; then sudo "$@"
    elif has doas; then doas "$@"
    else say "this needs root: $*"; return 1
    fi
}

refresh_apt() {
    # One broken source fails the update, while the others may still have what is wanted.
    [ -n "${refreshed:-}" ] || as_root apt-get update -qq || true
    refreshed=yes
}

# Takes MANAGER=PACKAGES pairs, and installs those of this system's manager.
packages() {
    for pair in "$@"; do
        [ "${pair%%=*}" = "$manager" ] || continue
        say "installing ${pair#*=}"
        # shellcheck disable=SC2086 # the names are meant to be split
        set -- ${pair#*=}
        case $manager in
            apt-get)
                refresh_apt
                as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
                    -o DPkg::Lock::Timeout=120 "$@" ;;
            dnf) as_root dnf install -y "$@" ;;
            pacman) as_root pacman -S --needed --noconfirm "$@" ;;
            apk) as_root apk add "$@" ;;
            brew) brew install "$@" ;;
        esac
        return
    done
    return 1
}

# ensure TEST ADVICE MANAGER=PACKAGES...
ensure() {
    check=$1 advice=$2
    shift 2
    $check && return
    packages "$@" || true
    $check || fail "$advice"
}

has_rust_target() { [ -d "$(rustc --print target-libdir --target wasm32-wasip1)" ]; }

# Looks where doom-core/build/compile.rs does.
has_wasi_clang() {
    [ -z "${WASI_SDK_PATH:-}" ] || return 0
    [ -f /usr/include/wasm32-wasi/stdio.h ] || [ -f /usr/wasm32-wasi/include/stdio.h ] ||
        [ -f /usr/share/wasi-sysroot/include/wasm32-wasi/stdio.h ] || return 1
    for clang in clang-19 clang; do
        if "$clang" -print-targets 2>/dev/null | grep -q wasm32; then
            has "$("$clang" -print-prog-name=llvm-ar)"
            return
        fi
    done
    return 1
}

# Prints where a WAD is.
find_wad() (
    IFS=:
    for folder in ${DOOMWADDIR:-} ${DOOMWADPATH:-} "$OWN_WADS" /usr/share/games/doom /usr/share/doom \
        /usr/local/share/games/doom /usr/local/share/doom; do
        [ -f "$folder/$1" ] && echo "$folder/$1" && exit 0
    done
    exit 1
)
has_wad() { find_wad "$1" >/dev/null; }
has_freedoom() { has_wad freedoom1.wad && has_wad freedoom2.wad; }

sha256() { (sha256sum "$1" 2>/dev/null || shasum -a 256 "$1") | cut -c 1-64; }

# The Makefile has the tests look in the cache before any folder but DOOMWADDIR, which no download could override.
has_frozen_freedoom() (
    DOOMWADDIR=$CACHE/freedoom
    for name in freedoom1.wad freedoom2.wad; do
        file=$(find_wad $name) || exit
        grep -q "^$(sha256 "$file") $name " "$(dirname "$0")/../tests/fixtures/freedoom.txt" || exit
    done
)

# download URL SHA256 ADVICE: leaves the file at $scratch/download.
download() {
    ensure "has curl" "install curl" apt-get="curl ca-certificates" dnf=curl pacman=curl apk=curl
    scratch=${scratch:-$(mktemp -d)}
    trap 'rm -rf "$scratch"' EXIT
    say "downloading $1"
    curl -fL --retry 2 -o "$scratch/download" "$1" || fail "$3"
    sum=$(sha256 "$scratch/download")
    [ "$sum" = "$2" ] || fail "$1 has the SHA-256 $sum, not $2"
}

# download_freedoom FOLDER
download_freedoom() {
    ensure "has unzip" "install unzip" apt-get=unzip dnf=unzip pacman=unzip apk=unzip
    download $FREEDOOM_URL $FREEDOOM_SHA256 \
        "get Freedoom 0.13.0 from https://freedoom.github.io/ and put its two WADs into $1"
    unzip -qj "$scratch/download" '*.wad' -d "$scratch"
    mkdir -p "$1"
    mv "$scratch"/*.wad "$1"
}

has_node() { has npm && node -e 'process.exit(parseInt(process.versions.node) >= 20 ? 0 : 1)'; }
has_encoders() { has oggenc && has flac && has lame; }
has_chromium() { has chromium || has chromium-browser || has google-chrome; }
has_firefox() { has firefox-esr || has firefox; }
has_webkit_sound() { gst-inspect-1.0 --exists pulsesink 2>/dev/null; }
has_venv() { python3 -c 'import ensurepip, venv' 2>/dev/null; }

# Debian 12 and Ubuntu 24.04 have only Node.js 18.
apt_has_old_node() {
    [ "$manager" = apt-get ] && refresh_apt && ! LC_ALL=C apt-cache policy nodejs | grep -q 'Candidate: [2-9][0-9]\.'
}

node_js() {
    has_node && return
    advice="install Node.js 20 or later, with npm: https://nodejs.org/"
    if apt_has_old_node; then
        case $(uname -m) in
            x86_64) download $NODE_URL-x64.tar.gz $NODE_X64_SHA256 "$advice" ;;
            aarch64) download $NODE_URL-arm64.tar.gz $NODE_ARM64_SHA256 "$advice" ;;
            *) fail "$advice" ;;
        esac
        mkdir -p "$CACHE/tools"
        tar -xzf "$scratch/download" -C "$CACHE/tools" --strip-components 1 --no-same-owner
        hash -r
    fi
    ensure has_node "$advice" apt-get="nodejs npm" dnf="nodejs npm" pacman="nodejs npm" apk="nodejs npm" brew=node
}

# unpack PACKAGE FILE: takes one program out of a package whose installation would start a service.
unpack() {
    [ "$manager" = apt-get ] || return 0
    say "unpacking ${2##*/} into $CACHE/tools/bin"
    refresh_apt
    mkdir -p "$CACHE/tools/bin"
    unpacked=$(mktemp -d)
    (cd "$unpacked" && apt-get download -qq "$1" && dpkg-deb -x ./*.deb . && mv "$2" "$CACHE/tools/bin") || true
    rm -rf "$unpacked"
}

nginx_alone() {
    has nginx || unpack nginx usr/sbin/nginx
    ensure "has nginx" "install nginx, which the recipe for a service is tested with" \
        dnf=nginx pacman=nginx apk=nginx brew=nginx
}

# Debian 12 has it only in the package of the whole server.
promtool_alone() {
    has promtool || packages apt-get=promtool || unpack prometheus usr/bin/promtool
    ensure "has promtool" "install promtool, which checks the metrics: https://prometheus.io/download/" \
        dnf=golang-github-prometheus pacman=prometheus apk=prometheus brew=prometheus
}

# runtime COMMAND CRATE VERSION [CARGO_FLAGS...]
runtime() {
    "$CACHE/tools/bin/$1" --version 2>/dev/null | grep -qF "$3" && return
    say "building $2 $3 into $CACHE/tools; this takes about a quarter of an hour, once"
    crate=$2 version=$3
    shift 3
    env -u CARGO_BUILD_BUILD_DIR cargo install --locked --root "$CACHE/tools" "$crate" --version "$version" "$@"
}

for need in "$@"; do
    case $need in
        build)
            has cargo || fail "install Rust: https://rustup.rs/"
            ensure "has cc" "install a C compiler, which Rust links with" \
                apt-get="gcc libc6-dev" dnf=gcc pacman=gcc apk=build-base
            has_rust_target || { has rustup && rustup target add wasm32-wasip1; } || true
            ensure has_rust_target "install Rust's wasm32-wasip1 target: rustup target add wasm32-wasip1" \
                dnf=rust-std-static-wasm32-wasip1 pacman=rust-wasm apk=rust-wasm
            has_wasi_clang || packages apt-get="clang-19 llvm-19 wasi-libc" || true
            ensure has_wasi_clang \
                "install clang and wasi-libc, or set WASI_SDK_PATH to https://github.com/WebAssembly/wasi-sdk unpacked" \
                apt-get="clang llvm wasi-libc" dnf="clang llvm wasi-libc-devel" pacman="clang llvm wasi-libc" \
                apk="clang llvm wasi-libc"
            ;;
        freedoom)
            has_freedoom || packages apt-get=freedoom dnf="freedoom freedoom2" apk=freedoom || true
            has_freedoom || download_freedoom "$OWN_WADS"
            ;;
        frozen-freedoom) has_frozen_freedoom || download_freedoom "$CACHE/freedoom" ;;
        test)
            ensure "has_wad freedm.wad" "put freedm.wad from https://freedoom.github.io/ into $OWN_WADS" \
                apt-get=freedm dnf=freedoom-freedm
            ensure "has dsda-doom" "install dsda-doom, the tests' reference: https://github.com/kraflab/dsda-doom" \
                apt-get=dsda-doom dnf=dsda-doom brew=dsda-doom
            ensure "has zdbsp" "install ZDBSP, which writes extended nodes for the tests: https://github.com/rheit/zdbsp" \
                apt-get=zdbsp
            ensure has_encoders "install oggenc, flac and lame, which make the tests' recordings" \
                apt-get="vorbis-tools flac lame" dnf="vorbis-tools flac lame" pacman="vorbis-tools flac lame" \
                apk="vorbis-tools flac lame" brew="vorbis-tools flac lame"
            ensure "has chocolate-doom" "install Chocolate Doom, the reference for music: https://www.chocolate-doom.org/" \
                apt-get=chocolate-doom dnf=chocolate-doom apk=chocolate-doom brew=chocolate-doom
            ensure has_chromium "install Chromium" apt-get=chromium dnf=chromium pacman=chromium apk=chromium
            ensure "has openssl" "install the openssl command" apt-get=openssl dnf=openssl pacman=openssl apk=openssl
            ensure has_venv "install Python 3 with its venv module" \
                apt-get=python3-venv dnf=python3 pacman=python apk=python3 brew=python
            ensure "has curl" "install curl" apt-get=curl dnf=curl pacman=curl apk=curl
            ensure "has git" "install Git" apt-get=git dnf=git pacman=git apk=git brew=git
            ensure "has jq" "install jq" apt-get=jq dnf=jq pacman=jq apk=jq brew=jq
            ensure "has systemd-analyze" "install systemd-analyze, which checks the service's unit" \
                apt-get=systemd dnf=systemd pacman=systemd
            nginx_alone
            promtool_alone
            node_js
            ;;
        browsers)
            ensure has_firefox "install Firefox" apt-get=firefox-esr dnf=firefox pacman=firefox apk=firefox-esr
            ensure "has WebKitWebDriver" "install WebKitGTK, with WebKitWebDriver and MiniBrowser" \
                apt-get=webkit2gtk-driver
            ensure has_webkit_sound "install GStreamer's tools and its good plugins" \
                apt-get="gstreamer1.0-tools gstreamer1.0-plugins-good"
            ensure "has Xvfb" "install Xvfb" apt-get=xvfb dnf=xorg-x11-server-Xvfb pacman=xorg-server-xvfb apk=xvfb
            ensure "has pulseaudio" "install PulseAudio, with parec" apt-get="pulseaudio pulseaudio-utils"
            ;;
        lint)
            cargo fmt --version >/dev/null 2>&1 || rustup component add rustfmt
            cargo clippy --version >/dev/null 2>&1 || rustup component add clippy
            node_js
            ;;
        wasmtime)
            runtime wasmtime wasmtime-cli 48.0.8 --no-default-features --features \
                serve,run,compile,cranelift,pooling-allocator,parallel-compilation,cache,clap/default,logging,component-model-async
            ;;
        c++) ensure "has c++" "install a C++ compiler" apt-get=g++ dnf=gcc-c++ pacman=gcc apk=g++ ;;
        viceroy) runtime viceroy viceroy 0.22.0 ;;
        *) fail "scripts/install.sh does not know \"$need\"" ;;
    esac
done
