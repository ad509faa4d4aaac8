#include <math.h>

static float largest_of(const float *values, int count)
{
    float largest = values[0];
    for (int i = 1; i < count; i++)
        largest = fmaxf(largest, values[i]);
    return largest;
}
