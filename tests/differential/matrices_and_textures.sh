#!/bin/bash
# Whole programs that use wmma, arrays, textures and surfaces, rightly and with one mistake each.
# shellcheck source=tests/cli/tap.sh
. "$(dirname "$0")/../cli/tap.sh"

# attempt MISTAKE: runs the program that makes it. The line that is to blame ends in /* MISTAKE */.
attempt() {
    run warpschool run "$program" -- "$1"
    line=$(grep -n "/\* .*\b$1\b.* \*/\$" "$program" | cut -d: -f1)
}

blames() {
    attempt "$1"
    expect "$1 is $2" status 1 stderr "\.cu:$line: error: $2: ${3:-}"
}

program=$top_srcdir/tests/differential/wmma.cu
attempt none
expect "wmma multiplies" status 0 stdout '^0 wrong$' no-stderr .
run warpschool run -G "$program" -- none
expect "wmma multiplies under -G" status 0 stdout '^0 wrong$' no-stderr .
blames odd_stride misaligned
blames past_the_end out-of-bounds
blames unfilled uninitialized
blames no_barrier race
attempt half_a_warp
expect "wmma needs the whole warp" status 1 stderr 'error: warp-mask'

program=$top_srcdir/tests/differential/surfaces.cu
attempt none
expect "surfaces, array copies and border colours" status 0 stdout '^0 wrong$' no-stderr .
blames outside out-of-bounds 'reaches outside a surface'
blames unwritten uninitialized
blames destroyed use-after-free
blames no_handle invalid-pointer
blames too_wide api-misuse '.*does not fit'
blames three_channels api-misuse '.*channel format'
blames filtered_integers api-misuse '.*cannot be filtered'
finish
