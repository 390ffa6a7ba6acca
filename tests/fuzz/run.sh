#!/bin/sh
# Fuzzes the parsers with libFuzzer, on the stable toolchain.
#
#     tests/fuzz/run.sh [SECONDS [TARGET...]]
#
# The seconds are of a processor, for each target, so a busy machine takes longer and fuzzes no less.
# Each target keeps its corpus, log and findings in target/fuzzing/TARGET, and goes on from there next time.
set -eu
cd "$(dirname "$0")/../.."

seconds=${1:-600}
[ $# -eq 0 ] || shift
host=$(rustc --print host-tuple)
coverage="-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4"
for option in inline-8bit-counters pc-table trace-compares; do
    coverage="$coverage -Cllvm-args=-sanitizer-coverage-$option"
done
# Naming the target keeps these flags away from build scripts. With `fuzzing`, crates skip their checksums.
# Only clang can give the engine's C the counters that libFuzzer reads.
CC=$(command -v clang-19 || echo clang) CFLAGS=-fsanitize-coverage=inline-8bit-counters,pc-table \
    RUSTFLAGS="--cfg fuzzing $coverage" cargo build --locked --package fuzz --example fuzzer \
    --features libfuzzer --profile fuzz --target "$host" --target-dir target/fuzzing/build
fuzzer=$PWD/target/fuzzing/build/$host/fuzz/examples/fuzzer
# The sanitizer must be loaded before libFuzzer's C++ library. The engine frees nothing, by design.
sanitizer=LD_PRELOAD=$(cc -print-file-name=libasan.so)
export ASAN_OPTIONS=detect_leaks=0:quarantine_size_mb=16:malloc_context_size=0

# In a shell of its own, whose `times` counts only this target.
fuzz() (
    mkdir -p "target/fuzzing/$1/corpus"
    cd "target/fuzzing/$1"
    : > log
    used=0
    while [ "$used" -lt "$seconds" ]; do
        if ! FUZZ_TARGET=$1 nice -n 19 env "$sanitizer" "$fuzzer" corpus \
            -max_total_time=$((seconds - used + 1)) -max_len=65536 -len_control=100 -timeout=120 \
            -rss_limit_mb=2048 -print_final_stats=1 >> log 2>&1; then
            tail -n 30 log
            echo "$1: FAILED; the input is in target/fuzzing/$1"
            exit 1
        fi
        times > used
        used=$(awk -F '[ms]' 'NR == 2 { print int(60 * ($1 + $3) + $2 + $4) }' used)
    done
    runs=$(awk '/^stat::number_of_executed_units/ { all += $2 } END { printf "%.0f", all }' log)
    echo "$1: no finding in $runs executions and $used seconds"
)

status=0
for target in ${*:-$(FUZZ_TARGET='' env "$sanitizer" "$fuzzer" 2> /dev/null)}; do
    fuzz "$target" || status=1
done
exit $status
