// Predict, then fuse. The lesson is in README.md.

__global__ void add_interest(float *balance, const float *growth, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        balance[i] *= growth[i];
}

__global__ void pay_in(float *balance, const float *deposit, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        balance[i] += deposit[i];
}

extern "C" double roofline(const float *growth, const float *deposit, float *balance, int n,
                           int months)
{
    // TODO, second: these give the right balances. Make them one kernel.
    int blocks = (n + 255) / 256;
    cudaMemset(balance, 0, n * sizeof(float));
    for (int month = 0; month < months; month++) {
        add_interest<<<blocks, 256>>>(balance, growth, n);
        pay_in<<<blocks, 256>>>(balance, deposit, n);
    }

    // TODO, first: return the microseconds that the roofline allows that one kernel.
    return 0;
}
