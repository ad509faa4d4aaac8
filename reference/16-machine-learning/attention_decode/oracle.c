#include "one_query.c"

enum { DIM = 64, PAGE = 16 };

/* Where a token's key starts in the pool. `pages` is its sequence's row of the table. */
static size_t offset_of(const int *pages, int token)
{
    return ((size_t)pages[token / PAGE] * PAGE + token % PAGE) * DIM;
}

static void decode(const float *query, const float *keys, const float *values, const int *pages,
                   int length, float *out)
{
    size_t offsets[length];
    for (int token = 0; token < length; token++)
        offsets[token] = offset_of(pages, token);
    attend_one(query, keys, values, offsets, length, DIM, out);
}
