// It waits through an event in a stream of its own, and a destructor unloads the module.

#include <cuda.h>

struct Handles {
    CUmodule module = NULL;
    CUstream stream;
    CUevent done;

    Handles()
    {
        cuStreamCreate(&stream, CU_STREAM_DEFAULT);
        cuEventCreate(&done, CU_EVENT_DEFAULT);
    }
    ~Handles()
    {
        if (module)
            cuModuleUnload(module);
        cuEventDestroy(done);
        cuStreamDestroy(stream);
    }
};

extern "C" int driver_module(const char *image, const char *name, const int *in, int *out, int n)
{
    Handles own;
    CUfunction kernel;
    void *arguments[] = {&in, &out, &n};
    CUresult result = cuModuleLoadData(&own.module, image);
    if (!result)
        result = cuModuleGetFunction(&kernel, own.module, name);
    if (!result)
        result = cuLaunchKernel(kernel, n / 512 + 1, 1, 1, 512, 1, 1, 0, own.stream, arguments, 0);
    if (!result)
        result = cuEventRecord(own.done, own.stream);
    return result ? result : cuEventSynchronize(own.done);
}
