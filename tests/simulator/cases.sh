# shellcheck shell=bash disable=SC2154
# Runs each kernel of a file of cases. In a guilty one, "// KIND: WORDS" marks a line that may be
# named and words of the advice; "// -O KIND: WORDS" one that -G hides.

case_names() {
    sed -n 's/^KERNEL(\([a-z_0-9]*\).*)$/\1/p' "$1"
}

# case_marks FILE KERNEL: "LINE|KIND|WORDS" for each marked line.
case_marks() {
    awk -v name="$2" '
        /^KERNEL/ { inside = index($0, "(" name ")") || index($0, "(" name ",") }
        inside && match($0, / \/\/ (-O )?[a-z-]+: /) {
            print NR "|" substr($0, RSTART + 4, RLENGTH - 6) "|" substr($0, RSTART + RLENGTH)
        }' "$1"
}

matches_a_mark() {
    local line kind words text
    text=$(tr -s ' \n' ' ' <"$stderr")
    cat "$stderr"
    [ "$status" -eq 1 ] && [ "$(grep -c ': error: ' "$stderr")" -eq 1 ] || return 1
    while IFS='|' read -r line kind words; do
        [[ $text == *":$line: error: ${kind#-O }: "*"fix:"*"$words"* ]] && return 0
    done <<<"$1"
    return 1
}

# expect_innocent FILE OPTION...
expect_innocent() {
    local file=$top_srcdir/tests/simulator/$1 kernel
    shift
    for kernel in $(case_names "$file"); do
        run warpschool run --timeout 30 "$@" "$file" -- "$kernel"
        expect "$kernel is not accused ($*)" status 0 no-stderr ': (error|warning): '
        [ "$status" -ne 2 ] || return
    done
}

# expect_guilty FILE OPTION...
expect_guilty() {
    local file=$top_srcdir/tests/simulator/$1 kernel marks
    shift
    for kernel in $(case_names "$file"); do
        marks=$(case_marks "$file" "$kernel")
        [[ " $* " == *" -G "* && $marks == *"|-O "* ]] && continue
        run warpschool run --timeout 30 "$@" "$file" -- "$kernel"
        check "$kernel is one finding, with fitting advice ($*)" matches_a_mark "$marks"
        [ "$status" -ne 2 ] || return
    done
}
