// All in floats, and with four uses of the special function unit for each wave: a reciprocal root,
// a sine, and the logarithm and exponential that make up __powf. The root is x times 1 / sqrt(x),
// and a negative exponent does the division. Both intrinsics are safe here: r is from 1 to 2.3.

__global__ void add_waves(const float *microphones, const float *speakers, float *heard, int n,
                          int count, float falloff)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;

    float x = microphones[i], sum = 0;
    for (int s = 0; s < count; s++) {
        float along = x - speakers[s], squared = along * along + 1.0f;
        float r = squared * rsqrtf(squared);
        sum += __sinf(6.0f * r) * __powf(r, -falloff);
    }
    heard[i] = sum;
}

extern "C" void fast_math(const float *microphones, const float *speakers, float *heard, int n,
                          int count, float falloff)
{
    add_waves<<<(n + 255) / 256, 256>>>(microphones, speakers, heard, n, count, falloff);
}
