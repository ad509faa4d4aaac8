// A large problem has more operations than an int can count.
// expect: wrong-value: return

const double BYTES_PER_MICROSECOND = 3.35e6, FLOPS_PER_MICROSECOND = 67e6;

__global__ void save_up(const float *growth, const float *deposit, float *balance, int n,
                        int months)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;

    float factor = growth[i], payment = deposit[i], sum = 0;
    for (int month = 0; month < months; month++)
        sum = sum * factor + payment;
    balance[i] = sum;
}

extern "C" double roofline(const float *growth, const float *deposit, float *balance, int n,
                           int months)
{
    save_up<<<(n + 255) / 256, 256>>>(growth, deposit, balance, n, months);

    double bytes = 3.0 * sizeof(float) * n, flops = 2 * months * n;
    return fmax(bytes / BYTES_PER_MICROSECOND, flops / FLOPS_PER_MICROSECOND);
}
