#!/bin/bash
# `warpschool report`, and its page as Chromium shows it.
# shellcheck source=tests/cli/tap.sh
. "$(dirname "$0")/tap.sh"

inputs=$top_srcdir/tests/cli/inspect
reference=$top_srcdir/reference
sed 's/$/\r/' "$inputs/sample.cu" >sample.cu

run warpschool report sample.cu -- race
expect "writes a page for a program with a finding" status 1 stdout 'Wrote sample.html'

ROUNDS=300 run warpschool report sample.cu --out long.html
check "stays small for a long run" test "$status" -eq 0 -a "$(wc -c <long.html)" -lt 100000

cp sample.cu kept.cu
run warpschool report sample.cu --out sample.cu
expect "replaces nothing but a report" status 2 stderr 'is not a report'
check "and leaves that file whole" cmp sample.cu kept.cu

echo 'not CUDA' >broken.cu
run warpschool report vector_add --file broken.cu
expect "shows the compiler's errors" status 1 stderr 'error' no-stdout Wrote

run warpschool report vector_add --file "$reference"/*/vector_add/mistakes/rounds_down.cu --case n=320
run warpschool report transpose --file "$reference"/*/transpose/mistakes/direct.cu
run warpschool report grayscale --file "$reference"/*/grayscale/solution.cu
expect "writes a page for an exercise that passes" status 0 stdout 'Wrote grayscale.html'

if ! command -v chromium >/dev/null; then
    skip "the page in a browser" "chromium is not installed"
    finish
    exit
fi

# browse PAGE [WIDTH]: leaves what reader.js saw in $stdout.
browse() {
    { cat "$1" && echo '<script>' && cat "$inputs/reader.js" && echo '</script>'; } >read.html
    HOME=$scratch run timeout 120 chromium --headless --no-sandbox --disable-gpu --dump-dom \
        --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' \
        --window-size="${2:-1280},900" "file://$scratch/read.html"
    expect "$1 runs cleanly, loads nothing and fits its window" no-stdout '^error' \
        stdout '^requests: 0' stdout '^too wide: false'
}

browse sample.html
expect "draws a race between its barriers" \
    stdout '^race: .* before .*:23 thread .* writes .*:24 .* thread .* reads .*:25 .* after .*:26$'
expect "draws sectors, banks and constant passes" \
    stdout '^access with 32 lanes and 32 pieces: .* 32 sectors, where 4 could do' \
    stdout '^access with 32 lanes and 32 pieces: .* 32 wavefronts, where 1 could do' \
    stdout '^access with 32 lanes and 4 pieces: .* 4 passes' stdout '^access with 8 lanes and 1 '
expect "says which thread touched an element" stdout '^element: tile\[0\]: thread 31 of block 0'
expect "links a line, with its cost, to its PTX" stdout '^line: .* 31 12 tile\[lane\]\[0\] = ' \
    stdout '^ptx: 1 st.shared'
expect "keeps source text as text" stdout 'onerror=alert\(1\)&gt; &amp; café' stdout '^images: 0'

browse vector_add.html 500
expect "maps unwritten outputs" stdout '^outputs: c\[320\] 256 right 64 never written' \
    stdout '^last output: c\[319\]: never written, expected'

browse transpose.html
expect "sets counters against the budget and the reference" stdout '^header: transpose failed' \
    stdout '^figure: sectors stored per 32 elements 32 ✗ ≤ 6 4$'

browse grayscale.html
expect "shows the pictures" stdout '^header: grayscale passed' stdout '^picture: varied' \
    no-stdout '^picture: flat'

finish
