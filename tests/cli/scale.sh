#!/bin/bash
# Large and sampled cases, and other orders: they fail designs that break, and no sound one.
# shellcheck source=tests/cli/tap.sh
. "$(dirname "$0")/tap.sh"
export WARPSCHOOL_EXERCISES=$scratch/own

mkdir -p own/{exercises,reference}/90-own/scale own/tests/exercises/90-own
printf '[exercise]\nformat=1\norder=10\n' >own/reference/90-own/scale/exercise.ini
echo >own/reference/90-own/scale/stub.cu
cat >own/tests/exercises/90-own/scale.c <<'END'
#include "judge/suite.h"
#include <stdlib.h>

static double twice(size_t index, const void *in)
{
    return 2 * ((const int *)in)[index];
}

SUITE(SAMPLED("n=1000000007"), LARGE("n=200003"), "n=1000")
{
    int n = case_size("n");
    int *in = INPUT(int, "in", n), *out = OUTPUT(int, "out", n);
    expect_each(out, twice, in);
    CALL(getenv("DESIGN"), in, out, n);
}
END
cp "$top_srcdir/tests/cli/scale.cu" .

judge() {
    DESIGN=$1 run warpschool check scale --backend sim --file scale.cu "${@:2}"
}

for design in plain strided copied atomic gathered managed peeks tickets chained; do
    judge $design
    expect "a sound design passes: $design" status 0
done

sampled='case: n=1000000007 \[sampled\]'
judge capped
expect "a grid that stops short" status 1 stderr 'unwritten: .* at most 2097152 elements' \
    stderr "$sampled"
judge cleared_and_capped
expect "even after a memset" status 1 stderr 'wrong-value: out\[1000000006\] is 0' stderr "$sampled"
judge size_in_int
expect "a size that overflows" status 1 stderr "$sampled"
judge tall
expect "too many blocks along y" status 1 stderr 'launch-config' stderr "$sampled"
judge rounded
expect "an index that loses bits" status 1 stderr '^scale.cu:24: error: wrong-value' stderr "$sampled"
judge overflowed
expect "an offset that overflows" status 1 stderr '^scale.cu:31: error: ' stderr "$sampled"
judge shared --json
expect "shared memory that a large case overruns" status 1 stderr 'out-of-bounds' \
    stderr 'case: n=200003 \[large\]' no-stderr 'Only the order' stdout '"cases": 2,'

for design in block_order lane_order; do
    judge $design --json
    expect "an answer that relies on $design" status 1 stderr 'wrong-value' \
        stderr 'Only the order made the difference' stdout '"cases": 1,'
done
judge order_when_large
expect "or does so only at large sizes" status 1 stderr '\[large\]' stderr 'Only the order'
judge none
expect "the order is blamed for nothing else" status 1 no-stderr 'order'

finish
