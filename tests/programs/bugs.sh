#!/bin/bash
# A program with one mistake exits 1, and its one finding is of that kind, at a marked line.
# shellcheck source=tests/programs/programs.sh
. "$(dirname "$0")/programs.sh"

finds_the_mistake() {
    local lines printed
    lines=$(grep -n '// <- here' "$1" | cut -d: -f1 | paste -sd '|')
    printed=$(header prints "$1")
    tap_last_run_meets status 1 ${printed:+stdout "$printed"} || return
    cat "$stderr"
    grep -m 1 ': error: ' "$stderr" | grep -Eq "(^|/)$1:($lines): error: $(header expect "$1"): " &&
        test "$(grep -c ': error: ' "$stderr")" -eq 1
}

try() {
    run_program "$1" --timeout 2
    check "$1" finds_the_mistake "$1"
}

for_programs bugs try
finish
