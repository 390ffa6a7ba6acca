#!/bin/sh
# Packages target/release/edgedoom into target/dist: an archive and, where dpkg-deb exists, a .deb.
set -eu
cd "$(dirname "$0")/.."
umask 022

command=target/release/edgedoom
version=$($command --version | cut -d ' ' -f 2)
name=edgedoom-$version-$(rustc --print host-tuple)
dist=target/dist
rm -rf $dist

# Both unpack to bin/ and share/, so the archive may go into /usr/local or ~/.local as it is.
tree=$dist/$name
documents=$tree/share/doc/edgedoom
mkdir -p "$tree/bin" "$documents"
cp $command "$tree/bin/"
strip "$tree/bin/edgedoom"
cp -R README.md CHANGELOG.md deploy docs "$documents/"
cp LICENSE "$documents/copyright"
for completion in bash:bash-completion/completions/edgedoom zsh:zsh/vendor-completions/_edgedoom \
    fish:fish/vendor_completions.d/edgedoom.fish; do
    file=$tree/share/${completion#*:}
    mkdir -p "${file%/*}"
    $command completions "${completion%%:*}" >"$file"
done
tar -czf "$tree.tar.gz" -C $dist "$name"
echo "$tree.tar.gz"

if command -v dpkg-deb >/dev/null; then
    architecture=$(dpkg --print-architecture)
    package=$dist/edgedoom_${version}_$architecture
    glibc=$(objdump -T $command | sed -n 's/.*GLIBC_\([0-9.]*\).*/\1/p' | sort -V | tail -n 1)
    mkdir -p "$package/DEBIAN"
    cp -R "$tree" "$package/usr"
    cat >"$package/DEBIAN/control" <<EOF
Package: edgedoom
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-The edgedoom project}${DEBEMAIL:+ <$DEBEMAIL>}
Section: games
Priority: optional
Installed-Size: $(du -sk "$package/usr" | cut -f 1)
Depends: freedoom, libc6 (>= $glibc), libgcc-s1
Description: DOOM as a stateless function for edge hosts
 Serves DOOM to a browser, one request a tic, and packs the same function for
 wasi:http hosts, Fastly Compute and Cloudflare Workers.
EOF
    dpkg-deb --root-owner-group --build "$package" >/dev/null
    rm -r "$package"
    echo "$package.deb"
fi
rm -r "$tree"
