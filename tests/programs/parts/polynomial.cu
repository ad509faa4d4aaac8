// The other half of clean/separate_compilation.cu.
#include "../check.h"

__constant__ int coefficients[3];
__device__ int evaluations = 100;

__device__ int polynomial(int x)
{
    atomicAdd(&evaluations, 1);
    return (coefficients[0] * x + coefficients[1]) * x + coefficients[2];
}

void setCoefficients(int a, int b, int c)
{
    int values[] = {a, b, c};
    CHECK(cudaMemcpyToSymbol(coefficients, values, sizeof values));
}
