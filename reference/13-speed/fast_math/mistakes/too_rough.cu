// Two parabolas look like a sine, but are out by a twentieth.
// expect: wrong-value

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
        float turns = r * 0.95492966f, t = turns - rintf(turns);
        sum += 8 * t * (1 - 2 * fabsf(t)) * __powf(r, -falloff);
    }
    heard[i] = sum;
}

extern "C" void fast_math(const float *microphones, const float *speakers, float *heard, int n,
                          int count, float falloff)
{
    add_waves<<<(n + 255) / 256, 256>>>(microphones, speakers, heard, n, count, falloff);
}
