#include <stdlib.h>

static void two_gpus(const float *in, float *out, int n, int steps)
{
    double *rod = calloc((size_t)n + 2, sizeof *rod);
    for (int i = 0; i < n; i++)
        rod[i + 1] = in[i];
    for (int step = 0; step < steps; step++) {
        double left = 0;
        for (int i = 1; i <= n; i++) {
            double own = rod[i];
            rod[i] = 0.25 * left + 0.5 * own + 0.25 * rod[i + 1];
            left = own;
        }
    }
    for (int i = 0; i < n; i++)
        out[i] = (float)rod[i + 1];
    free(rod);
}
