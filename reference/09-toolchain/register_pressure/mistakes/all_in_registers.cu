// Right, and with no stack frame, but all 64 samples are alive at once.
// expect: technique: registers

#define SAMPLES 64
#define KEEP 4

__global__ void largest(const float *samples, float *top, int n)
{
    int sensor = blockIdx.x * blockDim.x + threadIdx.x;
    if (sensor >= n)
        return;

    float v[SAMPLES];
#pragma unroll
    for (int s = 0; s < SAMPLES; s++)
        v[s] = samples[s * n + sensor];

#pragma unroll 1
    for (int rank = 0; rank < KEEP; rank++) {
        float best = v[0];
        v[0] = -INFINITY;
#pragma unroll
        for (int s = 1; s < SAMPLES; s++) {
            float smaller = fminf(best, v[s]);
            best = fmaxf(best, v[s]);
            v[s] = smaller;
        }
        top[rank * n + sensor] = best;
    }
}

extern "C" void register_pressure(const float *samples, float *top, int n)
{
    largest<<<(n + 127) / 128, 128>>>(samples, top, n);
}
