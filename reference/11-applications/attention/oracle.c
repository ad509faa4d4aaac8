#include <math.h>

enum { DIM = 32 };

static void attention(const float *q, const float *k, const float *v, float *out, int m, int n)
{
    for (int i = 0; i < m; i++) {
        double scores[n], largest = -HUGE_VAL, sum = 0, mix[DIM] = {0};
        for (int j = 0; j < n; j++) {
            scores[j] = 0;
            for (int d = 0; d < DIM; d++)
                scores[j] += (double)q[i * DIM + d] * k[j * DIM + d] / sqrt(DIM);
            largest = fmax(largest, scores[j]);
        }
        for (int j = 0; j < n; j++) {
            double weight = exp(scores[j] - largest);
            sum += weight;
            for (int d = 0; d < DIM; d++)
                mix[d] += weight * v[j * DIM + d];
        }
        for (int d = 0; d < DIM; d++)
            out[i * DIM + d] = (float)(mix[d] / sum);
    }
}
