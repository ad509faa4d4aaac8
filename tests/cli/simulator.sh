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

warpschool run "$cases/whole.cu" -- once <<<5 >printed 2>errors
check "a dry run leaves no trace, and the optimised values are printed" diff printed - <<'END'
call 1 of 1: 49
call 2 of 2: 49
fused: 1
totals: 10 10 10
END
check "nor does it accuse" test "$(grep -c ': error: ' errors)" -eq 0
run warpschool run "$cases/whole.cu" -- raised_stack
expect "a raised stack limit is honoured" status 0 stdout 'deep: 1'

# whole_case NAME KIND ADVICE
whole_case() {
    run warpschool run "$cases/whole.cu" -- "$1"
    expect "$1 is found, with its advice" status 1 stderr "error: $2:" stderr "\| .* // $2\$" stderr "$3"
}
whole_case unset_in_the_last_block uninitialized 'before it has been given'
whole_case overrun_in_a_later_launch out-of-bounds "of 'window'"
whole_case unset_before_another_race uninitialized 'error: race:'
whole_case between_grid_barriers race "of 'values'"
whole_case host_vtable invalid-pointer 'built on the host'
whole_case constant_as_an_argument invalid-pointer "host's address for 'weights'"
whole_case pitch_in_elements out-of-bounds 'A pitch counts bytes'
whole_case one_row_too_many out-of-bounds 'guard the'

printf '%s\n' 'static __global__ void k(int *p) { int v; if (*p) v = 1; p[1] = v * 2; }' \
    'void second(int *p) { k<<<1, 1>>>(p); }' >second.cu
printf '%s\n' 'static __global__ void k(int *p) { *p = 0; }' 'void second(int *p);' \
    'int main() { int *p; cudaMallocHost(&p, 8); k<<<1, 1>>>(p); second(p); cudaDeviceSynchronize(); }' >first.cu
run warpschool run -gencode arch=compute_75,code=sm_75 -gencode arch=compute_80,code=sm_80 first.cu second.cu
expect "each file's kernel gets its own dry run, among several targets" status 1 \
    stderr "second.cu:1: error: uninitialized:"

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
