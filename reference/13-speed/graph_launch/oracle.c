#include <stdlib.h>
#include <string.h>

static void graph_launch(const float *in, float *out, int n, int steps)
{
    double *from = calloc(3 * (size_t)n, sizeof *from), *to = from + n, *slopes = to + n;
    for (int i = 0; i < n; i++)
        to[i] = in[i];
    for (int step = 0; step < steps; step++) {
        memcpy(from, to, n * sizeof *from);
        for (int stage = 4; stage >= 1; stage--) {
            for (int i = 0; i < n; i++)
                slopes[i] = to[i > 0 ? i - 1 : n - 1] - to[i + 1 < n ? i + 1 : 0];
            for (int i = 0; i < n; i++)
                to[i] = from[i] + 0.125 / stage * slopes[i];
        }
    }
    for (int i = 0; i < n; i++)
        out[i] = (float)to[i];
    free(from);
}
