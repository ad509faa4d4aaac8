# shellcheck shell=bash
# What the tests of exec share, on top of tap.sh.
# shellcheck source=tests/cli/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../cli/tap.sh"
export here=$top_srcdir/tests/exec clients=$top_srcdir/.clients
export TMPDIR=$scratch/tmp
mkdir "$TMPDIR"

# line_of FILE MARK: "FILE:N", for the line whose comment is the mark.
line_of() {
    echo "${1##*/}:$(grep -nE "(#|//) $2\$" "$1" | cut -d: -f1)"
}

# three_cases CLIENT SOURCE KERNEL ARRAY COMMAND...: a correct run, a stray access and a race.
three_cases() {
    local client=$1 source=$2 kernel=$3 array=$4
    shift 4
    run warpschool exec -- "$@" correct
    expect "$client: a correct program is right, and raises no alarm" \
        status 0 stdout '^right$' no-stderr ': (error|warning): '
    run bash -c '"$@" 2>&1' - warpschool exec -- "$@" stray
    expect "$client: a stray access has its line, kernel and array" status 1 \
        stdout "$(line_of "$source" stray): error: out-of-bounds: .*$array" stdout "in kernel $kernel\$"
    run bash -c '"$@" 2>&1' - warpschool exec -- "$@" race
    expect "$client: a race has its line" status 1 \
        stdout "$(line_of "$source" race): (error: race|note): "
    check "$client: the finding comes when it happens" \
        test "$(grep -m 1 -oE '^launched|error: race' "$stdout")" = 'error: race'
}
