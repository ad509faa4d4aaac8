#include <stdlib.h>
#include <string.h>

static int larger_first(const void *left, const void *right)
{
    float a = *(const float *)left, b = *(const float *)right;
    return (a < b) - (a > b);
}

/* Sorted has room for n floats. */
static void top_k(const float *in, int n, float *out, int k, float *sorted)
{
    memcpy(sorted, in, n * sizeof *in);
    qsort(sorted, n, sizeof *sorted, larger_first);
    memcpy(out, sorted, k * sizeof *out);
}
