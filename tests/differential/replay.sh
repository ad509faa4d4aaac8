#!/bin/bash
# The simulator gives what a GPU gave, at every vector width that this processor has.
# shellcheck source=tests/cli/tap.sh
. "$(dirname "$0")/../cli/tap.sh"

here=$top_srcdir/tests/differential
replay() { "$top_builddir/tests/differential/replay" "$@" "$here/forms.txt" "$here/forms.recorded"; }

for vectors in widest avx2 baseline; do
    WARPSCHOOL_VECTORS=$vectors check "instructions and random kernels, $vectors vectors" replay
done
check "instructions and random kernels, without checks" replay --no-checks

run warpschool run "$here/textures.cu"
expect "textures raise no alarm" status 0 no-stderr error
check "texture samples" diff "$here/textures.recorded" "$stdout"
for debug in "" -G; do
    run warpschool run ${debug:+"$debug"} "$here/math_library.cu"
    expect "the math library $debug" status 0 stdout " 0 failures" no-stderr error
done
finish
