#include <math.h>
#include <stdint.h>

static void ptx_constraints(const unsigned *a, const unsigned *b, const float *x, uint64_t *totals,
                            Half *halves, float *levels, int n)
{
    for (int i = 0; i < n; i++) {
        totals[i] += (uint64_t)a[i] * b[i];
        halves[i] = half_nearest(x[i]);
        levels[i] = (float)fmin(fmax(x[i] * 0.25 + 0.5, 0), 1);
    }
}
