#!/bin/bash
# The assignments of docs/examples/course, from handout to gradebook; ordinary slips; and exercises
# that are made of a program.
# shellcheck disable=SC2119
# shellcheck source=tests/cli/class.sh
. "$(dirname "$0")/class.sh"
unset WARPSCHOOL_CACHE

cp -R "$top_srcdir/docs/examples/course" course && chmod -R u+w course
smooth=course/reference/13-homework/smooth
repeats=course/reference/13-homework/repeats

# as_student COMMAND...: warpschool, with the handout's exercises and none of the instructor's.
as_student() {
    run env WARPSCHOOL_EXERCISES="$PWD/warpschool-handout" warpschool "$@"
}

# notebook CELL...: each argument is the text of a cell of code.
notebook() {
    jq -n '{nbformat: 4, cells: ([{cell_type: "markdown", source: "%%writefile vector_add.cu"}] +
        ($ARGS.positional | map({cell_type: "code", source: [splits("(?<=\n)")]})))}' --args "$@"
}

# ---- A whole program ----

printf '[weights]\nvalue = 50\nsafety = 10\ntechnique = 40\n' >>course/hw1.ini
run warpschool handout --course course/hw1.ini
expect "handout lists what it packed and left" status 0 stdout 'packed: .*numbers.h.*cases/' \
    stdout 'left: +solution.cu'
tar -xzf warpschool-handout.tar.gz

# It sums backwards, prints otherwise, and reads every input from global memory.
plain() {
    cat <<END
#include "numbers.h"
#include <cmath>
__global__ void smooth(const float *in, const float *taps, float *out, int n, int width)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double sum = 0;
    for (int k = width - 1, j = i + width / 2; k >= 0; k--, j--)
        if (i < n && j >= 0 && j < ${1:-n})
            sum += (double)taps[k] * in[j];
    if (i < n)
        out[i] = sum;
}
int main(int argc, char **argv)
{
    std::vector<float> in = read_numbers(fopen(argv[1], "r")), taps = read_numbers(stdin), out = in;
    int n = in.size(), width = taps.size();
    float *all, peak = -1e9;
    cudaMalloc(&all, (2 * n + width) * sizeof(float));
    cudaMemcpy(all, in.data(), n * sizeof(float), cudaMemcpyHostToDevice);
    cudaMemcpy(all + n, taps.data(), width * sizeof(float), cudaMemcpyHostToDevice);
    smooth<<<n / 64 + 1, 64>>>(all, all + n, all + n + width, n, width);
    cudaMemcpy(out.data(), all + n + width, n * sizeof(float), cudaMemcpyDeviceToHost);
    ${2-}
    for (float x : out)
        peak = fmaxf(peak, x);
    fprintf(stderr, "debugging\n");
    printf("The GPU took 12 us\n\nPeak:   %.7f\n", peak);
    write_numbers(argv[2], out);
}
END
}
hand_in hw1/right_11_1_smooth.cu <$smooth/solution.cu
plain | hand_in hw1/plain_12_2_smooth.cu
plain 'min(n, 512)' | hand_in hw1/short_13_3_smooth.cu
plain n 'for (int i = 0; i < n; i++) {
        out[i] = 0;
        for (int k = 0; k < width; k++)
            out[i] += (unsigned)(i + k - width / 2) < n ? taps[k] * in[i + k - width / 2] : 0;
    }' | hand_in hw1/host_14_4_smooth.cu
plain n 'int cublasCreate_v2(void *) asm("cublasNoSuchThing"); cublasCreate_v2(0);' |
    hand_in hw1/blas_15_5_smooth.cu
plain n 'for (FILE *log = fopen("log", "w");;) fprintf(log, "%99999d", 0);' |
    hand_in hw1/floods_16_6_smooth.cu
hand_in hw1/idle_17_7_smooth.cu <$smooth/stub.cu
printf 'Student,ID,Section,Homework 1 (5)\nPoints Possible,,,20\nRight,11,A,\nPlain,12,A,\n' >sheet.csv

run warpschool grade hw1 --course course/hw1.ini --sheet sheet.csv --out out
expect "a class of whole programs is graded" status 0
check "the solution earns everything" graded right '.score == 20'
check "other rounding, spacing and timings are right, and a budget is missed" graded plain \
    '.score == 12 and (.exercises[0].problems | map(.reason)) == ["technique"]'
check "a wrong output file is named, with its line" graded short '.exercises[0] |
    (.credit.value * 3 | round) == 2 and (.summary | test("in out.txt, line 5[0-9] is"))'
check "a result from the host earns nothing" graded host \
    '.score == 0 and .exercises[0].problems[0].reason == "host-computed"'
check "a library that the simulator lacks goes to review by name" graded blas \
    '.score == null and (.exercises[0].summary | test("lacks cublasNoSuchThing"))'
check "a program that fills the disk is stopped" graded floods \
    '.score == 0 and .exercises[0].problems[0].reason == "output-flood"'
check "an untouched program earns nothing" graded idle '.exercises[0].status == "not started"'
check "the gradebook has the marks" test "$(tail -n 2 out/gradebook.csv | xargs)" = 'Right,11,A,20 Plain,12,A,12'
check "there is no leaderboard where speed is not marked" test ! -e out/leaderboard.csv

as_student check smooth
expect "a student's check is red on untouched work" status 1 stdout 'not started'
lesson=warpschool-handout/exercises/13-homework/smooth
echo '#error the student has edited this' >>$lesson/numbers.h
plain >$lesson/smooth.cu
as_student check smooth --file $lesson/smooth.cu
expect "and gives the same points as grade, with the given file as it was" status 1 \
    stdout '12 of 20 points' stdout 'numbers.h is a given file' stderr 'global loads: .* the budget is'

# Whole repositories, whose own programs and headers are no attempts.
cp -R warpschool-handout hw1/edited && cp -R warpschool-handout hw1/cloned
cp course/exercises/13-homework/smooth/{numbers.h,smooth.cu} hw1/cloned/exercises/13-homework/smooth
run warpschool grade hw1 --course course/hw1.ini --out out
check "a failure beside an edited given file goes to review" \
    graded edited '.score == null and (.notes[0] | test("numbers.h was edited"))'
check "an untouched repository earns nothing, with no note" graded cloned '.score == 0 and .notes == []'

# ---- Several files, parts, hidden cases and speed ----

rm -r warpschool-handout out
echo '#define SECRET_TRICK' >course/exercises/13-homework/repeats/trick.cuh
sed -i '1a #include "trick.cuh"' $repeats/solution/scan.cu
run warpschool handout --course course/hw2.ini
expect "hidden cases and the solution's own header are left" status 0 \
    stdout 'left: +trick.cuh, cases/secret/'
tar -xzf warpschool-handout.tar.gz
run grep -rlE 'SECRET_TRICK|n=66000|scan_blocks\(const int \*in, int \*out, int \*totals' warpschool-handout
expect "and are nowhere in the handout" status 1
check "the workflow checks the exercise by name" \
    grep -q 'warpschool check repeats$' warpschool-handout/.github/workflows/check.yml

mkdir -p hw2/{ann/work,bob,cy}
# Ann's scan is right for two levels alone. Her header is in another folder.
sed '/trick/d; s/exclusive_scan(totals, totals, blocks);/scan_blocks<<<1, BLOCK>>>(totals, totals, SPARE, blocks);/
    s/blocks \* sizeof/(blocks + 1) * sizeof/; 1a #include "../mine.h"' $repeats/solution/scan.cu >hw2/ann/work/scan.cu
echo '#define SPARE (totals + blocks)' >hw2/ann/mine.h
cp $repeats/solution/repeats.cu hw2/ann/work
# Bob did only the scan, and makes a needless copy with a kernel.
sed '/trick/d; s/^    cudaFree/    again<<<blocks, BLOCK>>>(out, n, 0);\n&/
    1a __global__ void again(int *x, int n, int z) { int i = blockIdx.x * 256 + threadIdx.x; if (i < n) x[i] += z; }' \
    $repeats/solution/scan.cu >hw2/bob/scan.cu
notebook "$(echo '%%writefile scan.cu' && cat $repeats/stub/scan.cu)" '!nvcc -c scan.cu' \
    "$(echo '%%writefile scan.cu' && sed /trick/d $repeats/solution/scan.cu)" \
    "$(echo '%%writefile repeats.cu' && cat $repeats/solution/repeats.cu)" >hw2/cy/Untitled0.ipynb
printf 'Student,ID,Section,Homework 2 (6)\nPoints Possible,,,12\nann,1,A,\nbob,2,A,\ncy,3,A,\n' >sheet.csv

run warpschool grade hw2 --course course/hw2.ini --sheet sheet.csv --out out
check "a notebook's files earn everything" graded cy '.score == 12'
check "a hidden case finds what the others do not" graded ann \
    '(.exercises[0].parts | map(.score)) == [4, 3, 1.6, 2]'
run grep -rE 'n=(777|6[0-9]{4})|values=4' out/feedback out/grades.json out/junit.xml out/overview.html
expect "which no feedback shows" status 1
check "though it gives the count" grep -q 'hidden part secret has 2 of 3 cases right' out/feedback/ann.txt
check "parts are marked separately, and speed in tiers" graded bob \
    '.score == 5 and (.exercises[0].parts | map(.score)) == [4, 0, 0, 1]'
check "parts.csv has them" grep -qx 'bob,,repeats,speed,1,2' out/parts.csv
check "the leaderboard ranks those that are right" \
    test "$(cut -d, -f3,4 out/leaderboard.csv | xargs)" = 'rank,student 1,ann 1,cy'
check "every file is kept for a plagiarism checker" test -s out/sources/repeats/ann/mine.h -a -s out/stubs/repeats/scan.cu
check "the gradebook has the marks" test "$(tail -n 2 out/gradebook.csv | xargs)" = 'bob,2,A,5 cy,3,A,12'

jq '.students |= map(select(.student == "ann"))' out/grades.json |
    jq -f "$top_srcdir/templates/gradescope/results.jq" >results.json
check "Gradescope gets a test for each part, with its visibility, and a leaderboard" jq -e '
    (.tests | map(.visibility)) == ["visible", "visible", "after_due_date", "visible"] and
    (.tests | map(select(.visibility == "visible") | .output) | add) == "" and
    .leaderboard == [{name: "repeats: speed", value: 1, order: "asc"}]' results.json

as_student check repeats --file hw2/ann/work --json
check "the student's check agrees on the parts that it has" jq -e '.[0] |
    .state == "passed" and .score == 9 and (.note | test("3 of its 12 points are for hidden"))' "$stdout"
as_student check repeats --file hw2/bob/scan.cu -v
expect "and says what speed would earn more" stdout '5 of 12 points' stderr 'At most 1.25 times earns 100%'
as_student check repeats --file hw2/cy/Untitled0.ipynb
expect "it takes a notebook too" status 0
as_student grade hw2 --exercises repeats --out other
expect "grading refuses to go on without the hidden cases" status 2 stderr 'hidden cases of repeats'

sed -i 's/^speed=.*/speed=modelled_nanoseconds/; s/^tiers=.*/tiers=1.05x:100 4x:50/' $repeats/exercise.ini
WARPSCHOOL_EXERCISES=course run warpschool prove --record --solutions repeats
expect "speed can be the simulator's clock" status 0
run warpschool grade --student hw2/bob --course course/hw2.ini
expect "by which a needless kernel costs a tier" stdout 'part speed: 1 of 2' stdout ': speed: .* times the solution'

sed -i '1a #include "nowhere.h"' $repeats/stub/repeats.cu
run warpschool handout --course course/hw2.ini --out refused.tar.gz
expect "a stub that would not compile is refused" status 2 stderr 'could not compile the stub' stderr nowhere.h
check "and nothing is written" test ! -e refused.tar.gz

# ---- Slips ----

rm -r out
{ echo '%%writefile vector_add.cu' && answer | sed 's/extern "C" //; s/    /\xc2\xa0 \xc2\xa0 /'; } |
    hand_in slips/pasted/vector_add.cu
{ echo '#include <Kernels.cuh>' && answer | sed 1,6d; } | hand_in slips/header/vector_add.cu
answer | sed 6q | hand_in slips/header/Kernels.cuh
{ echo '#include "kernels.cuh"' && answer | sed 1,6d; } | hand_in slips/forgot/vector_add.cu
notebook '!pip install nvcc4jupyter' "$(echo '%%cuda' && answer)" | hand_in slips/colab/hw.ipynb
echo '{"cells": [' | hand_in slips/cut/vector_add.ipynb
stub | hand_in slips/elsewhere/vector_add.cu
answer | hand_in slips/elsewhere/hw1.cu
echo 'void go(); extern "C" void vector_add() { go(); }' | hand_in slips/linked/vector_add.cu
echo 'void go() {}' | hand_in slips/linked/go.cu
run warpschool grade slips --exercises vector_add --out out
for student in pasted header colab; do
    check "$student: a right answer keeps its marks" graded $student '.score == 10'
done
in_review() {
    check "$1: goes to review, with a note" \
        graded "$1" ".score == null and (.notes[0] | test(\"$2\"))"
}
in_review forgot 'includes kernels.cuh, which was not handed in'
in_review cut 'not a notebook'
in_review elsewhere 'hw1.cu may be meant'
in_review linked 'the work may lie in go.cu'

# ---- An exercise from a program: a given main that includes the student's file, and CUB ----

cat >main.cu <<'END'
#include "kernel.cu"
#include <cstdio>
int main(int argc, char **argv)
{
    printf("values are drawn from %ld\n", time(NULL) / 1000);
    fflush(stdout);
    float *x;
    cudaMallocManaged(&x, 33 * sizeof(float));
    FILE *in = fopen(argv[1] + 5, "rb"), *out = fopen("sum.bin", "wb");
    sum<<<1, 32>>>(x, fread(x, sizeof(float), 32, in));
    cudaDeviceSynchronize();
    fwrite(x + 32, sizeof(float), 1, out);
}
END
cat >kernel.cu <<'END'
#include <cub/warp/warp_reduce.cuh>
__global__ void sum(float *x, int n)
{
    __shared__ cub::WarpReduce<float>::TempStorage room;
    float total = cub::WarpReduce<float>(room).Sum(threadIdx.x < n ? x[threadIdx.x] : 0);
    if (threadIdx.x == 0)
        printf("%d values\n", n), x[32] = total;
}
END
sed -i '1a #include <cstdio>' kernel.cu
echo '__global__ void sum(float *x, int n) {}' >start.cu
printf '\x11\x11\x11\x41%.0s' {1..7} >a.bin
printf '\x33\x33\x33\x3f%.0s' {1..32} >b.bin
make_sum() {
    run warpschool new 14-more/total --in mine --from kernel.cu --stub start.cu --given main.cu \
        --case=--in=a.bin --hidden="--in=$PWD/b.bin" "$@"
}
make_sum
expect "a solution that does not pass makes no exercise" status 2 stderr 'library: .*does the device'
check "and leaves nothing" test ! -e mine/reference/14-more/total
make_sum --set allow=cub --output only=values
expect "an exercise may allow CUB" status 0 stdout 'cases/hidden/1/b.bin' \
    stdout 'cases/open/1/expected/sum.bin' stdout '\| 7 values'
check "a kernel's lines are part of the output, and the date is fixed" \
    test "$(xargs <mine/reference/14-more/total/cases/open/1/expected/stdout)" = \
    'values are drawn from 1700000 7 values'
cat >serial.cu <<'END'
#include <cstdio>
__global__ void sum(float *x, int n)
{
    float total = 0;
    for (int i = 0; i < n; i++)
        total += x[i];
    if (threadIdx.x == 0)
        printf("%d values\nand a line that is not judged\n", n), x[32] = total;
}
END
WARPSCHOOL_EXERCISES=mine run warpschool check total --file serial.cu
expect "floats in a binary file may be rounded otherwise" status 0

finish
