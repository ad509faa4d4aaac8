#include <math.h>

static void softmax(const float *in, float *out, int rows, int cols)
{
    for (int row = 0; row < rows; row++, in += cols, out += cols) {
        double largest = -HUGE_VAL, sum = 0;
        for (int col = 0; col < cols; col++)
            largest = fmax(largest, in[col]);
        for (int col = 0; col < cols; col++)
            sum += exp(in[col] - largest);
        for (int col = 0; col < cols; col++)
            out[col] = (float)(exp(in[col] - largest) / sum);
    }
}
