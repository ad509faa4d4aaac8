// A block takes a row, and turns the pitches into counts of floats.

__global__ void flip(const float *in, float *out, int width, int height, size_t in_pitch,
                     size_t out_pitch)
{
    size_t from = blockIdx.x * (in_pitch / sizeof(float));
    size_t to = (height - 1 - blockIdx.x) * (out_pitch / sizeof(float));
    for (int x = threadIdx.x; x < width; x += blockDim.x)
        out[to + x] = in[from + x];
}

extern "C" void pitched(const float *in, float *out, int width, int height, size_t in_pitch,
                        size_t out_pitch)
{
    flip<<<height, 64>>>(in, out, width, height, in_pitch, out_pitch);
}
