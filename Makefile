# Each target installs what it needs first. docs/development.md lists them.

EDGEDOOM := target/release/edgedoom
NPM := cd web-client && npm
HOST_CRATES := edgedoom $(notdir $(wildcard host/*))
CARGO_FLAGS := --release --locked
CACHE := $(or $(EDGEDOOM_CACHE_DIR),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/edgedoom)
# Where the system's Node.js is too old, a newer one is kept there.
export PATH := $(CACHE)/tools/bin:$(PATH)

# Tests of other people's files are reported as ignored unless EDGEDOOM_CORPUS names their folder.
CORPUS_TESTS := $(if $(EDGEDOOM_CORPUS),--include-ignored)
# Where the system's Freedoom has no frozen fixtures, the installer puts one that has into the cache.
test-rust test-web: export DOOMWADPATH := $(CACHE)/freedoom$(if $(DOOMWADPATH),:$(DOOMWADPATH))

# Package managers and cargo each take a lock, and tests would disturb each other's timing.
.NOTPARALLEL:
.PHONY: play build test test-tools test-rust test-library test-web test-exact test-hostile test-rooms bench-rooms test-install lint dist capacity overload soak bench-browser bench
.PHONY: venv wheel test-python bench-python fuzz node_modules engine-source frozen-freedoom

# Flags for `edgedoom serve` go in ARGS: make play ARGS="--iwad freedoom2.wad --net 4g"
play: build
	$(EDGEDOOM) serve $(ARGS)

build:
	@scripts/install.sh build freedoom
	cargo build $(CARGO_FLAGS)

# The C as it is compiled, to read: docs/development.md#the-engines-source.
engine-source:
	@scripts/install.sh build
	rm -rf target/engine-source
	EDGEDOOM_ENGINE_SOURCE="$(CURDIR)/target/engine-source" cargo check $(CARGO_FLAGS) -p doom-core

test: test-rust test-library test-web test-clients test-python

test-tools: build
	@scripts/install.sh test

frozen-freedoom:
	@scripts/install.sh freedoom frozen-freedoom

node_modules: web-client/node_modules

web-client/node_modules: web-client/package.json web-client/package-lock.json
	$(NPM) ci --no-audit --no-fund
	@touch $@

# In two runs: one for the whole workspace would merge all crates' features, and build wasmtime again.
test-rust: frozen-freedoom test-tools node_modules
	cargo test $(CARGO_FLAGS) --workspace $(HOST_CRATES:%=--exclude %) --exclude edgedoom-python --exclude 'guest-*'
	cargo test $(CARGO_FLAGS) $(HOST_CRATES:%=-p %) -- $(CORPUS_TESTS)

# The library alone must build, and bring in nothing of the server. Its example runs as its documentation.
test-library: test-tools
	cargo build $(CARGO_FLAGS) --no-default-features
	cargo tree --locked --edges normal --no-default-features --prefix none > target/library-crates.txt
	! grep -E '^(hyper|tokio|rustls|clap)' target/library-crates.txt

test-web: frozen-freedoom test-tools node_modules
	$(NPM) test

VENV := $(CACHE)/venv
PIP_INSTALL := "$(VENV)/bin/pip" install --quiet --disable-pip-version-check

venv: test-tools
	@"$(VENV)/bin/pip" --version > /dev/null 2>&1 || python3 -m venv --clear "$(VENV)"

# Clients that other people's generators make from /v1/openapi.json.
.PHONY: test-clients
test-clients: venv node_modules tests/clients/node_modules
	$(PIP_INSTALL) -r tests/clients/requirements.txt
	PATH="$(VENV)/bin:$$PATH" node --test tests/clients/clients.test.js

tests/clients/node_modules: tests/clients/package.json tests/clients/package-lock.json
	cd tests/clients && npm ci --no-audit --no-fund
	@touch $@

wheel: venv
	$(PIP_INSTALL) 'maturin~=1.9'
	PATH="$(VENV)/bin:$$PATH" scripts/wheel.sh

# The wheel is installed as a user would install it, and that copy is tested. Its version is always the same.
INSTALL_WHEEL = $(PIP_INSTALL) --force-reinstall --no-deps target/wheels/*.whl && $(PIP_INSTALL) "$$(echo target/wheels/*.whl)[$1]"

test-python: wheel
	$(call INSTALL_WHEEL,test)
	cd python && "$(VENV)/bin/ruff" format --check --config pyproject.toml . ../docs/examples ../web-client/tests
	cd python && "$(VENV)/bin/ruff" check --config pyproject.toml . ../docs/examples ../web-client/tests
	cd python && "$(VENV)/bin/mypy" edgedoom bench.py curves.py ../docs/examples
	EDGEDOOM_BIN="$(CURDIR)/$(EDGEDOOM)" "$(VENV)/bin/pytest" python

bench-python: wheel
	$(call INSTALL_WHEEL,bench)
	EDGEDOOM_BIN="$(CURDIR)/$(EDGEDOOM)" "$(VENV)/bin/python" -P python/bench.py

# Stable-Baselines3, Ray and PyTorch take gigabytes, and pin other versions, so they have an environment of their own.
# For PyTorch without CUDA, give pip its makers' index in PIP_EXTRA_INDEX_URL.
TRAINERS := $(CACHE)/venv-trainers
.PHONY: trainers test-trainers learning-curves

trainers: wheel
	@"$(TRAINERS)/bin/pip" --version > /dev/null 2>&1 || python3 -m venv --clear "$(TRAINERS)"
	$(subst $(VENV),$(TRAINERS),$(call INSTALL_WHEEL,trainers))

test-trainers: trainers
	"$(TRAINERS)/bin/pytest" python/tests/trainers

learning-curves: trainers
	rm -rf target/curves
	"$(TRAINERS)/bin/python" -P python/curves.py target/curves --plot docs/learning.svg

# Seconds for each target, then the targets: make fuzz ARGS="60 wad zip"
fuzz:
	@scripts/install.sh build freedoom c++
	tests/fuzz/run.sh $(ARGS)

test-exact: test-tools
	EDGEDOOM_EXACT=all cargo test $(CARGO_FLAGS) --test it -- exact:: $(CORPUS_TESTS)

# Ten million tics and more under Boom, MBF and MBF21, beside dsda-doom. Each test prints its totals, and has a quota.
.PHONY: test-later
test-later: test-tools
	@test -n "$(EDGEDOOM_CORPUS)" || { echo "set EDGEDOOM_CORPUS to the corpus's folder" >&2; exit 1; }
	cargo test $(CARGO_FLAGS) -p doom-core --test later -- --include-ignored --nocapture

# A million forged states against the component, and under the sanitizers 100,000 for each IWAD and
# 120,000 among the later rules' specials and pointers.
test-hostile: test-tools
	EDGEDOOM_SEEDS=0..10000 cargo test $(CARGO_FLAGS) --test it engine::hostile -- --nocapture
	for iwad in freedoom1.wad freedoom2.wad; do \
		EDGEDOOM_TEST_IWAD=$$iwad EDGEDOOM_SEEDS=0..1000 ASAN_OPTIONS=detect_leaks=0 \
			cargo test $(CARGO_FLAGS) -p doom-core --features sanitize --test engine hostile -- --nocapture || exit; \
	done
	EDGEDOOM_SEEDS=0..100 ASAN_OPTIONS=detect_leaks=0 \
		cargo test $(CARGO_FLAGS) -p doom-core --features sanitize --test later forged -- --nocapture

.PHONY: measure-data measure-limits
measure-limits: test-tools
	cargo test $(CARGO_FLAGS) --test it -- limits::function limits::game_data --nocapture --test-threads 1 --quiet

measure-data: test-tools
	cargo test $(CARGO_FLAGS) --test it game_data::size -- --nocapture --test-threads 1

test-rooms: test-tools node_modules
	cargo test $(CARGO_FLAGS) -p room channel::
	EDGEDOOM_PARTY_MINUTES=10 node --test --test-reporter=spec web-client/tests/unit/party.test.js

.PHONY: test-browsers
test-browsers: test-tools node_modules
	@scripts/install.sh browsers
	$(NPM) run test:others

test-install: dist
	scripts/test-install.sh

lint:
	@scripts/install.sh build lint
	@$(MAKE) --no-print-directory node_modules
	cargo fmt --all --check
	cargo clippy $(CARGO_FLAGS) --workspace --exclude 'guest-*' --all-targets -- -D warnings
	cargo clippy $(CARGO_FLAGS) --target wasm32-wasip1 -p 'guest-*' -p doom-core -p synth -- -D warnings
	$(NPM) run lint
	$(NPM) run check

dist: build
	scripts/dist.sh

bench: build
	cargo run $(CARGO_FLAGS) --example bench

capacity: build
	@scripts/install.sh wasmtime
	cargo run $(CARGO_FLAGS) --example load -- capacity --wasmtime "$(CACHE)/tools/bin/wasmtime" $(ARGS)

overload: build
	cargo run $(CARGO_FLAGS) --example load -- overload

bench-rooms: test-tools node_modules
	cargo run $(CARGO_FLAGS) --example rooms -- $(ARGS)
	node web-client/tests/browser/measure-rooms.js

.PHONY: bench-transports
bench-transports: test-tools node_modules
	cd web-client/tests/browser && unshare --user --map-root-user --net \
		python3 lossy_link.py 5 100 node measure-transports.js $(ARGS)

soak: build
	cargo run $(CARGO_FLAGS) --example load -- soak $(ARGS)

bench-browser: test-tools node_modules
	node web-client/tests/browser/measure.js $(ARGS)

.PHONY: bench-crowd
bench-crowd: test-tools node_modules
	node web-client/tests/browser/measure-crowd.js

.PHONY: bench-replay
bench-replay: test-tools node_modules
	node web-client/tests/browser/measure-replay.js

.PHONY: host-tools test-hosts bench-hosts

host-tools: test-tools node_modules
	@scripts/install.sh wasmtime viceroy

test-hosts: host-tools
	cd web-client/tests/browser && EDGEDOOM_HOSTS=all node --test --test-concurrency=1 hosts.test.js cloudflare.test.js

bench-hosts: host-tools
	node web-client/tests/browser/measure-hosts.js $(ARGS)
	node web-client/tests/browser/measure-work.js
