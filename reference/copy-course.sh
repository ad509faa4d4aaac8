#!/bin/sh
# copy-course.sh FROM TO: copies the course's three trees, with a pristine stub in place of each
# file that a learner may have edited.
set -eu
umask 022
mkdir -p "$2"
to=$(cd "$2" && pwd)
cd "$1"

find -L exercises reference tests/exercises tests/bench/gpu -type f ! -name '.*' \
    \( -name '*.cu' -o -name '*.cuh' -o -name '*.[ch]' -o -name '*.md' -o -name '*.ini' \
    -o -name '*.[ch]pp' -o -name '*.in[cl]' -o -name '*.py' -o -path 'reference/*/*/cases/*' \) |
    tar -chf - --hard-dereference --mode=644 -T - | tar -xf - --no-same-owner -C "$to"

for stub in reference/*/*/stub.cu; do
    [ -f "$stub" ] || continue
    folder=exercises/${stub#reference/}
    folder=${folder%/stub.cu}
    mkdir -p "$to/$folder"
    cat "$stub" >"$to/$folder/${folder##*/}.cu"
done
for stubs in reference/*/*/stub; do
    [ ! -d "$stubs" ] || cp "$stubs"/* "$to/exercises/$(dirname "${stubs#reference/}")"
done
