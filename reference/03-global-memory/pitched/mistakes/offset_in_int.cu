// A row's offset in bytes overflows an int past 2 GB.
// expect: out-of-bounds

__global__ void flip(const float *in, float *out, int width, int height, size_t in_pitch,
                     size_t out_pitch)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;

    const float *from = (const float *)((const char *)in + (height - 1 - y) * in_pitch);
    float *to = (float *)((char *)out + y * (int)out_pitch);
    to[x] = from[x];
}

extern "C" void pitched(const float *in, float *out, int width, int height, size_t in_pitch,
                        size_t out_pitch)
{
    dim3 block(32, 8);
    dim3 grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y);
    flip<<<grid, block>>>(in, out, width, height, in_pitch, out_pitch);
}
