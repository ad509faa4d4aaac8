// A month is fused, but the balances still go to memory and back between months.
// expect: technique: microseconds

const double BYTES_PER_MICROSECOND = 3.35e6, FLOPS_PER_MICROSECOND = 67e6;

__global__ void one_month(const float *growth, const float *deposit, float *balance, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        balance[i] = balance[i] * growth[i] + deposit[i];
}

extern "C" double roofline(const float *growth, const float *deposit, float *balance, int n,
                           int months)
{
    cudaMemset(balance, 0, n * sizeof(float));
    for (int month = 0; month < months; month++)
        one_month<<<(n + 255) / 256, 256>>>(growth, deposit, balance, n);

    double bytes = 3.0 * sizeof(float) * n, flops = 2.0 * months * n;
    return fmax(bytes / BYTES_PER_MICROSECOND, flops / FLOPS_PER_MICROSECOND);
}
