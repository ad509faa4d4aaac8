#!/bin/bash
# Each case of host_side.cu has the one finding that it marks, or none.
# shellcheck source=tests/programs/programs.sh
. "$(dirname "$0")/programs.sh"

# With machine code alone, as many Makefiles ask for it.
try() {
    run warpschool run -gencode arch=compute_80,code=sm_80 "$here/host_side.cu" -- "$@"
}

has_one_finding() {
    tap_last_run_meets status "$1" stderr "host_side.cu:$2: error: $3: " no-stderr 'only slow' &&
        test "$(grep -c ': error: ' "$stderr")" -eq 1
}

# "CASE LINE KIND". A mark in a kernel belongs to the case after it.
while read -r name line kind; do
    try "$name"
    case $kind in
    "") expect "$name" status 0 no-stderr . ;;
    unsupported) check "$name" has_one_finding 3 "$line" "$kind" ;;
    *) check "$name" has_one_finding 1 "$line" "$kind" ;;
    esac
done < <(awk -F '[()]' '
    /^CASE/ { name = $2 }
    /; \/\/ <- |\) \/\/ <- / { mark = NR " " substr($0, index($0, "<- ") + 3) }
    /^}/ && name { print name, mark; name = mark = "" }' "$here/host_side.cu")

try managed_given_to_free
expect "names an allocation by its variable" \
    stderr "'data' \(the managed allocation of host_side.cu:[0-9]+\)"

try
expect "cuts a flood of output short" status 0 stderr 'warning: lost-output: .* over 64 MiB'

ulimit -m $((240 << 10))
try outgrow
expect "stops before memory runs out" status 2 stderr "more than this machine's 240 MiB"
finish
