#!/usr/bin/env bash
# Hopper: the simulator gives what a GPU gave, each mistake is one finding at its line, and the same
# kernel is not accused once it is mended.
# shellcheck source=tests/cli/tap.sh
. "$(dirname "$0")/tap.sh"
# shellcheck source=tests/simulator/cases.sh
. "$top_srcdir/tests/simulator/cases.sh"

differential=$top_srcdir/tests/differential
for vectors in widest avx2 baseline; do
    if toolkit_is_before 12.4; then
        skip "a GPU's bits, $vectors vectors" "the program needs CUDA 12.4"
        continue
    fi
    WARPSCHOOL_VECTORS=$vectors run warpschool run -arch=sm_90a "$differential/hopper.cu"
    expect "wgmma, TMA and clusters raise no alarm, $vectors vectors" status 0 no-stderr error
    check "and give a GPU's bits" diff "$differential/hopper.recorded" "$stdout"
done

mistakes=$top_srcdir/tests/simulator/hopper_guilty.cu
for build in -lineinfo -G; do
    expect_guilty hopper_guilty.cu -arch=sm_90a "$build"
    for kernel in $(case_names "$mistakes"); do
        run warpschool run -arch=sm_90a "$build" "$mistakes" -- "$kernel" right
        expect "$kernel, mended, is not accused ($build)" status 0 no-stderr ': error: '
    done
done

run warpschool run "$mistakes" -- neighbour_may_have_left right
expect "a program that needs Hopper gets it without asking" status 0 no-stderr error
finish
