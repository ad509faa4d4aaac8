#!/bin/bash
# What a learner with a GPU sees: a second verdict, and timings of right code only.
# shellcheck source=tests/cli/tap.sh
. "$(dirname "$0")/../cli/tap.sh"

variant() { sed "s/MISTAKE/$2/" "$top_srcdir/tests/gpu/add.cu" >"$1"; }
variant right.cu ''
variant wrong.cu 'c[i] += i == n - 1'
variant stray.cu 'c[i + (1LL << 40)] = 0'
variant broken.cu undeclared

run warpschool doctor
expect "doctor finds the GPU" status 0 stdout '^ok +GPU .*sm_[0-9]+'
if grep -q '^ok *GPU .*(sm_80)' "$stdout"; then
    skip "code that is wrong only on the GPU" "it cannot tell an sm_80 GPU from the simulator"
    finish
    exit
fi

run warpschool check vector_add --file right.cu
expect "check uses both backends" status 0 stdout 'PASS: vector_add \(simulator and '
run warpschool check vector_add --file wrong.cu --backend sim
expect "--backend sim leaves the GPU out" status 0 no-stdout 'simulator and'
run warpschool check vector_add --file wrong.cu
expect "the GPU lowers a verdict" status 1 stderr wrong-value stderr 'on the GPU'
run warpschool check vector_add --file stray.cu
expect "a kernel that faults fails" status 1 stderr 'a kernel failed' stderr compute-sanitizer
run compute-sanitizer --target-processes all warpschool check vector_add --file stray.cu
expect "compute-sanitizer names its line" stdout 'Invalid __global__ write' stdout '\.cu:10$'

timed=' +[0-9.]+ +[0-9.]+% +[0-9.]+ +[0-9.]+% +[0-9.]+%'
run warpschool bench vector_add --file right.cu
expect "bench times all three" status 0 stdout "vector_add yours$timed" \
    stdout "vector_add solution$timed" stdout "thrust::transform$timed"
run warpschool bench vector_add --file wrong.cu
expect "one wrong value is not timed" status 1 stdout 'yours +WRONG: 1 ' stdout "solution$timed"
run warpschool bench vector_add --file stray.cu
expect "a fault is blamed on its file" status 1 stderr 'vector_add yours failed on the GPU'
run warpschool bench vector_add --file broken.cu
expect "a compile error is shown" status 1 stderr 'broken.cu.*undeclared'
echo 'extern "C" void vector_add(void) { exit(0); }' >quits.cu
run warpschool bench vector_add --file quits.cu
expect "leaving early is no success" status 1 stderr 'vector_add yours ended the program'
finish
