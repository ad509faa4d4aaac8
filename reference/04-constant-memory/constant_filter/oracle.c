/* error gets how far a float sum, in any order, may be from each result. */
static void constant_filter(const float *weights, const float *in, float *out, double *error,
                            int radius, int n)
{
    for (int i = 0; i < n; i++) {
        double sum = 0, magnitude = 0;
        for (int k = 0; k <= 2 * radius; k++) {
            int j = i + k - radius;
            double product = j >= 0 && j < n ? (double)weights[k] * in[j] : 0;
            sum += product;
            magnitude += fabs(product);
        }
        out[i] = (float)sum;
        error[i] = sum_tolerance(2 * radius + 1, magnitude);
    }
}
