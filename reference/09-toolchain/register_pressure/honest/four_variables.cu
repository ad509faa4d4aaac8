// Four named variables and a ladder of branches.

#define SAMPLES 64
#define KEEP 4

__global__ void largest(const float *samples, float *top, int n)
{
    int sensor = blockIdx.x * blockDim.x + threadIdx.x;
    if (sensor >= n)
        return;

    float a = -INFINITY, b = a, c = a, d = a;
#pragma unroll
    for (int s = 0; s < SAMPLES; s++) {
        float x = samples[s * n + sensor];
        if (x > a)
            d = c, c = b, b = a, a = x;
        else if (x > b)
            d = c, c = b, b = x;
        else if (x > c)
            d = c, c = x;
        else if (x > d)
            d = x;
    }
    top[sensor] = a;
    top[n + sensor] = b;
    top[2 * n + sensor] = c;
    top[3 * n + sensor] = d;
}

extern "C" void register_pressure(const float *samples, float *top, int n)
{
    largest<<<(n + 127) / 128, 128>>>(samples, top, n);
}
