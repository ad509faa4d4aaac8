#include <math.h>

static void moving_max(const float *in, float *out, int n)
{
    for (int i = 0; i < n; i++) {
        out[i] = in[i];
        for (int j = i - 2; j <= i + 2; j++)
            if (j >= 0 && j < n)
                out[i] = fmaxf(out[i], in[j]);
    }
}
