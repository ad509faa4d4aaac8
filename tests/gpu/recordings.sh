#!/bin/bash
# The recordings that the simulator is tested against are what a GPU of compute capability 9.0 says.
# shellcheck source=tests/cli/tap.sh
. "$(dirname "$0")/../cli/tap.sh"

warpschool doctor | grep -q 'GPU .*(sm_90)' || skip_all "the recordings are of an sm_90 GPU"

cp -R "$top_srcdir/tests/programs" . && chmod -R u+w programs && rm programs/{clean,errors}/*.out
run bash programs/record.sh programs/{clean,errors}/*.cu
expect "every program builds and exits with 0" status 0 no-stderr 'error|: status'
for source in programs/{clean,errors}/*.cu; do
    check "$source" diff "$top_srcdir/tests/${source%.cu}.out" "${source%.cu}.out"
done

differential=$top_srcdir/tests/differential
run "$top_builddir/tests/differential/record" "$differential/forms.txt"
results() { grep -v "^#" "$1" | sort; } # a comment names the card
check "instructions and random kernels" \
    diff <(results "$differential/forms.recorded") <(results "$stdout")
"$NVCC" -arch=sm_90 -o textures "$differential/textures.cu"
run ./textures
check "texture samples" diff "$differential/textures.recorded" "$stdout"
finish
