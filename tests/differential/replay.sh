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

# Levels from gradients may be 3/256 apart. All else is exact.
matches_mipmaps() {
    paste "$here/mipmaps.recorded" "$stdout" | awk -F '\t' '
        { split($1, gpu, ": "); split($2, ours, ": "); apart = gpu[2] - ours[2] }
        /^level/ ? gpu[1] != ours[1] || apart * apart > (3 / 256) ^ 2 : $1 != $2 { print; wrong = 1 }
        END { exit wrong }'
}
run warpschool run "$here/mipmaps.cu"
expect "mipmaps and cubemaps raise no alarm" status 0 no-stderr error
check "their samples" matches_mipmaps

for debug in "" -G; do
    run warpschool run ${debug:+"$debug"} "$here/math_library.cu"
    expect "the math library $debug" status 0 stdout " 0 failures" no-stderr error
done
finish
