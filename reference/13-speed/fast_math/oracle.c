#include <math.h>

static double heard_at(double x, const float *speakers, int count, double falloff)
{
    double sum = 0;
    for (int s = 0; s < count; s++) {
        double r = hypot(x - speakers[s], 1);
        sum += sin(6 * r) / pow(r, falloff);
    }
    return sum;
}
