enum { RADIUS = 3, SIDE = 2 * RADIUS + 1 };

static void convolution_2d(const float *image, const float *filter, float *out, int height,
                           int width)
{
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            double sum = 0;
            for (int tap = 0; tap < SIDE * SIDE; tap++) {
                int row = y + tap / SIDE - RADIUS, col = x + tap % SIDE - RADIUS;
                if (row >= 0 && row < height && col >= 0 && col < width)
                    sum += (double)filter[tap] * image[row * width + col];
            }
            out[y * width + x] = (float)sum;
        }
}
