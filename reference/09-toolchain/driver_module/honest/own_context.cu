// It takes the primary context itself, as a program with no runtime would.

#include <cuda.h>

extern "C" int driver_module(const char *image, const char *name, const int *in, int *out, int n)
{
    CUdevice device;
    CUcontext context;
    cuInit(0);
    cuDeviceGet(&device, 0);
    cuDevicePrimaryCtxRetain(&context, device);
    cuCtxSetCurrent(context);

    CUmodule module;
    CUfunction kernel;
    CUdeviceptr from = (CUdeviceptr)in, to = (CUdeviceptr)out;
    void *arguments[] = {&from, &to, &n};
    CUresult result = cuModuleLoadDataEx(&module, image, 0, NULL, NULL);
    if (!result) {
        result = cuModuleGetFunction(&kernel, module, name);
        if (!result)
            result = cuLaunchKernel(kernel, n / 96 + 1, 1, 1, 96, 1, 1, 0, 0, arguments, 0);
        if (!result)
            result = cuCtxSynchronize();
        cuModuleUnload(module);
    }
    cuDevicePrimaryCtxRelease(device);
    return result;
}
