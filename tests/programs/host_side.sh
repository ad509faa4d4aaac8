#!/bin/bash
# The host's mistakes, the limits on memory and output, and interruptions.
# shellcheck source=tests/programs/programs.sh
. "$(dirname "$0")/programs.sh"

# With machine code alone, as many Makefiles ask for it.
target=-gencode=arch=compute_80,code=sm_80
try() {
    run warpschool run "$target" "$here/host_side.cu" -- "$@"
}

check_cases host_side.cu "$target"

try managed_given_to_free
expect "names an allocation by its variable" \
    stderr "'data' \(the managed allocation of host_side.cu:[0-9]+\)"
try upload_overtaken
expect "and a stream" stderr "in 'side' \(the stream of host_side.cu:[0-9]+\)" stderr 'Async form'
try event_query_taken_for_a_wait
expect "says that a query is no wait" stdout 'not yet' stderr 'a query only asks'

try floods
expect "cuts a flood of output short" status 0 stderr 'warning: lost-output: .* over 64 MiB'

# Each case has a warning and then does not end. The whole group gets one signal, as from a terminal.
interrupt() {
    : >"$stderr"
    setsid prlimit --cpu=100 env --default-signal \
        warpschool run "$target" "$here/host_side.cu" -- "$1" >"$stdout" 2>"$stderr" &
    local job=$!
    until grep -q 'warning: api-misuse' "$stderr" || ! kill -0 "$job"; do sleep 0.05; done
    sleep 0.5
    kill -INT -- "-$job"
    status=0
    wait "$job" || status=$?
}
line_of() {
    grep -n "$1" "$here/host_side.cu" | cut -d: -f1
}
interrupt busy_kernel
expect "a finding is printed when it happens, and Ctrl-C names the kernel" status 130 \
    stderr "interrupted in kernel count_for_ages, at .*host_side.cu:[0-9]+" no-stderr hang
interrupt busy_host
expect "or the host's line" status 130 stdout 'printed first' \
    stderr "interrupted in the host code, at .*host_side.cu:$(line_of 'busy in the host code')"

ulimit -m $((240 << 10))
try outgrows_the_machine
expect "stops before memory runs out" status 2 stderr "more than this machine's 240 MiB"
finish
