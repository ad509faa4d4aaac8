// Right, but the lanes of a warp are a whole row apart.
// expect: technique: sectors

__global__ void flip(const float *in, float *out, int width, int height, size_t in_pitch,
                     size_t out_pitch)
{
    int y = blockIdx.x * blockDim.x + threadIdx.x;
    int x = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;

    const float *from = (const float *)((const char *)in + (height - 1 - y) * in_pitch);
    float *to = (float *)((char *)out + y * out_pitch);
    to[x] = from[x];
}

extern "C" void pitched(const float *in, float *out, int width, int height, size_t in_pitch,
                        size_t out_pitch)
{
    dim3 block(32, 8);
    dim3 grid((height + block.x - 1) / block.x, (width + block.y - 1) / block.y);
    flip<<<grid, block>>>(in, out, width, height, in_pitch, out_pitch);
}
