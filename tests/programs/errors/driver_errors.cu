// The driver API's codes for calls made too early, or with the wrong things.
#include <cuda.h>
#include <stdio.h>

static void show(const char *call, CUresult status)
{
    const char *name;
    cuGetErrorName(status, &name);
    printf("%s: %s\n", call, name);
}
#define SHOW(call) show(#call, call)

static const char ptx[] = ".version 7.0\n.target sm_75\n.address_size 64\n"
                          ".visible .entry idle(.param .u32 n) { ret; }\n";

int main()
{
    CUdevice device;
    CUcontext context;
    CUmodule module;
    CUfunction idle;
    CUdeviceptr d;
    int n = 1;
    void *arguments[] = {&n};
    SHOW(cuDeviceGet(&device, 0));
    SHOW(cuMemAlloc(&d, 16));
    SHOW(cuInit(0));
    SHOW(cuDeviceGet(&device, 99));
    SHOW(cuDeviceGet(&device, 0));
    SHOW(cuMemAlloc(&d, 16));
    SHOW(cuDevicePrimaryCtxRetain(&context, device));
    SHOW(cuModuleLoadData(&module, ptx));
    SHOW(cuCtxSetCurrent(context));
    SHOW(cuMemAlloc(&d, 0));
    SHOW(cuModuleLoad(&module, "no such file"));
    SHOW(cuModuleLoadData(&module, "this is not PTX"));
    SHOW(cuModuleLoadData(&module, ptx));
    SHOW(cuModuleGetFunction(&idle, module, "busy"));
    SHOW(cuModuleGetGlobal(&d, NULL, module, "busy"));
    SHOW(cuModuleGetFunction(&idle, module, "idle"));
    SHOW(cuLaunchKernel(idle, 1, 1, 1, 2048, 1, 1, 0, NULL, arguments, NULL));
    SHOW(cuLaunchKernel(idle, 1, 1, 1, 32, 1, 1, 0, NULL, NULL, NULL));
    SHOW(cuLaunchKernel(NULL, 1, 1, 1, 32, 1, 1, 0, NULL, arguments, NULL));
    SHOW(cuLaunchKernel(idle, 1, 1, 1, 32, 1, 1, 0, NULL, arguments, NULL));
    SHOW(cuCtxSynchronize());
    return 0;
}
