#include <math.h>

enum { DIM = 64 };

/* One query's mix of n values. */
static void attend(const Half *query, const Half *k, const Half *v, double *mix, int n)
{
    double scores[n], largest = -HUGE_VAL, sum = 0;
    for (int j = 0; j < n; j++) {
        scores[j] = 0;
        for (int d = 0; d < DIM; d++)
            scores[j] += half_value(query[d]) * half_value(k[j * DIM + d]) / sqrt(DIM);
        largest = fmax(largest, scores[j]);
    }
    for (int j = 0; j < n; j++) {
        scores[j] = exp(scores[j] - largest);
        sum += scores[j];
    }
    for (int d = 0; d < DIM; d++) {
        mix[d] = 0;
        for (int j = 0; j < n; j++)
            mix[d] += scores[j] / sum * half_value(v[j * DIM + d]);
    }
}
