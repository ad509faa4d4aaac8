#!/bin/bash
# Every solution.cu and tuned.cu passes its suite on the GPU under each tool of compute-sanitizer.
# shellcheck source=tests/cli/tap.sh
. "$(dirname "$0")/../cli/tap.sh"

sanitize() {
    local tool=$1 which=$2
    run compute-sanitizer --tool "$tool" --target-processes all --max-connections 1000 \
        --show-backtrace no --print-limit 0 --error-exitcode 1 warpschool prove --backend gpu "--$which"
    cp "$stdout" "$top_builddir/tests/gpu/$tool-$which.txt"
    expect "$tool, $which" status 0 stdout '^0 of [1-9][0-9]* proofs failed' stdout 'SUMMARY: 0 '
}

for tool in ${TOOLS:-memcheck racecheck synccheck initcheck}; do
    sanitize "$tool" solutions
    sanitize "$tool" tuned
done
finish
