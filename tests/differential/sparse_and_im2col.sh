#!/bin/bash
# Sparse products and TMA's im2col mode give what a GPU gave.
# shellcheck source=tests/programs/programs.sh
. "$(dirname "$0")/../programs/programs.sh"
differential=$top_srcdir/tests/differential

run warpschool run -arch=sm_90a "$differential/im2col.cu"
expect "im2col: the only findings are the maps that are refused" status 1 \
    stderr 'api-misuse: cuTensorMapEncodeIm2col .*out of range' no-stderr 'error: [^a]'
check "im2col gives a GPU's bits" diff "$differential/im2col.recorded" "$stdout"

if toolkit_is_before "CUDA 12.4"; then
    skip "sparse products" "they need CUDA 12.4"
else
    run warpschool run -arch=sm_90a "$differential/sparse.cu"
    expect "sparse products raise no alarm" status 0 no-stderr error
    check "and give a GPU's bits" diff "$differential/sparse.recorded" "$stdout"
fi
finish
