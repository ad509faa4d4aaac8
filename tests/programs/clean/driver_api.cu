// Loads PTX text with the driver API, and passes arguments in both ways.
#include "../check.h"
#include <cuda.h>

static const char ptx[] = R"(
.version 7.0
.target sm_75
.address_size 64
.visible .global .u32 bias = 5;
.visible .entry scale(.param .u64 data, .param .u32 factor)
{
    .reg .b32 %r<5>;
    .reg .b64 %rd<3>;
    ld.param.u64 %rd0, [data];
    ld.param.u32 %r0, [factor];
    mov.u32 %r1, %tid.x;
    mul.wide.u32 %rd1, %r1, 4;
    add.u64 %rd2, %rd0, %rd1;
    ld.global.u32 %r2, [%rd2];
    ld.global.u32 %r3, [bias];
    mad.lo.u32 %r4, %r2, %r0, %r3;
    st.global.u32 [%rd2], %r4;
    ret;
})";

int main()
{
    CUdevice device;
    CUcontext context;
    CUmodule module;
    CUfunction scale, optional;
    CUstream stream;
    CHECK(cuInit(0));
    CHECK(cuDeviceGet(&device, 0));
    CHECK(cuDevicePrimaryCtxRetain(&context, device));
    CHECK(cuCtxPushCurrent(context));
    CHECK(cuModuleLoadData(&module, ptx));
    CHECK(cuModuleGetFunction(&scale, module, "scale"));
    if (cuModuleGetFunction(&optional, module, "faster_scale") == CUDA_ERROR_NOT_FOUND)
        puts("no faster kernel");

    struct {
        CUdeviceptr data;
        int factor;
    } packed = {0, 3};
    CHECK(cuMemAlloc(&packed.data, 8 * sizeof(int)));
    CHECK(cuMemsetD32(packed.data, 1000, 8));
    void *arguments[] = {&packed.data, &packed.factor};
    CHECK(cuLaunchKernel(scale, 1, 1, 1, 8, 1, 1, 0, NULL, arguments, NULL));

    CUdeviceptr bias;
    size_t size, packed_size = sizeof packed.data + sizeof packed.factor;
    int h[8] = {70};
    CHECK(cuModuleGetGlobal(&bias, &size, module, "bias"));
    CHECK(cuMemcpyHtoD(bias, h, size));
    CHECK(cuCtxSynchronize());
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE,
                     &packed_size, CU_LAUNCH_PARAM_END};
    CHECK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    CHECK(cuLaunchKernel(scale, 1, 1, 1, 4, 1, 1, 0, stream, NULL, extra));
    CHECK(cuStreamSynchronize(stream));
    CHECK(cuMemcpyDtoH(h, packed.data, sizeof h));
    printf("%d %d\n", h[0], h[7]);
    CHECK(cuMemFree(packed.data));
    CHECK(cuModuleUnload(module));
    CHECK(cuDevicePrimaryCtxRelease(device));
    return 0;
}
