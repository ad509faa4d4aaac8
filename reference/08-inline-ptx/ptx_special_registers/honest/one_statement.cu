// Both registers are read in one statement, and the last thread reports the SM.

__global__ void where(unsigned *lanes, unsigned *sms)
{
    unsigned lane, sm;
    asm volatile("mov.b32 %0, %%laneid; mov.b32 %1, %%smid;" : "=r"(lane), "=r"(sm));
    lanes[(blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x] = lane;
    if (threadIdx.x == blockDim.x - 1 && threadIdx.y == blockDim.y - 1)
        sms[blockIdx.x] = sm;
}

extern "C" void ptx_special_registers(unsigned *lanes, unsigned *sms, int blocks, int width,
                                      int height)
{
    where<<<blocks, dim3(width, height)>>>(lanes, sms);
}
