// Neither waits nor unloads, though the task asks for both.
// expect: technique: does not wait

#include <cuda.h>
#define TRY(x)            \
    if (CUresult r = (x)) \
    return r

extern "C" int driver_module(const char *image, const char *name, const int *in, int *out, int n)
{
    CUmodule module;
    CUfunction f;
    char log[1024];
    CUjit_option o[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *v[] = {log, (void *)sizeof log};
    TRY(cuInit(0));
    TRY(cuModuleLoadDataEx(&module, image, 2, o, v));
    TRY(cuModuleGetFunction(&f, module, name));
    int g, b;
    TRY(cuOccupancyMaxPotentialBlockSize(&g, &b, f, 0, 0, 0));
    void *args[] = {&in, &out, &n};
    TRY(cuLaunchKernel(f, (n + b - 1) / b, 1, 1, b, 1, 1, 0, 0, args, 0));
    return 0;
}
