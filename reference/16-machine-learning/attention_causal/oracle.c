#include "one_query.c"

enum { DIM = 32 };

typedef struct {
    const float *q, *k, *v;
    int heads;
} Sequence;

/* The output of one token in one head. Vectors are numbered as they lie in memory. */
static void attend_to_past(const Sequence *s, size_t vector, float *out)
{
    int seen = (int)(vector / s->heads) + 1;
    size_t offsets[seen];
    for (int j = 0; j < seen; j++)
        offsets[j] = ((size_t)j * s->heads + vector % s->heads) * DIM;
    attend_one(&s->q[vector * DIM], s->k, s->v, offsets, seen, DIM, out);
}
