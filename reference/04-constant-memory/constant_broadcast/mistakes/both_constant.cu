// Right, but the read of the gain is serialised.
// expect: technique: repeated passes

#define TERMS 8
#define SENSORS 256

__constant__ float curve_table[TERMS];
__constant__ float gain_table[SENSORS];

__global__ void calibrate(const unsigned char *sensor, const float *x, float *y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;

    float reading = x[i];
    float value = 0.0f;
    for (int k = TERMS - 1; k >= 0; k--)
        value = value * reading + curve_table[k];
    y[i] = gain_table[sensor[i]] * value;
}

extern "C" void constant_broadcast(const float *curve, const float *gains,
                                   const unsigned char *sensor, const float *x, float *y, int n)
{
    cudaMemcpyToSymbol(curve_table, curve, sizeof curve_table);
    cudaMemcpyToSymbol(gain_table, gains, sizeof gain_table);
    calibrate<<<(n + 255) / 256, 256>>>(sensor, x, y, n);
}
