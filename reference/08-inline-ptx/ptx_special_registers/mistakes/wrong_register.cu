// %warpid is a small number too, but not the SM.
// expect: technique: %smid

__device__ unsigned lane_id(void)
{
    unsigned lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

__device__ unsigned sm_id(void)
{
    unsigned sm;
    asm volatile("mov.u32 %0, %%warpid;" : "=r"(sm));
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
