#include <math.h>

/* What the forward pass saved of a row. */
static void save_moments(const float *x, float *saved_mean, float *saved_scale, int cols)
{
    double mean = 0, variance = 0;
    for (int col = 0; col < cols; col++)
        mean += (double)x[col] / cols;
    for (int col = 0; col < cols; col++)
        variance += (x[col] - mean) * (x[col] - mean) / cols;
    *saved_mean = (float)mean;
    *saved_scale = (float)(1 / sqrt(variance + 1e-5));
}

static void layer_norm_backward(const float *d_out, const float *in, const float *gain,
                                const float *means, const float *scales, float *d_in, float *d_gain,
                                float *d_bias, int rows, int cols)
{
    for (int row = 0; row < rows; row++) {
        double normal[cols], d_normal[cols], shift = 0, stretch = 0;
        for (int col = 0; col < cols; col++) {
            normal[col] = ((double)in[row * cols + col] - means[row]) * scales[row];
            d_normal[col] = (double)d_out[row * cols + col] * gain[col];
            shift += d_normal[col] / cols;
            stretch += d_normal[col] * normal[col] / cols;
        }
        for (int col = 0; col < cols; col++)
            d_in[row * cols + col] =
                (float)(scales[row] * (d_normal[col] - shift - normal[col] * stretch));
    }
    for (int col = 0; col < cols; col++) {
        double of_gain = 0, of_bias = 0;
        for (int row = 0; row < rows; row++) {
            double gradient = d_out[row * cols + col];
            of_gain += gradient * ((double)in[row * cols + col] - means[row]) * scales[row];
            of_bias += gradient;
        }
        d_gain[col] = (float)of_gain;
        d_bias[col] = (float)of_bias;
    }
}
