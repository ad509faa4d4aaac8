// Right, and only four values are kept, but the data chooses the index.
// expect: technique: stack

#define SAMPLES 64
#define KEEP 4

__global__ void largest(const float *samples, float *top, int n)
{
    int sensor = blockIdx.x * blockDim.x + threadIdx.x;
    if (sensor >= n)
        return;

    float best[KEEP] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    for (int s = 0; s < SAMPLES; s++) {
        float value = samples[s * n + sensor];
        int at = 0;
        for (int rank = 0; rank < KEEP; rank++)
            at += best[rank] >= value;
        for (int rank = KEEP - 1; rank > at; rank--)
            best[rank] = best[rank - 1];
        if (at < KEEP)
            best[at] = value;
    }

#pragma unroll
    for (int rank = 0; rank < KEEP; rank++)
        top[rank * n + sensor] = best[rank];
}

extern "C" void register_pressure(const float *samples, float *top, int n)
{
    largest<<<(n + 127) / 128, 128>>>(samples, top, n);
}
