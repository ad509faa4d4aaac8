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
    local extra gpus
    read -ra extra <<<"$(header with "$1")"
    gpus=$(header gpus "$1")
    run warpschool run "$@" ${gpus:+--gpus "$gpus"} "${extra[@]}"
}

# for_programs FOLDER FUNCTION: $PROGRAMS, a pattern, may choose some of them.
for_programs() {
    cd "$here/$1" || exit 1
    for source in ${PROGRAMS:-*}.cu; do
        if [ ! -e "$source" ]; then
            check "$1 has a program named $source" false
        elif toolkit_is_before "$(header needs "$source")"; then
            skip "$source" "it needs $(header needs "$source")"
        else
            "$2" "$source"
        fi
    done
}

prints_as_recorded() {
    tap_last_run_meets status 0 no-stderr ': error: ' && diff "$1" "$stdout"
}

has_one_finding() {
    tap_last_run_meets status "$1" stderr "$2" no-stderr 'only slow' &&
        test "$(grep -Ec ': (error|warning): ' "$stderr")" -eq 1
}

# check_cases FILE [OPTION...]: each case has the one finding that it marks, or none (cases.h).
check_cases() {
    local file=$1 name line kind severity count=0
    while read -r name line kind; do
        run warpschool run "${@:2}" "$here/$file" -- "$name"
        count=$((count + 1))
        severity=error
        [[ $kind != warning* ]] || severity=warning
        local finding="$file:$line: $severity: ${kind#warning }: "
        case $kind in
        "") expect "$name ${2-}" status 0 no-stderr . ;;
        warning*) check "$name ${2-}" has_one_finding 0 "$finding" ;;
        unsupported) check "$name ${2-}" has_one_finding 3 "$finding" ;;
        *) check "$name ${2-}" has_one_finding 1 "$finding" ;;
        esac
    done < <(awk -F '[()]' '
        /^CASE/ { name = $2 }
        /; \/\/ <- |\) \/\/ <- / { mark = NR " " substr($0, index($0, "<- ") + 3) }
        /^}/ && name { print name, mark; name = mark = "" }' "$here/$file")
    check "$file has cases" test "$count" -gt 0
}
