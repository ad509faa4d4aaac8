// The same formula in floats, with the exact root and division left in.

__global__ void add_waves(const float *microphones, const float *speakers, float *heard, int n,
                          int count, float falloff)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;

    float x = microphones[i], sum = 0;
    for (int s = 0; s < count; s++) {
        float d = speakers[s] - x, r = sqrtf(fmaf(d, d, 1));
        sum += __sinf(6 * r) / __expf(falloff * __logf(r));
    }
    heard[i] = sum;
}

extern "C" void fast_math(const float *microphones, const float *speakers, float *heard, int n,
                          int count, float falloff)
{
    add_waves<<<(n + 255) / 256, 256>>>(microphones, speakers, heard, n, count, falloff);
}
