/* error gets how far a float evaluation may be off, by Horner's rule, running powers or powf. */
static double polynomial(const float *coefficients, int terms, double x, double *error)
{
    double value = 0, magnitude = 0;
    for (int k = terms - 1; k >= 0; k--) {
        value = value * x + coefficients[k];
        magnitude = magnitude * fabs(x) + fabsf(coefficients[k]);
    }
    *error = sum_tolerance(2 * terms + 8, magnitude);
    return value;
}
