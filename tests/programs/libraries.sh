#!/bin/bash
# NVIDIA's libraries: their results, the mistakes in calling them, and those that we lack.
# shellcheck source=tests/programs/programs.sh
. "$(dirname "$0")/programs.sh"

try() {
    run_program "$1"
    check "$1" prints_as_recorded "${1%.cu}.out"
}
for_programs libraries try

check_cases library_calls.cu
run warpschool run "$here/library_calls.cu" -- leading_dimension_too_small
expect "names the argument, and what it must be" \
    stderr 'cublasSgemm fails with CUBLAS_STATUS_INVALID_VALUE: lda is 4, .* k = 6 rows'
run warpschool run --gpus 2 "$here/library_calls.cu" -- handle_of_another_device
expect "a handle is one device's" status 1 stderr 'api-misuse: .* the handle belongs to device 1'
run warpschool run --time-only "$here/library_calls.cu" -- timed
expect "a product takes the time that it does on an H100" status 0 stdout '^5[0-2] TFLOP/s'

cd "$scratch" || exit 1
cat >dot.c <<'END'
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
int main(void)
{
    cublasHandle_t handle;
    float x[] = {3, 4}, *device, length;
    cublasCreate(&handle);
    cudaMalloc((void **)&device, sizeof x);
    cublasSetVector(2, sizeof *x, x, 1, device, 1);
    cublasSnrm2(handle, 2, device, 1, &length);
    printf("%g\n", length);
}
END
run warpschool exec -- sh -c 'nvcc dot.c -lcublas -o dot && ./dot'
expect "a program that is linked as usual runs under exec" status 0 stdout '^5$'
run warpschool run dot.c -lcublas_static -lcublasLt_static -lculibos
expect "static libraries are taken for the shared ones" status 0 stdout '^5$'

mkdir site-packages
soname=$(basename "$top_builddir"/lib/runtime/standin/libcublas.so.*)
echo 'int newer(void) { return 7; }' | cc -shared -x c - -o "site-packages/$soname"
run warpschool exec -- python3 -c "import ctypes; print(ctypes.CDLL('site-packages/$soname').newer())"
expect "a Python wheel keeps its own copy" status 0 stdout '^7$'

echo 'int main(void) {}' >plain.c
run warpschool run plain.c
run env LD_DEBUG=files warpschool run plain.c
expect "a program that uses no library loads none" status 0 stderr 'file=libc\.so' \
    no-stderr 'file=.*(libopenblas|libcublas|libcurand|kiss\.so)'

for call in cusparseCreate cusolverDnCreate cublasLtCreate cudnnCreate nppGetLibVersion; do
    printf 'int %s(void *);\nint main(void) { void *handle; %s(&handle); }\n' $call $call >other.c
    run warpschool run other.c
    expect "$call stops under its own name" status 3 stderr "other.c:2: .* lacks $call"
done
printf '#include <cutensorNoSuchHeader.h>\n' >other.c
run warpschool run other.c
expect "and so does a header that the toolkit lacks" status 3 stderr "lacks cutensorNoSuchHeader.h"
finish
