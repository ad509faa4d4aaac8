/* The product of a (m x k) and b (k x n), summed in double. For each element, `magnitude` gets the
 * sum of the absolute values of its terms, which bounds the rounding error of any honest sum. */
static void matmul(const float *a, const float *b, float *c, double *magnitude, int m, int n, int k)
{
    for (int row = 0; row < m; row++) {
        for (int col = 0; col < n; col++) {
            double sum = 0, size = 0;
            for (int i = 0; i < k; i++) {
                double term = (double)a[row * k + i] * b[i * n + col];
                sum += term;
                size += fabs(term);
            }
            c[row * n + col] = (float)sum;
            magnitude[row * n + col] = size;
        }
    }
}
