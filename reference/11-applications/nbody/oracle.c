#include <math.h>

/* One axis of body i's acceleration. A body is x, y, z and mass. *magnitude gets the sum of the
 * terms' absolute values. */
static double acceleration(const float *bodies, int n, int i, int axis, double *magnitude)
{
    double sum = 0;
    *magnitude = 0;
    for (int j = 0; j < n; j++) {
        double d[3], softened = 0.01;
        for (int along = 0; along < 3; along++) {
            d[along] = (double)bodies[4 * j + along] - bodies[4 * i + along];
            softened += d[along] * d[along];
        }
        double term = bodies[4 * j + 3] * d[axis] / (softened * sqrt(softened));
        sum += term;
        *magnitude += fabs(term);
    }
    return sum;
}
