// The best four start at a number that samples can lie below.
// expect: wrong-value

#define SAMPLES 64
#define KEEP 4

__global__ void largest(const float *samples, float *top, int n)
{
    int sensor = blockIdx.x * blockDim.x + threadIdx.x;
    if (sensor >= n)
        return;

    float best[KEEP] = {-1e30f, -1e30f, -1e30f, -1e30f};
    for (int s = 0; s < SAMPLES; s++) {
        float value = samples[s * n + sensor];
#pragma unroll
        for (int rank = 0; rank < KEEP; rank++) {
            float smaller = fminf(best[rank], value);
            best[rank] = fmaxf(best[rank], value);
            value = smaller;
        }
    }

#pragma unroll
    for (int rank = 0; rank < KEEP; rank++)
        top[rank * n + sensor] = best[rank];
}

extern "C" void register_pressure(const float *samples, float *top, int n)
{
    largest<<<(n + 127) / 128, 128>>>(samples, top, n);
}
