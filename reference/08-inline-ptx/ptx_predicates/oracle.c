#include <stdbool.h>

static bool is_inside(int index, int size)
{
    return index >= 0 && index < size;
}

static void ptx_predicates(const int *table, const int *first, const int *second, int fallback,
                           int *out, int size, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = (is_inside(first[i], size) ? table[first[i]] : fallback) +
                 (is_inside(second[i], size) ? table[second[i]] : fallback);
}
