#!/bin/sh
# Fuzzes the parsers with libFuzzer, on the stable toolchain.
#
#     fuzz/run.sh [SECONDS [TARGET...]]
#
# Each target keeps its corpus, log and findings in target/fuzzing/TARGET, and goes on from there next time.
set -eu
cd "$(dirname "$0")/.."

seconds=${1:-600}
[ $# -eq 0 ] || shift
host=$(rustc --print host-tuple)
coverage="-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4"
for option in inline-8bit-counters pc-table trace-compares; do
    coverage="$coverage -Cllvm-args=-sanitizer-coverage-$option"
done
# Naming the target keeps these flags away from build scripts. With `fuzzing`, crates skip their checksums.
RUSTFLAGS="--cfg fuzzing $coverage" cargo build --locked --package fuzz --example fuzzer \
    --features libfuzzer --profile fuzz --target "$host" --target-dir target/fuzzing/build
fuzzer=$PWD/target/fuzzing/build/$host/fuzz/examples/fuzzer

status=0
for target in ${*:-$(FUZZ_TARGET='' "$fuzzer" 2> /dev/null)}; do
    folder=target/fuzzing/$target
    mkdir -p "$folder/corpus"
    if (cd "$folder" && FUZZ_TARGET=$target nice -n 19 "$fuzzer" corpus -max_total_time="$seconds" \
        -timeout=60 -rss_limit_mb=2048 -print_final_stats=1 > log 2>&1); then
        echo "$target: no finding in $(sed -n 's/^stat::number_of_executed_units: *//p' "$folder/log") executions"
    else
        tail -n 30 "$folder/log"
        echo "$target: FAILED; the input is in $folder"
        status=1
    fi
done
exit $status
