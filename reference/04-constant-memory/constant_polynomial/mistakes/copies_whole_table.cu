// The copy fits the table, but reads past the end of the host's array.
// expect: out-of-bounds: 'coefficients'

__constant__ float table[16];

__global__ void evaluate(const float *x, float *y, int terms, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    y[i] = 0.0f;
    for (int k = terms - 1; k >= 0; k--)
        y[i] = y[i] * x[i] + table[k];
}

extern "C" void constant_polynomial(const float *coefficients, const float *x, float *y, int terms,
                                    int n)
{
    cudaMemcpyToSymbol(table, coefficients, sizeof table); // <- here
    evaluate<<<n / 128 + 1, 128>>>(x, y, terms, n);
}
