#!/usr/bin/env bash
# True verdicts: kernels that only look wrong are never accused, and each real mistake is one
# finding at its line, with and without the optimiser, on one thread and on several.
# shellcheck source=tests/cli/tap.sh
. "$(dirname "$0")/tap.sh"

cases=$top_srcdir/tests/simulator

kernels() {
    sed -n 's/^KERNEL(\(.*\))$/\1/p' "$1"
}

# The comments of a guilty kernel, and of the helper before it, as "LINE COMMENT".
comments() {
    awk -v head="KERNEL($1)" '
        /^KERNEL/ { inside = $0 == head }
        /^KERNEL/ && !inside { found = "" }
        /^}/ && inside { printf "%s", found; exit }
        /^}/ && !helper { found = "" }
        /^__device__/ { helper = 1 }
        /^KERNEL/ { helper = 0 }
        match($0, / \/\/ /) { found = found NR " " substr($0, RSTART + RLENGTH) "\n" }' "$cases/guilty.cu"
}

expect_finding() {
    local kernel=$1 build=$2 line comment places='' says=. wanted=1 severity=error
    while read -r line comment; do
        case $comment in
        says:*) says=${comment#says: } && continue ;;
        -G\ *) [ "$build" = -G ] || return 0 ;;
        warning\ *) wanted=0 severity=warning ;;
        esac
        places+="${places:+|}:$line: $severity: ${comment##* }:"
    done < <(comments "$kernel")
    run warpschool run --threads 1 --timeout 8 "$build" "$cases/guilty.cu" -- "$kernel"
    expect "$kernel is found ($build)" status "$wanted" stderr "${places:-a line that is marked}" \
        no-stderr 'still running'
    check "$kernel is one finding ($build)" test "$(grep -Ec ': (error|warning): ' "$stderr")" -eq 1
    [ "$says" = . ] || check "$kernel has its advice ($build)" grep -Eq "$says" <(tr -s ' \n' ' ' <"$stderr")
}

for build in -lineinfo -G; do
    for kernel in $(kernels "$cases/innocent.cu"); do
        run warpschool run --threads 3 "$build" "$cases/innocent.cu" -- "$kernel"
        expect "$kernel is not accused ($build)" status 0 no-stderr ': (error|warning): '
    done
    for kernel in $(kernels "$cases/guilty.cu"); do
        expect_finding "$kernel" "$build"
    done
done
check "there are kernels to try" test "$(kernels "$cases/guilty.cu")" -a "$(kernels "$cases/innocent.cu")"

same_on_three_threads() {
    warpschool run --profile --threads 1 "$1" -- "$2" >one 2>&1
    warpschool run --profile --threads 3 "$1" -- "$2" >three 2>&1
    grep -q "$2" one && diff one three
}
check "threads do not change counters" same_on_three_threads "$cases/innocent.cu" many_blocks_in_place
check "threads do not change findings" same_on_three_threads "$cases/guilty.cu" first_and_last_block_collide

for vectors in baseline avx2; do
    for kernel in padding_is_copied unrolled_dot_product warp_reduction_with_syncwarp many_blocks_in_place; do
        WARPSCHOOL_VECTORS=$vectors run warpschool run -lineinfo "$cases/innocent.cu" -- "$kernel"
        expect "$kernel gives its sum with $vectors vectors" status 0
    done
done
for vectors in baseline avx2 avx512; do
    for options in -lineinfo --no-checks; do
        WARPSCHOOL_VECTORS=$vectors run warpschool run "$options" "$cases/addressing.cu"
        expect "every pattern of addresses works ($vectors, $options)" status 0 stdout 'longlong2: 0'
    done
done
finish
