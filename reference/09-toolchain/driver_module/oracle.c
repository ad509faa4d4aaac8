#include <stdbool.h>

/* What the kernels of kernels.cu do. */
static void square_or_negate(const int *in, bool square, int *out, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = square ? in[i] * in[i] : -in[i];
}
