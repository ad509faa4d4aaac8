// The gains are in memory from cudaMalloc.

#define TERMS 8
#define SENSORS 256

__constant__ float curve_table[TERMS];

__global__ void calibrate(const float *gain_table, const unsigned char *sensor, const float *x,
                          float *y, int n)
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
    float *gain_table;
    cudaMalloc(&gain_table, SENSORS * sizeof(float));
    cudaMemcpy(gain_table, gains, SENSORS * sizeof(float), cudaMemcpyHostToDevice);
    calibrate<<<(n + 31) / 32, 32>>>(gain_table, sensor, x, y, n);
    cudaFree(gain_table);
}
