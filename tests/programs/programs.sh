# shellcheck shell=bash
# Runs whole programs on the simulator. Sourced by a script for each folder; see README.md.
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=tests/cli/tap.sh
. "$here/../cli/tap.sh"

# The value of a "// KEY: value" line of a program.
header() {
    sed -n "s|^// $1: ||p" "$2"
}

# run_program FILE [OPTION...]
run_program() {
    local extra
    read -ra extra <<<"$(header with "$1")"
    run warpschool run "$@" "${extra[@]}"
}

# for_programs FOLDER FUNCTION: $PROGRAMS, a pattern, may choose some of them.
for_programs() {
    cd "$here/$1" || exit 1
    for source in ${PROGRAMS:-*}.cu; do
        if [ -e "$source" ]; then
            "$2" "$source"
        else
            check "$1 has a program named $source" false
        fi
    done
}

prints_as_recorded() {
    tap_last_run_meets status 0 no-stderr ': error: ' && diff "$1" "$stdout"
}
