#!/bin/bash
# Every solution.cu and tuned.cu passes its suite on the GPU, under each tool of compute-sanitizer.
# $TOOLS may name some of the tools, and $ONLY, a pattern, some of the exercises.
# shellcheck source=tests/cli/tap.sh
. "$(dirname "$0")/../cli/tap.sh"

name_of() { basename "$(dirname "$1")"; }
log_of() { echo "$1.$(name_of "$2").$(basename "$2" .cu).log"; }

# These suites have a call fail on purpose, to see that its error is passed on: a block that is too
# large, an allocation that is too large, and a kernel that the module lacks.
provokes_errors() { [[ $1 =~ ^(fix_unchecked_launch|call_from_c|driver_module)$ ]]; }

# racecheck is slow, and watches only shared memory.
applies() {
    [ "$1" != racecheck ] ||
        grep -qsR __shared__ "$2" "$top_srcdir"/exercises/*/"$(name_of "$2")"/*.cu*
}

sanitize() {
    local tool=$1 name which=--solutions api_errors=explicit
    name=$(name_of "$2")
    [[ $2 != */tuned.cu ]] || which=--tuned
    ! provokes_errors "$name" || api_errors=no
    compute-sanitizer --tool "$tool" --report-api-errors "$api_errors" --target-processes all \
        --max-connections 1000 --show-backtrace no warpschool prove --backend gpu "$which" "$name"
}

is_clean() {
    cat "$1"
    grep -q '^PASS' "$1" && grep -Eq 'SUMMARY: 0 (errors|hazards)' "$1"
}

for tool in ${TOOLS:-memcheck synccheck initcheck racecheck}; do
    files=()
    # shellcheck disable=SC2231 # $ONLY is a pattern
    for file in "$top_srcdir"/reference/*/${ONLY:-*}/{solution,tuned}.cu; do
        if [ -e "$file" ] && applies "$tool" "$file"; then
            files+=("$file")
            [ "$(jobs -r | wc -l)" -lt "$(nproc)" ] || wait -n
            sanitize "$tool" "$file" >"$(log_of "$tool" "$file")" 2>&1 &
        fi
    done
    wait
    for file in "${files[@]}"; do
        title="$tool: ${file#"$top_srcdir"/reference/*/}" log=$(log_of "$tool" "$file")
        if grep -q '^SKIP' "$log"; then
            skip "$title" "it needs another GPU"
        else
            check "$title" is_clean "$log"
        fi
    done
done
finish
