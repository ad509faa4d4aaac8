/* One query's attention, for both exercises on it. Key j and value j start at offsets[j]. */
#include <math.h>
#include <stddef.h>

static void attend_one(const float *query, const float *keys, const float *values,
                       const size_t *offsets, int count, int dim, float *out)
{
    double weights[count], largest = -HUGE_VAL, sum = 0;
    for (int j = 0; j < count; j++) {
        weights[j] = 0;
        for (int d = 0; d < dim; d++)
            weights[j] += (double)query[d] * keys[offsets[j] + d];
        weights[j] /= sqrt(dim);
        largest = fmax(largest, weights[j]);
    }
    for (int j = 0; j < count; j++)
        sum += weights[j] = exp(weights[j] - largest);
    for (int d = 0; d < dim; d++) {
        double mix = 0;
        for (int j = 0; j < count; j++)
            mix += weights[j] * values[offsets[j] + d];
        out[d] = (float)(mix / sum);
    }
}
