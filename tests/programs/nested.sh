#!/bin/bash
# Kernels that launch kernels: their mistakes.
# shellcheck source=tests/programs/programs.sh
. "$(dirname "$0")/programs.sh"

check_cases nested.cu -rdc=true

run warpschool run -rdc=true "$here/nested.cu" -- parent_reads_childs_result
expect "names the child, and the way to wait for it" \
    stderr 'while kernel increment' stderr cudaStreamTailLaunch
run warpschool run -rdc=true --timeout 0.5 "$here/nested.cu" -- tails_for_ever
expect "does not blame the host for an endless chain" status 1 stderr ': hang: ' \
    no-stderr 'the host code'
finish
