#!/bin/bash
# Calls that fail do so with the codes that they gave on a GPU.
# shellcheck source=tests/programs/programs.sh
. "$(dirname "$0")/programs.sh"

try() {
    local recorded=${1%.cu}.out
    # CUDA 12 has a code of its own for a grid or block of the wrong shape.
    if toolkit_is_before 13.0; then
        sed '/^idle<<<[^,]*,[^,]*>>>\|^idle<<<.*dim3/s/InvalidValue/InvalidConfiguration/' \
            "$recorded" >"$scratch/recorded"
        recorded=$scratch/recorded
    fi
    run_program "$1" --no-checks
    check "$1" prints_as_recorded "$recorded"
}

for_programs errors try
finish
