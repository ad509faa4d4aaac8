// A small fixed grid and a sum in doubles. The prediction goes by way of the ridge.

__global__ void accounts(const float *g, const float *d, float *b, int n, int months)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        double sum = 0;
        for (int left = months; left > 0; left--) {
            sum *= g[i];
            sum += d[i];
        }
        b[i] = (float)sum;
    }
}

extern "C" double roofline(const float *growth, const float *deposit, float *balance, int n,
                           int months)
{
    accounts<<<min(n / 128 + 1, 1024), 128>>>(growth, deposit, balance, n, months);
    cudaDeviceSynchronize();

    float intensity = months / 6.0f, reachable = fminf(intensity * 3.35e12f, 67e12f);
    return 1e6 * 2 * months * n / reachable;
}
