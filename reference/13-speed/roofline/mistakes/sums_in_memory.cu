// One kernel, but the arrays might overlap, so the compiler must store the balance every month.
// expect: technique: microseconds

const double BYTES_PER_MICROSECOND = 3.35e6, FLOPS_PER_MICROSECOND = 67e6;

__global__ void save_up(const float *growth, const float *deposit, float *balance, int n,
                        int months)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;

    balance[i] = 0;
    for (int month = 0; month < months; month++)
        balance[i] = balance[i] * growth[i] + deposit[i];
}

extern "C" double roofline(const float *growth, const float *deposit, float *balance, int n,
                           int months)
{
    save_up<<<(n + 255) / 256, 256>>>(growth, deposit, balance, n, months);

    double bytes = 3.0 * sizeof(float) * n, flops = 2.0 * months * n;
    return fmax(bytes / BYTES_PER_MICROSECOND, flops / FLOPS_PER_MICROSECOND);
}
