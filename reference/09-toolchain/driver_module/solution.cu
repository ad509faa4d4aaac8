// What <<<...>>> does behind the scenes: load a module, find a kernel by name, and launch it with
// an array of pointers to its arguments. Loading PTX runs a compiler, so a program that launches
// often keeps the module and the function, and then pays only for the launch.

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

    // The kernel's code must stay loaded until it has finished.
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
