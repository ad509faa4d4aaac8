// Load a module and launch by name. The lesson is in README.md.

#include <cuda.h>

#define BLOCK 256

extern "C" int driver_module(const char *image, const char *name, const int *in, int *out, int n)
{
    // TODO: load the module, find the kernel, launch it, wait and unload.
    return CUDA_ERROR_UNKNOWN;
}
