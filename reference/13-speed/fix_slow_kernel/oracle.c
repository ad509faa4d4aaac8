#include <stddef.h>

enum { BANDS = 16, BAND_WIDTH = 256 };

static int turned_pixel(const int *image, size_t rows, size_t cols, size_t index)
{
    return image[index % rows * cols + cols - 1 - index / rows];
}

static void count_bands(const int *image, int *counts, size_t pixels)
{
    for (size_t i = 0; i < pixels; i++)
        counts[image[i] / BAND_WIDTH]++;
}
