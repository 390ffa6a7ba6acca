#!/bin/sh
# Writes the wheel that has the engine and Freedoom inside to target/wheels. `make wheel` gives it maturin.
set -eu
cd "$(dirname "$0")/.."

stage=target/wheel
rm -rf $stage target/wheels
mkdir -p $stage/edgedoom/wads
cp python/edgedoom/*.py python/edgedoom/*.pyi python/edgedoom/py.typed $stage/edgedoom
cp LICENSE $stage
cp host/pack/notices/freedoom.txt $stage/LICENSE-freedoom
cp $stage/LICENSE-freedoom $stage/edgedoom/wads/LICENSE
# The copies that the command would play, so that their states open in it.
folders=${DOOMWADDIR:-}:${DOOMWADPATH:-}:${XDG_DATA_HOME:-$HOME/.local/share}/games/doom
folders=$folders:/usr/local/share/games/doom:/usr/local/share/doom:/usr/share/games/doom:/usr/share/doom
for name in freedoom1.wad freedoom2.wad; do
    file=$(IFS=:; for folder in $folders; do [ -f "$folder/$name" ] && echo "$folder/$name" && break; done)
    cp "$file" $stage/edgedoom/wads/$name
done
sed -e 's/^requires = .*/requires = ["maturin>=1.9"]/' -e 's/^build-backend = .*/build-backend = "maturin"/' \
    -e 's/^license = .*/license = "GPL-2.0-or-later AND BSD-3-Clause"\nlicense-files = ["LICENSE*"]/' \
    -e 's/gymnasium>=1.0/gymnasium>=1.1/' python/pyproject.toml > $stage/pyproject.toml

cd $stage
maturin build --release --locked --strip --out ../wheels
