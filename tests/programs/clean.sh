#!/bin/bash
# A correct program prints what it printed on a GPU, exits 0, and is accused of nothing.
# shellcheck source=tests/programs/programs.sh
. "$(dirname "$0")/programs.sh"

try() {
    run_program "$1"
    check "$1" prints_as_recorded "${1%.cu}.out"
}

for_programs clean try
finish
