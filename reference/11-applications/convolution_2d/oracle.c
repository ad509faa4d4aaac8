#include <stddef.h>

enum { RADIUS = 3, SIDE = 2 * RADIUS + 1 };

typedef struct {
    const float *image, *filter;
    int height, width;
} Convolution;

static double convolved_at(size_t pixel, const void *data)
{
    const Convolution *c = data;
    int y = (int)(pixel / c->width), x = (int)(pixel % c->width);
    double sum = 0;
    for (int tap = 0; tap < SIDE * SIDE; tap++) {
        int row = y + tap / SIDE - RADIUS, col = x + tap % SIDE - RADIUS;
        if (row >= 0 && row < c->height && col >= 0 && col < c->width)
            sum += (double)c->filter[tap] * c->image[row * c->width + col];
    }
    return sum;
}
