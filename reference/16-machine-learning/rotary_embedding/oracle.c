#include <math.h>
#include <stddef.h>

enum { DIM = 64, PAIRS = DIM / 2 };

typedef struct {
    const float *x;
    const int *positions;
    int heads;
} Rotation;

static double frequency_at(size_t index)
{
    return pow(10000, -(double)(index % PAIRS) / PAIRS);
}

static double angle_at(size_t index, const Rotation *r)
{
    size_t token = index / DIM / r->heads;
    return r->positions[token] * frequency_at(index);
}

static double rotated_at(size_t index, const void *data)
{
    const Rotation *r = data;
    double angle = angle_at(index, r);
    double partner = index % DIM < PAIRS ? -r->x[index + PAIRS] : r->x[index - PAIRS];
    return r->x[index] * cos(angle) + partner * sin(angle);
}
