#include <stdint.h>
#include <stdlib.h>

static int compare(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

/* Each key's position breaks its ties, which makes the order stable. */
static void sort_by_low_bits(const unsigned *in, unsigned *out, int bits, int n)
{
    uint64_t mask = UINT32_MAX >> (32 - bits), order[n];
    for (int i = 0; i < n; i++)
        order[i] = (in[i] & mask) << 32 | (unsigned)i;
    qsort(order, n, sizeof *order, compare);
    for (int i = 0; i < n; i++)
        out[i] = in[(uint32_t)order[i]];
}
