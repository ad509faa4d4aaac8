#include "judge/suite.h"

/* magnitudes gets the sums of the products' absolute values. */
static void ptx_mma(const Half *a, const Half *b, float *c, double *magnitudes, int m, int n, int k)
{
    for (int row = 0; row < m; row++)
        for (int col = 0; col < n; col++) {
            double sum = 0;
            for (int i = 0; i < k; i++) {
                double product = half_value(a[row * k + i]) * half_value(b[i * n + col]);
                sum += product;
                magnitudes[row * n + col] += fabs(product);
            }
            c[row * n + col] = (float)sum;
        }
}
