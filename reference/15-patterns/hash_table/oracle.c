#include <stdlib.h>

typedef struct {
    unsigned key;
    int sum;
} Slot;

static int by_key(const void *left, const void *right)
{
    unsigned a = ((const Slot *)left)->key, b = ((const Slot *)right)->key;
    return (a > b) - (a < b);
}

/* By sorting, not by hashing. */
static void sum_by_key(const unsigned *keys, const int *values, int n, const unsigned *queries,
                       int *answers, int m)
{
    Slot *pairs = calloc(n, sizeof *pairs);
    for (int i = 0; i < n; i++)
        pairs[i] = (Slot){keys[i], values[i]};
    qsort(pairs, n, sizeof *pairs, by_key);

    int different = 1;
    for (int i = 1; i < n; i++) {
        if (pairs[i].key == pairs[different - 1].key)
            pairs[different - 1].sum += pairs[i].sum;
        else
            pairs[different++] = pairs[i];
    }
    for (int j = 0; j < m; j++) {
        const Slot *found =
            bsearch(&(Slot){queries[j], 0}, pairs, different, sizeof *pairs, by_key);
        answers[j] = found ? found->sum : 0;
    }
    free(pairs);
}
