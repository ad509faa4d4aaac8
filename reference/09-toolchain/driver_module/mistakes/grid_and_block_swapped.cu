// The grid comes first, and here the block has as many threads as there are elements.
// expect: launch-config

#include <cuda.h>

#define BLOCK 256

static CUresult run_kernel(CUmodule module, const char *name, const int *in, int *out, int n)
{
    CUfunction kernel;
    CUresult result = cuModuleGetFunction(&kernel, module, name);
    if (result != CUDA_SUCCESS)
        return result;

    void *arguments[] = {&in, &out, &n};
    result = cuLaunchKernel(kernel, 1, 1, 1, n, 1, 1, 0, NULL, arguments, NULL);
    if (result != CUDA_SUCCESS)
        return result;

    return cuStreamSynchronize(NULL);
}

extern "C" int driver_module(const char *image, const char *name, const int *in, int *out, int n)
{
    CUmodule module;
    CUresult result = cuModuleLoadData(&module, image);
    if (result != CUDA_SUCCESS)
        return result;

    result = run_kernel(module, name, in, out, n);
    cuModuleUnload(module);
    return result;
}
