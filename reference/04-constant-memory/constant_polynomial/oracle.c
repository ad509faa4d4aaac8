#include "polynomial.c"

static void constant_polynomial(const float *coefficients, const float *x, float *y, double *error,
                                int terms, int n)
{
    for (int i = 0; i < n; i++)
        y[i] = (float)polynomial(coefficients, terms, x[i], &error[i]);
}
