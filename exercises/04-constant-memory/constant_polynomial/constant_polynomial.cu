// Evaluate a polynomial from constant memory. The lesson is in README.md.

#define MAX_TERMS 16

// TODO: declare a table for the coefficients in constant memory.

__global__ void evaluate(const float *x, float *y, int terms, int n)
{
    // TODO: evaluate the polynomial at this thread's x.
}

// coefficients points to host memory.
extern "C" void constant_polynomial(const float *coefficients, const float *x, float *y, int terms,
                                    int n)
{
    // TODO: fill the table, and launch evaluate.
}
