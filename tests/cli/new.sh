#!/bin/bash
# warpschool new: the scaffold is a working exercise, and nothing is overwritten.
# shellcheck source=tests/cli/tap.sh
. "$(dirname "$0")/tap.sh"

private="$scratch/mes exercices é"
reference=$private/reference/13-homework

run warpschool new 13-homework/saxpy --in "$private"
expect "scaffolds into a private folder" status 0 stdout 'saxpy/solution.cu' \
    stdout 'export WARPSCHOOL_EXERCISES='

run warpschool check saxpy
expect "a private folder is not seen until it is named" status 2

export WARPSCHOOL_EXERCISES=$private
run warpschool prove saxpy
expect "its solution passes, and its stub and mistake fail" status 0

cp "$reference/saxpy/solution.cu" "$private/exercises/13-homework/saxpy/saxpy.cu"
run make -s -C "$top_builddir" check EXERCISES=saxpy
expect "make check picks it up" status 0 stdout 'PASS.*saxpy'

run warpschool new 13-homework/axpby
check "a later one goes to the named folder, last in its chapter" \
    test "$(warpschool list --json | jq -r 'map(select(.chapter == "13-homework").name) | join(" ")')" = "saxpy axpby"

mkdir -p "$reference/draft"
echo "my work" >"$reference/draft/solution.cu"
before=$(find "$private" -type f -exec cksum {} + | sort)
while IFS='|' read -r word message; do
    run warpschool new "$word"
    expect "refuses $word" status 2 stderr "$message"
done <<'END'
13-homework/saxpy|is taken
14-other/Vector_Add|is taken
13-homework/draft|exists already
saxpy2|CHAPTER/NAME
../escape|a chapter is named
13-homework/two-words|C identifier
13-homework/template|cannot be the name
END
check "refusals change no file" test "$(find "$private" -type f -exec cksum {} + | sort)" = "$before"

finish
