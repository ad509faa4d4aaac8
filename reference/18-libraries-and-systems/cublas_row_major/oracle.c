/* y = x * transpose(w), summed in double. For each element, `magnitude` gets the sum of the
 * absolute values of its terms, which bounds the rounding error of any honest sum. */
static void linear_layer(const float *x, const float *w, float *y, double *magnitude, int m, int n,
                         int k, int pitch)
{
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < n; j++) {
            double sum = 0, size = 0;
            for (int p = 0; p < k; p++) {
                double term = (double)x[i * pitch + p] * w[j * k + p];
                sum += term;
                size += fabs(term);
            }
            y[i * n + j] = (float)sum;
            magnitude[i * n + j] = size;
        }
    }
}
