// Read the special registers. The lesson is in README.md.

__device__ unsigned lane_id(void)
{
    // TODO: read %laneid.
    return 0;
}

__device__ unsigned sm_id(void)
{
    // TODO: read %smid.
    return 0;
}

__global__ void locate(unsigned *lanes, unsigned *sms)
{
    // TODO: every thread stores its lane, and one thread of each block its SM.
}

extern "C" void ptx_special_registers(unsigned *lanes, unsigned *sms, int blocks, int width,
                                      int height)
{
    locate<<<blocks, dim3(width, height)>>>(lanes, sms);
}
