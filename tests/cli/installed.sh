#!/bin/bash
# An installed copy needs nothing of the source or the build, may be read-only, and works under any
# path and locale. $INSTALLED names a prefix to test in place of a fresh installation.
# shellcheck source=tests/cli/class.sh
. "$(dirname "$0")/class.sh"

confined=(bwrap --dev-bind / / --setenv LC_ALL C.UTF-8)
if [ -z "${INSTALLED-}" ]; then
    run make -s -C "$top_builddir" install DESTDIR="$PWD/root"
    expect "make install" status 0
    mv root "là bas" # Libtool cannot install to such a name, but the tree may be moved
    INSTALLED=$(dirname "$(dirname "$(find "$PWD/là bas" -path '*/bin/warpschool')")")
    confined+=(--tmpfs "$top_builddir" --tmpfs "$top_srcdir")
    [ ! -d "$top_srcdir/.cuda" ] || confined+=(--ro-bind "$top_srcdir"/.cuda{,})
fi
confined+=(--ro-bind "$INSTALLED" "$INSTALLED")
installed() { run "${confined[@]}" "$INSTALLED/bin/warpschool" "$@"; }

# Turkish has a decimal comma, and an I that is not the capital of i.
if mkdir locales && localedef -i tr_TR -f UTF-8 locales/tr_TR.UTF-8 2>/dev/null; then
    confined+=(--setenv LOCPATH "$PWD/locales" --setenv LC_ALL tr_TR.UTF-8)
    check "the locale is Turkish" test "$("${confined[@]}" locale decimal_point)" = ,
else
    skip "the locale is Turkish" "the locales package is not installed"
fi

installed init "mes études"
expect "init makes a workspace" status 0
cd "mes études" || exit
check "with the pages that its lessons link to" test -s docs/glossary.md
answer 'i < n && i < 1024' >exercises/01-first-steps/vector_add/vector_add.cu
installed check vector_add
expect "check judges a file in it" status 1 stdout 'FAIL: vector_add.* [0-9]\.[0-9]+ of 10' \
    stderr 'vector_add.cu: error: unwritten'

hand_in 'çok güzel.cu' <<'END'
#include <stdio.h>
__global__ void greet(void) { printf("%.1f\n", 1.5); }
int main(void) { greet<<<1, 1>>>(); return cudaDeviceSynchronize(); }
END
installed run 'çok güzel.cu'
expect "run runs a program" status 0 stdout '^1\.5$'

installed new 13-homework/INDEX_it --in özel
expect "new scaffolds a private exercise" status 0
answer | hand_in 'ödev 1/Işık/VECTOR_ADD.CU'
hand_in 'ödev 1/Işık/index_it.cu' <özel/reference/*/*/solution.cu
printf '[course]\nprivate = özel\nexercises = vector_add INDEX_it\n[points]\nINDEX_it = 2.5\n' >ders.ini
installed grade 'ödev 1' --course ders.ini --out 'not defteri'
check "grade takes stock and private exercises" grep -q '^Işık,,12\.5,12\.5,' 'not defteri/grades.csv'
check "and writes valid JSON" graded Işık '.score == 12.5' 'not defteri'

installed handout --course ders.ini
run tar -tzf warpschool-handout.tar.gz
expect "handout packs the program and the exercises" stdout '/configure$' stdout '/INDEX_it\.cu$' \
    no-stdout 'solution\.cu'
finish
