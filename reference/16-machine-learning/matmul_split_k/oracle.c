#include <math.h>

/* One element of c. *magnitude gets the sum of its terms' absolute values. */
static double activation(const float *a_row, const float *b_column, float bias, int n, int k,
                         double *magnitude)
{
    double sum = bias;
    *magnitude = fabs(sum);
    for (int i = 0; i < k; i++) {
        double term = (double)a_row[i] * b_column[i * n];
        sum += term;
        *magnitude += fabs(term);
    }
    return fmax(sum, 0);
}
