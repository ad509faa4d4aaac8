// Read what ptxas tells you. The lesson is in README.md.

#define SAMPLES 64
#define KEEP 4

__global__ void largest(const float *samples, float *top, int n)
{
    int sensor = blockIdx.x * blockDim.x + threadIdx.x;
    if (sensor >= n)
        return;

    // TODO: this is right, but see what ptxas -v says of it.
    float v[SAMPLES];
    for (int s = 0; s < SAMPLES; s++)
        v[s] = samples[s * n + sensor];

    for (int rank = 0; rank < KEEP; rank++) {
        int at = rank;
        for (int s = rank + 1; s < SAMPLES; s++)
            if (v[s] > v[at])
                at = s;
        top[rank * n + sensor] = v[at];
        v[at] = v[rank];
    }
}

extern "C" void register_pressure(const float *samples, float *top, int n)
{
    largest<<<(n + 127) / 128, 128>>>(samples, top, n);
}
