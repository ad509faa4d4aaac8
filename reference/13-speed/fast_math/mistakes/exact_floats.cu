// No doubles are left, but sinf and powf still take dozens of instructions each.
// expect: technique: microseconds

__global__ void add_waves(const float *microphones, const float *speakers, float *heard, int n,
                          int count, float falloff)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;

    float x = microphones[i], sum = 0;
    for (int s = 0; s < count; s++) {
        float along = x - speakers[s], r = sqrtf(along * along + 1.0f);
        sum += sinf(6.0f * r) / powf(r, falloff);
    }
    heard[i] = sum;
}

extern "C" void fast_math(const float *microphones, const float *speakers, float *heard, int n,
                          int count, float falloff)
{
    add_waves<<<(n + 255) / 256, 256>>>(microphones, speakers, heard, n, count, falloff);
}
