// It waits, but leaves the module loaded.
// expect: technique: still loaded

#include <cuda.h>

#define BLOCK 256

static CUresult run_kernel(CUmodule module, const char *name, const int *in, int *out, int n)
{
    CUfunction kernel;
    CUresult result = cuModuleGetFunction(&kernel, module, name);
    if (result != CUDA_SUCCESS)
        return result;

    void *arguments[] = {&in, &out, &n};
    unsigned blocks = (n + BLOCK - 1) / BLOCK;
    result = cuLaunchKernel(kernel, blocks, 1, 1, BLOCK, 1, 1, 0, NULL, arguments, NULL);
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

    return run_kernel(module, name, in, out, n);
}
