// Pay only for the digits you need. The lesson is in README.md.

__global__ void add_waves(const float *microphones, const float *speakers, float *heard, int n,
                          int count, float falloff)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;

    float x = microphones[i], sum = 0;
    for (int s = 0; s < count; s++) {
        // TODO: this is right to far more digits than the task asks for.
        float r = sqrt(pow(x - speakers[s], 2.0) + 1.0);
        sum += sin(6.0 * r) / pow(r, falloff);
    }
    heard[i] = sum;
}

extern "C" void fast_math(const float *microphones, const float *speakers, float *heard, int n,
                          int count, float falloff)
{
    add_waves<<<(n + 255) / 256, 256>>>(microphones, speakers, heard, n, count, falloff);
}
