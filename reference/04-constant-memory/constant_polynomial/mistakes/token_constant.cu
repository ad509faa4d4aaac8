// One constant read, which changes nothing, beside coefficients in global memory.
// expect: technique: global

#define MAX_TERMS 16

__constant__ float zero;
__device__ float table[MAX_TERMS];

__global__ void evaluate(const float *x, float *y, int terms, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;

    float point = x[i];
    float value = zero;
    for (int k = terms - 1; k >= 0; k--)
        value = value * point + table[k];
    y[i] = value;
}

extern "C" void constant_polynomial(const float *coefficients, const float *x, float *y, int terms,
                                    int n)
{
    if (n == 0)
        return;
    cudaMemcpyToSymbol(table, coefficients, terms * sizeof(float));
    evaluate<<<(n + 255) / 256, 256>>>(x, y, terms, n);
}
