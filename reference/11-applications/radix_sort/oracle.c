#include <stdint.h>

/* An insertion sort: stable, and nothing like the method that it checks. */
static void sort_by_low_bits(const unsigned *in, unsigned *out, int bits, int n)
{
    unsigned mask = UINT32_MAX >> (32 - bits);
    for (int i = 0; i < n; i++) {
        int place = i;
        for (; place > 0 && (out[place - 1] & mask) > (in[i] & mask); place--)
            out[place] = out[place - 1];
        out[place] = in[i];
    }
}
