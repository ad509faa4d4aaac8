// Pads the table with zeros, and adds up running powers in a grid-stride loop.

#define MAX_TERMS 16

__constant__ float table[MAX_TERMS];

__global__ void evaluate(const float *x, float *y, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float power = 1.0f, value = 0.0f;
        for (int k = 0; k < MAX_TERMS; k++, power *= x[i])
            value += table[k] * power;
        y[i] = value;
    }
}

extern "C" void constant_polynomial(const float *coefficients, const float *x, float *y, int terms,
                                    int n)
{
    float padded[MAX_TERMS] = {0};
    for (int k = 0; k < terms; k++)
        padded[k] = coefficients[k];
    cudaMemcpyToSymbol(table, padded, sizeof padded);
    evaluate<<<4, 64>>>(x, y, n);
}
