#!/bin/bash
# Assignments that allow cuBLAS, from handout to gradebook.
# shellcheck source=tests/cli/class.sh
. "$(dirname "$0")/class.sh"
layer=$top_srcdir/reference/18-libraries-and-systems/cublas_row_major

# program RESULT [STATEMENT]: reads numbers, and prints their length.
program() {
    cat <<END
#include <cmath>
#include <cstdio>
#include <cublas_v2.h>
int main()
{
    float x[100], *device, length = 0, squares = 0;
    int n = 0;
    for (; scanf("%f", &x[n]) == 1; n++)
        squares += x[n] * x[n];
    cublasHandle_t handle;
    cublasCreate(&handle);
    cudaMalloc(&device, sizeof x);
    cublasSetVector(n, sizeof *x, x, 1, device, 1);
    cublasSnrm2(handle, n, device, 1, &length);
    ${2-}
    printf("%.3f\n", $1);
}
END
}
lesson=course/exercises/20-homework/length own=course/reference/20-homework/length
echo '# Length' | hand_in $lesson/README.md
printf '## Hint 1\n\ncublasSnrm2\n' >$lesson/hints.md
echo 'int main() {}' | hand_in $own/stub.cu
cp $own/stub.cu $lesson/length.cu
program length >$own/solution.cu
printf '[exercise]\nformat=1\norder=10\nkind=program\nallow=cublas\n' >$own/exercise.ini
echo '< in.txt' | hand_in $own/cases/1/command
echo 3 4 12 >$own/cases/1/in.txt
printf '[course]\nformat = 1\nexercises = length cublas_row_major\nprivate = .\n' >course/hw.ini

run env WARPSCHOOL_EXERCISES="$PWD/course" warpschool prove --record length
expect "a solution with no kernel of its own is recorded" status 0
run warpschool handout --course course/hw.ini
expect "and handed out" status 0
tar -xzf warpschool-handout.tar.gz --exclude=18-libraries-and-systems # which we have already

program length | hand_in class/ann/length.cu
hand_in class/ann/cublas_row_major.cu <"$layer/solution.cu"
program 'sqrt(squares)' | hand_in class/bob/length.cu
hand_in class/bob/cublas_row_major.cu <"$layer/mistakes/as_if_row_major.cu"
program length 'cublasStpttr(handle, CUBLAS_FILL_MODE_LOWER, 1, device, device + 1, 1);' |
    hand_in class/cy/length.cu

run env WARPSCHOOL_EXERCISES="$PWD/warpschool-handout" warpschool check length --file class/ann/length.cu
expect "a student's check passes" status 0
run warpschool grade class --course course/hw.ini --out out
expect "the class is graded" status 0
check "cuBLAS earns full marks where it is allowed" graded ann '.score == 20'
check "the host's own result earns nothing, and a wrong argument is named" graded bob '.score < 5 and
    ([.exercises[].problems[].reason] | contains(["host-computed", "api-misuse"]))'
check "a routine that the simulator lacks goes to review" graded cy \
    '.score == null and any(.exercises[]; .summary | test("lacks cublasStpttr"))'
check "the gradebook has the mark" grep -Eq '^ann,.*\b20\b' out/grade*.csv

sed -i /^allow/d $own/exercise.ini
run env WARPSCHOOL_EXERCISES="$PWD/course" warpschool check length --file class/ann/length.cu
expect "where it is not allowed, it is refused at its line" status 1 \
    stderr "length.cu:14: error: library: cublasSnrm2 does the device's work"
finish
