#!/bin/bash
# A full disk or Ctrl-C gives a clear end, no false verdict, no stray process and no damaged file.
# shellcheck source=tests/cli/class.sh
. "$(dirname "$0")/class.sh"
mkdir tmp small
export TMPDIR=$PWD/tmp WARPSCHOOL_WORKSPACE=$PWD/space
warpschool init space >/dev/null
mine=space/exercises/01-first-steps/vector_add/vector_add.cu
answer >$mine
answer | hand_in class/ann/vector_add.cu

# ---- A full disk ----

# on_small_disk BYTES SCRIPT: the folder "small" holds no more than that.
on_small_disk() {
    run bwrap --dev-bind / / --proc /proc --size "$1" --tmpfs "$PWD/small" bash -c "$2"
}
fill='cat /dev/zero >small/filler 2>/dev/null'

if bwrap --dev-bind / / --size 4096 --tmpfs "$PWD/small" true 2>/dev/null; then
    on_small_disk 300000 'WARPSCHOOL_CACHE=small warpschool check vector_add'
    expect "check blames the disk, not the file" status 2 stderr 'No space left' no-stdout FAIL
    on_small_disk 300000 "WARPSCHOOL_CACHE=small warpschool run $mine"
    expect "so does run" status 2 stderr 'No space left'

    on_small_disk 4000000 "export WARPSCHOOL_WORKSPACE=small/space; cp -R space small; $fill
        warpschool reset vector_add; echo status \$?; cmp $mine small/$mine && echo intact"
    expect "reset keeps a file that it cannot back up" stdout 'status 2' stdout intact \
        stderr 'No space left'

    on_small_disk 300000 "TMPDIR=\$PWD/small warpschool grade class -e vector_add --out out"
    expect "grade gives no zero" status 2 stderr 'No space left'
    run warpschool grade class -e vector_add --out out
    check "and the next run retries" graded ann '.score == 10'

    on_small_disk 1000000 "cp -R out small; $fill
        warpschool grade class -e vector_add --out small/out; echo status \$?
        diff -r out small/out && echo intact"
    expect "the last run's grades stay whole" stdout 'status 2' stdout intact stderr 'No space left'
else
    skip "a full disk" "it needs bubblewrap 0.7"
fi

# ---- Ctrl-C ----

# The names of those at work in this test's folders, apart from its own shells.
processes() (
    cd /proc || exit
    find [0-9]*/cwd -maxdepth 0 -lname "$tap_dir/*" -printf '%h\n' | while read -r pid; do
        read -r name <"$pid/comm" && [ "$name" != bash ] && echo "$name"
    done
) 2>/dev/null

none_is_left() {
    for _ in {1..100}; do
        [ -n "$(processes)" ] || return 0
        sleep 0.1
    done
    processes
    false
}

# interrupt PROGRAM ARGUMENT...: presses Ctrl-C once warpschool has started that program.
interrupt() {
    set -m
    env --default-signal=INT warpschool "${@:2}" >"$stdout" 2>"$stderr" </dev/null &
    set +m
    until grep -qx "$1" <<<"$(processes)" || ! kill -0 $! 2>/dev/null; do
        sleep 0.05
    done
    kill -INT -- -$!
    status=0
    wait $! || status=$?
    expect "$2, interrupted in $1, ends with no verdict" status 130 no-stdout 'FAIL|PASS|Graded'
    check "and leaves no process" none_is_left
    check "and no scratch folder" test -z "$(find "$tap_dir"/{cache,scratch/tmp} -name 'warpschool-*')"
}

# Both the compiler and the program wait for ever, so that no timing matters.
mkfifo never.h
{ echo "#include \"$PWD/never.h\"" && answer; } >$mine
interrupt cc1plus check vector_add
{ echo '#include <poll.h>' && answer 'i < n' 'poll(0, 0, -1);'; } >$mine
hand_in class/bob/vector_add.cu <$mine
printf '#include <unistd.h>\nint main(void) { sleep(1000); }\n' >waits.cu
interrupt harness check vector_add
interrupt a.out run waits.cu
interrupt harness grade class -e vector_add --out out
check "an interrupted check records no verdict" test ! -e space/.warpschool/verdicts/vector_add.ini

ulimit -c 0
run warpschool exec -- sh -c "kill -SEGV \$PPID"
expect "a crash of its own is not left to look like the learner's" stderr 'warpschool itself has crashed'
finish
