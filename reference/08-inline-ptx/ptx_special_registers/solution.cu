// A special register is read with one mov and no memory access. %laneid is right for any block
// shape, where threadIdx.x % 32 is not, and %smid cannot be computed at all.

__device__ unsigned lane_id(void)
{
    unsigned lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

__device__ unsigned sm_id(void)
{
    // volatile: a block that is preempted may resume on another SM.
    unsigned sm;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
    return sm;
}

__global__ void locate(unsigned *lanes, unsigned *sms)
{
    int thread = threadIdx.y * blockDim.x + threadIdx.x;
    lanes[blockIdx.x * blockDim.x * blockDim.y + thread] = lane_id();
    if (thread == 0)
        sms[blockIdx.x] = sm_id();
}

extern "C" void ptx_special_registers(unsigned *lanes, unsigned *sms, int blocks, int width,
                                      int height)
{
    locate<<<blocks, dim3(width, height)>>>(lanes, sms);
}
