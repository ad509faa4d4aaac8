#include <math.h>

/* A body is x, y, z and mass. magnitudes gets the sums of the terms' absolute values. */
static void nbody(const float *bodies, float *accelerations, double *magnitudes, int n)
{
    for (int i = 0; i < n; i++) {
        double sum[3] = {0};
        for (int j = 0; j < n; j++) {
            double d[3], softened = 0.01;
            for (int axis = 0; axis < 3; axis++) {
                d[axis] = (double)bodies[4 * j + axis] - bodies[4 * i + axis];
                softened += d[axis] * d[axis];
            }
            double pull = bodies[4 * j + 3] / (softened * sqrt(softened));
            for (int axis = 0; axis < 3; axis++) {
                sum[axis] += pull * d[axis];
                magnitudes[3 * i + axis] += fabs(pull * d[axis]);
            }
        }
        for (int axis = 0; axis < 3; axis++)
            accelerations[3 * i + axis] = (float)sum[axis];
    }
}
