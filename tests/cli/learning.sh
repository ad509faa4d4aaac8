#!/bin/bash
# The learner's loop: init, list, next, hint, solution, reset, watch, doctor and help.
# shellcheck source=tests/cli/tap.sh
. "$(dirname "$0")/tap.sh"
export WARPSCHOOL_CACHE=$tap_dir/cache
unset WARPSCHOOL_WORKSPACE
reference=$top_srcdir/reference/01-first-steps
hello=exercises/01-first-steps/hello/hello.cu
vector_add=exercises/01-first-steps/vector_add/vector_add.cu

state_of() {
    warpschool list --json | jq -r --arg name "$1" '.[] | select(.name == $name) | .state'
}

# ---- A workspace ----
run warpschool init "my course"
expect "init makes a workspace" status 0
cd "my course" || exit 1
check "with pristine stubs" cmp "$reference/hello/stub.cu" $hello
run warpschool list --json
check "list gives absolute paths in it" test "$(jq -r '.[0].stub' "$stdout")" = "$PWD/$hello"
check "and every field" jq -e 'all(.[]; .name and .chapter and .solution and .points and .state)' "$stdout"
run warpschool list
check "list fits 80 columns" test "$(wc -L <"$stdout")" -le 80
expect "a pipe gets no colour" no-stdout $'\033'
run warpschool next
expect "next starts at the beginning" status 0 stdout "^$hello"

run warpschool lesson roofline
expect "a lesson's links become footnotes, into the workspace's manual" status 0 \
    stdout '^- How a GPU works \[1\] ' stdout '^\[1\] docs/how-a-gpu-works\.md$' no-stdout '\]\('
check "which has its pictures" test -s docs/gpu-chip.svg

if command -v clangd >/dev/null; then
    run clangd --check=$vector_add --check-lines=1
    expect "clangd understands a stub" status 0 stderr ' 0 errors'
else
    skip "clangd understands a stub" "clangd is not installed"
fi

# ---- Progress follows content ----
cp "$reference/hello/solution.cu" $hello
run warpschool next
expect "next judges a changed file" stdout '^thread_index'
cp -p $hello stamp
sed -i 's/printf("/printf("x/' $hello && touch -r stamp $hello
check "an edit is seen whatever its time" test "$(state_of hello)" = failed
cp stamp $hello
echo garbage >.warpschool/verdicts/hello.ini
warpschool list >/dev/null &
check "a damaged record, or a second run, does no harm" test "$(state_of hello)" = passed
wait

# ---- Hints and solutions ----
run warpschool hint
expect "hint is about the exercise in hand" stdout 'Hint 1 of 3 for thread_index' no-stdout 'Hint 2'
run warpschool hint thread_index
expect "and reveals one more each time" stdout 'Hint 2' no-stdout 'Hint 3'
sed 's/a\[i\] + b\[i\]/c[0] = i/' "$reference/vector_add/solution.cu" >$vector_add
run warpschool hint vector_add
expect "someone with a race is not told how to begin" stdout 'Hint 1 of 2 about the race' \
    no-stdout 'Hint 1 of 3'
warpschool hint vector_add >/dev/null
run warpschool hint vector_add
expect "until the hints about it run out" stdout 'Hint 2 of 2 about' stdout 'Hint 1 of 3' \
    no-stdout 'Hint 2 of 3'
cp "$reference/vector_add/stub.cu" $vector_add
run warpschool solution vector_add
expect "solution holds back before a pass" status 1 no-stdout __global__
run warpschool solution vector_add --force
expect "unless one insists" status 0 stdout __global__
cp "$reference/vector_add/honest/spare_block.cu" $vector_add
run warpschool solution vector_add
expect "after a pass it sets the counters side by side" status 0 stdout '^sectors loaded +[0-9]+ +[0-9]+' \
    stdout '^elements per busy thread .*<= 128' no-stdout tuned
run warpschool solution histogram --force
expect "and it names a tuned version" status 0 stdout 'tuned for speed: .*/histogram/tuned\.cu$'

# ---- Nothing is lost ----
run warpschool reset vector_add
expect "reset says where the backup is" status 0 stdout '\.warpschool/backups/vector_add-1\.cu'
check "the stub is back" cmp "$reference/vector_add/stub.cu" $vector_add
echo '// only a note' >>$vector_add
warpschool reset vector_add >/dev/null
check "a second backup keeps even a comment" grep -q 'only a note' .warpschool/backups/vector_add-2.cu
check "and spares the first" cmp "$reference/vector_add/honest/spare_block.cu" .warpschool/backups/vector_add-1.cu

# An upgrade, played by a private folder that gains an exercise and then corrects it.
extra=$scratch/extra
mkdir -p "$extra"/{reference,exercises}/99-more/added
printf '[exercise]\nformat=1\norder=10\n' >"$extra/reference/99-more/added/exercise.ini"
echo '// first' >"$extra/reference/99-more/added/stub.cu"
WARPSCHOOL_EXERCISES=$extra warpschool init . >/dev/null
echo '// corrected' >"$extra/reference/99-more/added/stub.cu"
WARPSCHOOL_EXERCISES=$extra warpschool init . >/dev/null
check "init again adds and refreshes exercises" grep -q corrected exercises/99-more/added/added.cu
check "and leaves an edited file alone" cmp stamp $hello
echo 'ordr=20' >>"$extra/reference/99-more/added/exercise.ini"
WARPSCHOOL_EXERCISES=$extra run warpschool list
expect "a mistyped key in exercise.ini is refused" status 2 stderr "exercise.ini: 'ordr'"

# ---- watch ----
watch_says() {
    for _ in {1..600}; do
        grep -Eq -- "$1" watch.log && return
        sleep 0.1
    done
    cat watch.log
    return 1
}
save() {
    cat >saving && mv saving $vector_add
}
mkfifo keys
timeout 120 warpschool watch vector_add --backend sim <keys >watch.log 2>&1 &
watcher=$!
exec 7>keys
check "watch shows the exercise and the progress" watch_says '1 of [0-9]+ passed'
save <"$reference/vector_add/mistakes/no_guard.cu"
check "it judges a save by renaming" watch_says 'error: out-of-bounds'
printf h >&7
check "h gives a hint about the verdict" watch_says 'Hint 1 of 2 about the stray access in vector_add'
# This would keep the judge waiting for minutes, after saying that it has begun.
printf '#include <stdio.h>\n#include <poll.h>
extern "C" void vector_add() { fclose(fopen("%s", "w")); poll(0, 0, -1); }' "$scratch/begun" | save
for _ in {1..600}; do [ -e "$scratch/begun" ] || sleep 0.1; done
save <"$reference/vector_add/solution.cu"
check "a newer save cancels the run" watch_says '^PASS: vector_add'
check "and watch moves on" watch_says '^device_memory: '
printf q >&7
wait $watcher
check "q quits" test $? -eq 0
exec 7>&-

# On a terminal, a long page starts at its top and the rest is a key away.
printf 'l q' >keys.typed
run bash -c "script -qec 'stty rows 24 cols 80; warpschool watch hello' /dev/null <keys.typed"
expect "a long lesson comes a screen at a time" status 0 stdout 'space more' stdout 'b back'

# ---- Drivers, played by a library that answers only what the probe asks ----
with_driver() {
    mkdir -p "$scratch/driver"
    cc -shared -fPIC -x c -o "$scratch/driver/libcuda.so.1" - <<EOF
#include <string.h>
int cuInit(unsigned flags) { return 0; }
int cuDriverGetVersion(int *version) { *version = $1; return 0; }
int cuDeviceGetAttribute(int *value, int which, int device) { *value = which == 75 ? $2 : 0; return 0; }
int cuDeviceGetName(char *name, int size, int device) { strcpy(name, "Mock GPU"); return 0; }
EOF
    LD_LIBRARY_PATH=$scratch/driver run warpschool "${@:3}"
}
with_driver 11040 8 check vector_add
expect "an old driver gets a line, and the simulator carries on" status 0 stdout '^PASS' \
    stdout 'up to 11\.4, too old'
with_driver 11040 8 check vector_add --backend gpu
expect "unless the GPU was insisted on" status 2 stderr 'too old'
with_driver 11040 8 doctor
expect "doctor says how to mend it" status 0 stdout 'Update' stdout '^ok +simulator'
release=$(warpschool doctor | sed -n 's/^ok *toolkit *CUDA \([0-9]*\.[0-9]*\).*/\1/p')
if [ "${release#*.}" -gt 0 ]; then
    with_driver "${release%.*}000" 8 check driver_module --file \
        "$top_srcdir"/reference/*/driver_module/solution.cu
    expect "one that would refuse the toolkit's PTX is given none" status 0 stdout 'cannot load its'
else
    skip "a driver of an older minor version" "CUDA $release has none"
fi
with_driver 99000 3 check vector_add
expect "so does a GPU that the toolkit has dropped" status 0 stdout 'cannot compile for the Mock GPU'
with_driver 99000 8 check vector_add
expect "and one that will not start" status 0 stdout 'cannot start the GPU'

# ---- Help ----
for command in $(warpschool --help | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p'); do
    run warpschool "$command" --help
    expect "$command has --help" status 0 stdout "warpschool $command"
    check "and is in the man page" grep -Eq "^(\.B |.fB)$command" "$top_srcdir/docs/warpschool.1"
done
run warpschool chekc
expect "a mistyped command gets a guess" status 2 stderr 'did you mean check'

# shellcheck source=/dev/null
. "$top_srcdir/src/completion/warpschool"
completes() {
    COMP_WORDS=(warpschool "${@:2}") COMP_CWORD=$(($# - 1))
    _warpschool
    [ "${COMPREPLY[*]}" = "$1" ]
}
check "bash completes commands" completes watch wat
check "exercises" completes vector_add check vector_a
check "and options" completes --backend check --ba

finish
