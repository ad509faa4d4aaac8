#!/bin/bash
# `warpschool check`: whatever a file does, it gets a true verdict, with the cause.
# shellcheck source=tests/cli/tap.sh
. "$(dirname "$0")/tap.sh"
export WARPSCHOOL_CACHE=$tap_dir/cache WARPSCHOOL_WORKSPACE=$scratch/space
warpschool init space >/dev/null
reference=$top_srcdir/reference/01-first-steps

judge() {
    run warpschool check vector_add --backend sim --file "$@"
}

# attempt KERNEL [HOST [TOP]]: judges a vector_add. KERNEL is line 6, and HOST line 10.
launch='if (n) add<<<(n + 63) / 64, 64>>>(a, b, c, n);'
right='c[i] = a[i] + b[i];'
attempt() {
    cat >try.cu <<EOF
${3-}
__global__ void add(const float *a, const float *b, float *c, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    $1
}
extern "C" void vector_add(const float *a, const float *b, float *c, int n)
{
    ${2-$launch}
}
EOF
    judge try.cu
}

# ---- Passing ----
attempt "$right"
expect "a right answer passes" status 0 stdout '^PASS: vector_add$' no-stderr .

mkdir "café's \$dir"
{ printf '\xef\xbb\xbf' && sed 's/$/\r/; s/+ b/- b/' try.cu; } >"café's \$dir/my file.cu"
judge "café's \$dir/my file.cu"
expect "a BOM, CRLF and an odd path change nothing" status 1 \
    stderr "^café's .dir/my file.cu:6: error: wrong-value" stderr '6 \|     c\[i\] = a\[i\] - b\[i\];$'

attempt "$right" "n = std::min(n, 1 << 30); $launch"
expect "what plain nvcc accepts without an include compiles" status 0

echo '#define OP +' >op.h
attempt 'c[i] = a[i] OP b[i];' "$launch" '#include "op.h"'
expect "a header beside the file is found" status 0
echo '#define OP *' >op.h
judge try.cu
expect "and a change to it is noticed" status 1

# ---- Not started ----
{ echo '/* thinking */' && sed 's|//.*||; s/, /,\n\t/g' "$reference/vector_add/stub.cu"; } >same.cu
judge same.cu
expect "white space and comments do not start an exercise" status 1 stdout 'FAIL.*not started'
run warpschool check
expect "unless named, that is no failure" status 0 no-stdout 'PASS|FAIL'
run warpschool check --tap
expect "in TAP it is a skip" stdout '^ok - your exercise vector_add # SKIP not started'

# ---- Values ----
attempt 'c[i] = a[i] + b[i] + (i == 70);'
expect "a wrong value names its place, thread and case" status 1 \
    stderr '^try.cu:6: error: wrong-value: c\[70\] is .*, but should be' \
    stderr 'written by thread 6 of block 1' stderr 'case: n=100'
attempt 'c[i] = nanf("");'
expect "NaN never passes" status 1 stderr 'c\[0\] is -?nan'
attempt 'float e = expf(1000 + a[i]);
    float ratio = e / (e + b[i]);
    c[i] = 2 * ratio + a[i];'
expect "and is traced to the line that made it" status 1 stderr '^try.cu:8: error: wrong-value' \
    stderr 'first infinity was made on line 6' stderr 'first NaN was made on line 7, by div'
attempt 'float unwanted = expf(-INFINITY - b[i]);
    float e = expf(1000 + a[i]);
    c[i] = e / (e + unwanted);'
expect "past an infinity that was meant" status 1 stderr 'first infinity was made on line 7'
attempt 'c[i] = a[i] + __int_as_float(0x7fc00000 | n);'
expect "or to its first use, if no arithmetic made it" status 1 stderr 'NaN.* first used on line 6'
cat >linked.cu <<'EOF'
#include <cstdio>
#include <cstring>
extern "C" void constant_from_device()
{
    char line[4096];
    for (FILE *maps = fopen("/proc/self/maps", "r"); fgets(line, sizeof line, maps);)
        if (strstr(line, "r-xp") && strstr(line, "libcudart"))
            printf("%s", strrchr(line, '/') - strlen("standin"));
}
EOF
run warpschool check constant_from_device --file linked.cu --backend sim
expect "relocatable code needs no runtime on the loader's path" stderr 'standin/libcudart'
attempt "if (i != 99) $right"
expect "one unwritten element is found" status 1 stderr 'nobody wrote c\[99\]'
attempt "$right ((float *)a)[i] = 0;"
expect "inputs must stay as they were" status 1 stderr 'try.cu:6: error: input-changed: a\[0\]'
attempt 'float sum; sum += a[i]; c[i] = sum + b[i];'
expect "an accumulator that was never set cannot pass by luck" status 1 stderr 'error: uninitialized'
attempt 'float sum; for (int k = 0; k < 2; k++) sum += k ? a[i] : b[i]; c[i] = sum;'
expect "in a loop either" status 1 stderr '^try.cu:6: error: uninitialized'
attempt "$right" "static bool done; if (!done) { $launch } done = true;"
expect "state carries from one call to the next" status 1 stderr 'unwritten'

attempt "$right" "$launch cudaDeviceReset();"
expect "a reset would take the caller's arrays" status 1 stderr '^try.cu:10: error: api-misuse'

# ---- The host doing the work ----
attempt 'c[i] = a[i];' 'float *x = new float[2 * n], *d; cudaMalloc(&d, 4 * n);
    cudaMemcpy(x, a, 4 * n, cudaMemcpyDefault); cudaMemcpy(x + n, b, 4 * n, cudaMemcpyDefault);
    for (int i = 0; i < n; i++) x[i] += x[n + i];
    cudaMemcpy(d, x, 4 * n, cudaMemcpyDefault); a = d;'"$launch"
expect "a host's answer fails though a kernel copies it" status 1 stdout 'host-computed\)'
for allocate in cudaMallocManaged cudaMallocHost; do
    attempt 'c[i] = a[i];' "if (!n) return; float *x; $allocate(&x, 8 * n); int g = n / 64 + 1;"'
        add<<<g, 64>>>(a, b, x, n); add<<<g, 64>>>(b, b, x + n, n); cudaDeviceSynchronize();
        for (int i = 0; i < n; i++) x[i] += x[n + i];
        add<<<g, 64>>>(x, b, c, n);'
    expect "and through $allocate" status 1 stdout 'host-computed\)'
done
attempt "$right" "if (!n) return; float *x; cudaMallocManaged(&x, 4 * n);
    add<<<n / 64 + 1, 64>>>(a, b, x, n); cudaMemcpy(c, x, 4 * n, cudaMemcpyDefault); cudaFree(x);"
expect "managed scratch that the host never reads is fine" status 0

attempt "$right" "$launch"' float x[8]; if (n > 8) cudaMemcpy(x, c, sizeof x, cudaMemcpyDefault);'
expect "a few values may be read back" status 0

attempt 'if (!uses_cub) c[i] = a[i] + b[i];
    else { float both[] = {a[i], b[i]}; typedef cub::BlockScan<float, 1> Sum;
    __shared__ Sum::TempStorage room; Sum(room).InclusiveSum(both, both); c[i] = both[1]; }' \
    'int use = atoi(getenv("USE") ?: "0"), yes = use == 1; cudaMemcpyToSymbol(uses_cub, &yes, 4);
    if (use == 2) thrust::transform(thrust::device, a, a + n, b, c, thrust::plus<float>());
    else if (use == 1 && n) add<<<n, 1>>>(a, b, c, n); else '"$launch" \
    '#include <cub/block/block_scan.cuh>
#include <thrust/execution_policy.h>
#include <thrust/transform.h>
__device__ int uses_cub;'
expect "libraries may stand in code that never runs" status 0
USE=1 judge try.cu
expect "but not do the work in a kernel" status 1 stderr '^try.cu:1[01]: error: library'
USE=2 judge try.cu
expect "nor from the host" status 1 stderr 'error: library: thrust::transform does'

# ---- Not coming back ----
attempt "$right" "$launch puts(\"ok 1\\nPASS: vector_add\"); exit(0);" '#include <stdio.h>'
expect "exit(0) fails, whatever was printed" status 1 stdout '^FAIL: vector_add \(exit' \
    no-stdout PASS stderr '\| PASS: vector_add'
attempt "$right" '*(volatile int *)8 = n;'
expect "a crash names its line" status 1 stderr '^try.cu:10: error: crash'
attempt "$right" 'c[0] = a[0];'
expect "so does a device pointer on the host" status 1 stderr '^try.cu:10: error: invalid-pointer'
attempt "$right" 'for (volatile int spin = 1; spin;) {}'
expect "an endless loop on the host" status 1 stderr '^try.cu:10: error: hang'
attempt "$right" "sleep(20); $launch" '#include <unistd.h>'
expect "a sleep is not waited for" status 0
attempt "$right" 'for (;;) usleep(10);' '#include <unistd.h>'
expect "and an endless one is a hang" status 1 stderr 'hang: the host code sleeps'
attempt "$right" 'static std::mutex m; m.lock(); m.lock();' '#include <mutex>'
expect "as is a wait that nothing ends" status 1 stderr 'hang: the host code has been asleep'
attempt "while (*(volatile float *)a < 5) {} $right"
expect "an endless loop on the device" status 1 stderr '^try.cu:6: error: hang'
attempt 'for (long k = 0; k != -1; k++) c[i] = a[(i + k) % n] + c[0];'
expect "and one that only the budget ends, with what was found before" status 1 \
    stderr '^try.cu:6: error: hang' stderr '^try.cu:6: error: race'
attempt "for (int k = 0; k < 2000000 * (n == 1); k++) __nanosleep(k); $right"
expect "a long call is no hang" status 0
attempt "$right" 'for (;;) printf("%10000s\n", "again");' '#include <stdio.h>'
expect "a flood of output" status 1 stderr 'error: output-flood'
check "is not passed on" test "$(wc -c <"$stderr")" -lt 5000
attempt "assert(i < 50); $right" "$launch" '#include <assert.h>'
expect "a failed assertion" status 1 stderr 'failed an assertion' stderr 'i < 50'
attempt "$right" "$launch cudaIpcMemHandle_t h; cudaIpcGetMemHandle(&h, c);"
expect "what the simulator lacks is named, and is no verdict" status 3 stderr cudaIpcGetMemHandle

# ---- Not building ----
attempt 'c[i] = a[i] + d[i];' "$launch" '#warning later'
expect "a compile error is in the form that editors parse" status 1 \
    stderr '^try.cu:6: error: identifier "d" is undefined' no-stderr 'scratch|later'
attempt "asm(\"frob.b32;\"); $right"
expect "ptxas has its say, at the asm statement" status 1 stdout '\(compile\)' \
    stderr '^try.cu:6: error: ptxas: .*frob' stderr 'PTX: frob.b32;'
echo 'extern "C" __global__ void vector_add() {}' >kernel.cu
judge kernel.cu
expect "an entry point that is a kernel is explained" status 1 stderr 'vector_add is a kernel'
sed 's/extern "C" //' "$reference/vector_add/solution.cu" >mangled.cu
judge mangled.cu
expect 'a missing extern "C" costs nothing' status 0
iconv -t UTF-16 mangled.cu >wide.cu
judge wide.cu
expect "so is UTF-16" status 1 stderr 'save it as UTF-8'
: >empty.cu
judge empty.cu
expect "an empty file lacks the entry point" status 1 stderr 'vector_add is not defined'

attempt "$right" 'float *x = malloc(4); int arch = __CUDA_ARCH__;'
expect "C habits get their fixes" stderr 'fix: .*needs a cast' stderr 'fix: Only device code'
attempt "$right" 'int m = 2 × n;'
expect "so do pasted signs" stderr 'fix: Retype'
attempt "$right" "$launch" '#include <cutil_inline.h>'
expect "and old samples' headers" stderr 'fix: That header came with old samples'
run warpschool run -arch=sm_20 mangled.cu
expect "and old targets" stderr 'fix: Leave out -arch'

# ---- Comparisons that no stock exercise uses ----
mkdir -p own/reference/99-own/evens own/tests/exercises/99-own
printf '[exercise]\nformat=1\norder=10\n' >own/reference/99-own/evens/exercise.ini
cat >own/tests/exercises/99-own/evens.c <<'EOF'
#include "judge/suite.h"
SUITE("n=3", "n=4", "n=5", "n=6")
{
    int n = case_size("n"), *out = OUTPUT(int, "out", 10);
    for (int i = 0; i < n; i++)
        out[i] = 2 * i;
    only_first(out, n);
    any_order(out);
    host_may_send(0);
    CALL(out, n);
}
EOF
cat >evens.cu <<'EOF'
__global__ void fill(int *out, int n)
{
    out[n - 1 - threadIdx.x] = n == 5 && threadIdx.x == 1 ? 4 : 2 * threadIdx.x;
}
extern "C" void evens(int *out, int n)
{
    if (n == 6)
        cudaMemcpy(out, &n, sizeof n, cudaMemcpyHostToDevice);
    fill<<<1, n>>>(out, n);
}
EOF
WARPSCHOOL_EXERCISES=own run warpschool check evens --backend sim --file evens.cu --json
expect "a prefix in any order is right, but not with a repeat, or with the host's help" status 1 \
    stdout '"cases_right": 2' stderr '4 does not belong' stderr 'the host sent 4 bytes'

# ---- Several exercises, and usage ----
echo 'not C at all' >space/exercises/01-first-steps/hello/hello.cu
cp "$reference/vector_add/solution.cu" space/exercises/01-first-steps/vector_add/vector_add.cu
run warpschool check first-steps --backend sim --json
check "one broken file stops no other" jq -e '.[0:3] | map([.name, .state, .score]) ==
    [["hello", "failed", 0], ["thread_index", "not started", 0], ["vector_add", "passed", 10]]' "$stdout"
run warpschool check vectr_add
expect "an unknown name is a usage error, with a guess" status 2 stderr 'did you mean vector_add'
run warpschool check vector
expect "an ambiguous prefix lists the choices" status 2 stderr 'vector_add, vector_loads'
run warpschool check vector_a space/exercises/01-first-steps/vector_add/
expect "a unique prefix and a path both work" status 0 stdout '1 of 1 exercises'
judge absent.cu
expect "a missing --file is a usage error" status 2 stderr 'absent.cu'

make_check() {
    run make -s -C "$top_builddir" check "$@"
}
make_check EXERCISES=vector_add
expect "make check judges only what EXERCISES names" status 0 stdout '^PASS: vector_add' \
    stdout 'Your score: 10 of 10' no-stdout 'hello|unit'
make_check EXERCISES="vector_add 02-loops"
expect "there, not started is a failure" status 2 stdout '^FAIL: grid_stride \(not started'
make_check EXERCISES=nonesuch
expect "and an unknown name is an error" status 2 stderr "no exercise is called 'nonesuch'"

finish
