#!/bin/bash
# warpschool handout: the tarball builds and checks, holds no answers, and grades on Gradescope.
# shellcheck source=tests/cli/tap.sh
. "$(dirname "$0")/tap.sh"
PATH=$PATH:$top_srcdir/.clients/actionlint/bin

warpschool handout --help &>/dev/null || skip_all "class grading is not built"

stock=$top_srcdir/reference
mine=private/reference/13-homework/saxpy
cp -R "$top_srcdir/docs/examples/course" private && chmod -R u+w private
warpschool new 13-homework/saxpy --in private >/dev/null
for stray in saxpy.cu saxpy.cu~ attempt.cu; do
    cp $mine/solution.cu private/exercises/13-homework/saxpy/$stray
done
cat >course.ini <<'END'
[course]
format = 1
title = Devoir n° 1
exercises = vector_add row_sums constant_from_device smooth repeats saxpy
private = private
seed = not for students
[points]
saxpy = 2.5
END

run warpschool handout no_such_exercise
expect "an unknown exercise is an error" status 2 stderr no_such_exercise
printf '[course]\ngpu = yes\n' >gpu.ini
run warpschool handout --gradescope --course gpu.ini
expect "Gradescope cannot grade on a GPU" status 2 stderr 'no GPU'

run warpschool handout --course course.ini
expect "makes the tarball" status 0 stdout '6 exercises, 54.5 points'
tar -xzf warpschool-handout.tar.gz
run find warpschool-handout/{exercises,reference,tests} -path '*/tests/bench' -prune -o \
    -name '*.cu*' ! -path '*/stub*' ! -path '*/given/*' -printf '%f\n'
check "it has no CUDA but stubs and given files" test "$(sort "$stdout" | xargs)" = \
    "blend.cu constant_from_device.cu repeats.cu row_sums.cu saxpy.cu scan.cu smooth.cu vector_add.cu"
check "the instructor's attempt is replaced by the stub" \
    cmp $mine/stub.cu warpschool-handout/exercises/13-homework/saxpy/saxpy.cu
run grep -r 'not for students' warpschool-handout
expect "the seed is not in it" status 1
check "nor are the manual's examples, which have solutions" test ! -e warpschool-handout/docs/examples/course
check "the pages that lessons link to are in it" test -s warpschool-handout/docs/glossary.md
if command -v actionlint >/dev/null; then
    check "its workflow is valid" actionlint warpschool-handout/.github/workflows/check.yml
else
    skip "its workflow is valid" "actionlint is not installed"
fi

warpschool handout --out all.tar.gz >/dev/null
mkdir all && tar -xzf all.tar.gz -C all --strip-components=1
suites_find_their_headers() {
    local suite exercise
    for suite in all/tests/exercises/*/*.c; do
        exercise=${suite#all/tests/exercises/} && exercise=${exercise%.c}
        cc -MM -I all/lib -I all/tests/exercises -I "all/reference/$exercise" \
            -I "all/reference/${exercise%/*}" -I "all/exercises/$exercise" "$suite" >/dev/null ||
            return
    done
}
check "every stock suite has what it includes" suites_find_their_headers

# Gradescope's layout.
run warpschool handout --gradescope --course course.ini
expect "makes the autograder" status 0 stdout 'keep it from students'
chmod o+x "$tap_dir"
mkdir -p autograder/{source,submission/hw1,results}
unzip -q autograder.zip -d autograder/source
cp -p autograder/source/run_autograder autograder/
run autograder/source/setup.sh NVCC="${NVCC:-nvcc}" CFLAGS=-O0
expect "setup.sh builds the handout" status 0

result() {
    jq -e "$1" autograder/results/results.json
}
cp $mine/solution.cu autograder/submission/hw1/saxpy.cu
cp "$stock"/04-*/constant_from_device/solution.cu autograder/submission/constant_from_device.cu
cp "$stock"/01-*/vector_add/mistakes/one_thread.cu autograder/submission/vector_add.cu
cp private/reference/13-homework/{smooth/solution.cu,repeats/solution/*} autograder/submission
mv autograder/submission/{solution,smooth}.cu
if [ "$EUID" -eq 0 ]; then
    run autograder/run_autograder
    check "run_autograder scores each exercise" result '.tests | map([.name, .score, .status]) == [
        ["vector_add", 8, "failed"], ["row_sums", 0, "failed"],
        ["constant_from_device", 10, "passed"], ["smooth", 10, "passed"],
        ["repeats: scan", 4, "passed"], ["repeats: repeats", 3, "passed"],
        ["repeats: secret", 3, "passed"], ["repeats: speed", 2, "passed"], ["saxpy", 2.5, "passed"]]'
    check "a failure comes with its feedback" result '.tests[0].output | test("per .*thread")'

    rm autograder/submission/*.cu
    echo "#include \"$PWD/autograder/source/course.ini\"" >autograder/submission/row_sums.cu
    run autograder/run_autograder
    check "a student's code cannot read the seed" \
        result '.tests[1].output | test("Permission denied") and (test("not for students") | not)'
else
    skip "run_autograder scores each exercise" "it needs root"
fi

rm autograder/source/course.ini
run autograder/run_autograder
check "a broken autograder says that nothing was graded" \
    result '.extra_data.needs_attention and (.output | test("NOT GRADED"))'

# Without the solutions, the autograder's tree is what a student has built.
student=autograder/warpschool
rm $student/reference/*/*/solution.cu
cp $mine/solution.cu $student/exercises/13-homework/saxpy/saxpy.cu
run make -s -C $student check
expect "a student's make check judges just these exercises" status 0 stdout 'PASS.*saxpy' \
    stdout 'SKIP.*row_sums' stdout 'score: 2.5 of 54.5' no-stdout 'matmul|FAIL: +[^ 0]'
run $student/warpschool solution saxpy
expect "there is no solution to show" no-stdout __global__ stderr 'no solution'

# As a repository, the built tree holds just what was handed out, less what autoreconf makes.
git -C $student init -q && git -C $student add -A
tar -tzf warpschool-handout.tar.gz | cut -d/ -f2- | sort >handed-out
git -C $student ls-files | grep -v '^reference/.*/\(solution\|secret\)/' | sort >committed
check "git ignores what a build makes" test -z "$(comm -13 handed-out committed)"
check "and nothing of the exercises" test -z "$(comm -23 handed-out committed | grep -E '^(exercises|reference|tests|lib|src)/')"

finish
