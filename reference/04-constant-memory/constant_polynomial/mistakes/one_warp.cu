// The table is in the right place, but one warp does all the work.
// expect: technique: busy threads

__constant__ float table[16];

__global__ void evaluate(const float *x, float *y, int terms, int n)
{
    for (int i = threadIdx.x; i < n; i += 32) {
        float value = 0.0f;
        for (int k = terms - 1; k >= 0; k--)
            value = value * x[i] + table[k];
        y[i] = value;
    }
}

extern "C" void constant_polynomial(const float *coefficients, const float *x, float *y, int terms,
                                    int n)
{
    cudaMemcpyToSymbol(table, coefficients, terms * sizeof(float));
    evaluate<<<1, 32>>>(x, y, terms, n);
}
