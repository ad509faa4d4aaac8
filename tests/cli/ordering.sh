#!/usr/bin/env bash
# The memory model: correct protocols are never accused, and each breach is one finding, at its
# line, with advice that fits it.
# shellcheck source=tests/cli/tap.sh
. "$(dirname "$0")/tap.sh"
# shellcheck source=tests/simulator/cases.sh
. "$top_srcdir/tests/simulator/cases.sh"

for build in -lineinfo -G; do
    expect_innocent ordering_innocent.cu "$build"
    expect_guilty ordering_guilty.cu "$build"
done
finish
