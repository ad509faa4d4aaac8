#include "polynomial.c"

enum { TERMS = 8, SENSORS = 256 };

static void constant_broadcast(const float *curve, const float *gains, const unsigned char *sensor,
                               const float *x, float *y, double *error, int n)
{
    for (int i = 0; i < n; i++) {
        y[i] = (float)(gains[sensor[i]] * polynomial(curve, TERMS, x[i], &error[i]));
        error[i] *= fabsf(gains[sensor[i]]);
    }
}
