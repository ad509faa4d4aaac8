#!/bin/bash
# Kernels that launch kernels: their mistakes.
# shellcheck source=tests/programs/programs.sh
. "$(dirname "$0")/programs.sh"

check_cases nested.cu -rdc=true

run warpschool run -rdc=true "$here/nested.cu" -- parent_reads_childs_result
expect "names the child, and the way to wait for it" \
    stderr 'while kernel increment' stderr cudaStreamTailLaunch
finish
