#!/bin/bash
# Every clock of a program follows the model, and --profile says why a kernel takes its time.
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/cli/tap.sh
. "$here/../cli/tap.sh"

# show CASE [OPTION...]
show() {
    run warpschool run "${@:2}" "$here/clocks.cu" -- "$1"
}

# holds CONDITION: in awk, where f["NAME"] is a figure of the last run.
holds() {
    cat "$stdout"
    [ "$status" -eq 0 ] && awk '{ f[$1] = $2 }
        function near(a, b) { return a > 0.95 * b && a < 1.05 * b }
        END { exit !('"$1"') }' "$stdout"
}

show events
check "bank conflicts and contended atomics cost time" \
    holds 'f["padded"] > 1 && f["conflicts"] > f["padded"] && near(f["atomics"], 1847)'

profile_times() {
    show events --profile "$@"
    grep -E '^  time' "$stderr"
}
profile_times >times.txt
expect "--profile names the bound, the occupancy and the costliest line" \
    stderr 'bound by +shared memory and L1' stderr 'occupancy +100%: 8 blocks of 256' \
    stderr "costliest lines [89][0-9]% clocks.cu:$(grep -n '// the column' "$here/clocks.cu" | cut -d: -f1): bank conflicts" \
    stderr 'atomics queue for the same few addresses' stderr 'roofline .*no floating-point' \
    stderr 'estimates for an H100, most'
expect "and estimates the counts of what is past exact counting" stderr 'counts +estimated from' \
    stderr 'shared loads +65536 requests, 2097152 wavefronts' stderr 'atomics +32769 requests'
for option in --no-checks --threads=1 --time-only; do
    check "times are the same with $option" diff times.txt <(profile_times "$option")
done
check "and differ on another GPU" test "$(cat times.txt)" != "$(profile_times --time-only --gpu a100)"
expect "whose table says that it is unchecked" stderr 'an A100, from published figures, and unchecked'

show in-kernels
check "clock64, %globaltimer and __nanosleep agree with events" \
    holds 'near(f["spin"], 1000) && near(f["nap"], 3932) && near(f["nap-by-timer"], 3932) &&
           f["chain"] > 500 && near(f["chain-by-clock64"], f["chain"])'

show on-the-host
for clock in chrono clock time clock_gettime gettimeofday; do
    check "$clock shows the modelled wait" holds 'f["'"$clock"'"] >= 20 && f["'"$clock"'"] <= 21'
done
check "which comes only when the host waits" holds 'f["unwaited"] < 10'
check "a deadline is kept on the same clock" holds 'f["deadline"] >= 0.01 && f["deadline"] < 10'
check "events around the host's work include it" holds 'f["host-sleep"] >= 25000'
WARPSCHOOL_REAL_TIME=1 show on-the-host
check "WARPSCHOOL_REAL_TIME gives the real clocks" holds 'f["chrono"] < 19'

show overlap
check "pinned memory is faster" holds 'f["pageable"] > 300 && f["pinned"] < f["pageable"]'
check "a copy and a kernel overlap in two streams" \
    holds 'f["one-stream"] > 160 && f["two-streams"] < f["one-stream"]'
check "managed memory moves once" holds 'f["migrating"] > 500 && f["migrated"] < f["migrating"]'

show no-trace
expect "a rehearsal leaves no trace" status 0 stdout '^added 256$' stdout '^stored 256$' no-stderr .
check "and prints nothing" test "$(grep -c printed "$stdout")" -eq 1

finish
