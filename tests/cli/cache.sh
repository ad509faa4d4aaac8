#!/bin/bash
# A build is reused only if it is whole, and only if the compiler would read the same files again.
# shellcheck source=tests/cli/tap.sh
. "$(dirname "$0")/tap.sh"
export WARPSCHOOL_CACHE=$tap_dir/cache

# ---- Damage ----
cp "$top_srcdir/reference/01-first-steps/vector_add/mistakes/no_guard.cu" .
judge() {
    run warpschool check vector_add --backend sim --file no_guard.cu
}
built() {
    find "$WARPSCHOOL_CACHE" -name "$1" -printf '%i %p\n' | sort
}
judge
cp "$stderr" verdict
before=$(built '*.so')
judge
check "a whole entry is reused" test "$(built '*.so')" = "$before"

# damage NAME PATTERN COMMAND...: runs the command on the cache's files of that name.
damage() {
    find "$WARPSCHOOL_CACHE" -type f -name "$2" -exec "${@:3}" {} +
    judge
    check "$1" diff verdict "$stderr"
}
damage "empty files are built again" '*' truncate --size 0
damage "and short ones" '*.so' truncate --size 1000
damage "and altered ones" '*.ptx' sed -i 's/^\s*\(ld\|st\)\.\(global\.\)\?f32.*//'
damage "and missing ones" '*.debug.ptx' rm
before=$(built '*.so')
judge
check "what was built again is kept" test "$(built '*.so')" = "$before"

# ---- Shadows ----
mkdir first second second/deep
echo '#define ANSWER 7' >second/deep/answer.h
printf '#include <iso646.h>\n#include "deep/answer.h"\nint main() { return ANSWER; }\n' >main.cu
answers() {
    run warpschool run main.cu -Ifirst -I second
    expect "$2" status "$1"
}
answers 7 "a header is found along the path"
before=$(built a.out)
touch first/notes.h unrelated.cu
answers 7 "other new files change nothing"
check "and cost no build" test "$(built a.out)" = "$before"
mkdir first/deep
echo '#define ANSWER 0' >first/deep/answer.h
answers 0 "one that newly stands before it is noticed"
echo '#error shadowed' >second/iso646.h
run warpschool run main.cu -Ifirst -I second
expect "and so is one that stands before the system's" stderr shadowed

finish
