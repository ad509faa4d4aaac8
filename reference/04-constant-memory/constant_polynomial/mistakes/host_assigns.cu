// The host's assignments never reach the device's table.
// expect: invalid-pointer: the host sets

#define MAX_TERMS 16

__constant__ float table[MAX_TERMS];

__global__ void evaluate(const float *x, float *y, int terms, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;

    float point = x[i];
    float value = 0.0f;
    for (int k = terms - 1; k >= 0; k--)
        value = value * point + table[k];
    y[i] = value;
}

extern "C" void constant_polynomial(const float *coefficients, const float *x, float *y, int terms,
                                    int n)
{
    if (n == 0)
        return;
    for (int k = 0; k < terms; k++)
        table[k] = coefficients[k];
    evaluate<<<(n + 255) / 256, 256>>>(x, y, terms, n);
}
