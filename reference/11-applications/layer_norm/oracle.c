#include <math.h>

/* scales gets each row's 1 / standard deviation. */
static void layer_norm(const float *in, const float *gain, const float *bias, float *out,
                       double *scales, int rows, int cols)
{
    for (int row = 0; row < rows; row++, in += cols, out += cols) {
        double mean = 0, variance = 0;
        for (int col = 0; col < cols; col++)
            mean += (double)in[col] / cols;
        for (int col = 0; col < cols; col++)
            variance += (in[col] - mean) * (in[col] - mean) / cols;

        scales[row] = 1 / sqrt(variance + 1e-5);
        for (int col = 0; col < cols; col++)
            out[col] = (float)((in[col] - mean) * scales[row] * gain[col] + bias[col]);
    }
}
