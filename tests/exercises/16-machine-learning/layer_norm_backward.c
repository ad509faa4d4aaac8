#include "basics.h"
#include "oracle.c"

enum { ROUNDINGS_IN_A_TERM = 16 };

typedef struct {
    float *d_out, *in, *gain, *means, *scales, *d_in, *d_gain, *d_bias;
    int rows, cols;
} Layer;

/* Every row has a mean and a spread of its own. The gradient leans one way, and follows the input,
 * so that no sum averages away to nothing. */
static void fill_layer(const Layer *l)
{
    fill_random(l->gain, -0.5, 2);
    for (int row = 0; row < l->rows; row++) {
        float centre = (float)random_real(-1, 1), spread = (float)random_real(1, 4);
        for (int i = row * l->cols; i < (row + 1) * l->cols; i++) {
            l->d_out[i] += 0.5F + 0.5F * l->in[i];
            l->in[i] = centre + spread * l->in[i];
        }
        save_moments(&l->in[row * l->cols], &l->means[row], &l->scales[row], l->cols);
    }
}

/* Of the normalised input's two terms, since an answer may multiply out the bracket. */
static double normal_magnitude(const Layer *l, int row, int col)
{
    return (fabsf(l->in[row * l->cols + col]) + fabsf(l->means[row])) * l->scales[row];
}

static void allow_rounding(const Layer *l)
{
    double *of_in = tolerances(l->d_in), *of_gain = tolerances(l->d_gain),
           *of_bias = tolerances(l->d_bias);
    double along_row = sum_tolerance(l->cols + ROUNDINGS_IN_A_TERM, 1);
    double down_column = sum_tolerance(l->rows + ROUNDINGS_IN_A_TERM, 1);
    for (int row = 0; row < l->rows; row++) {
        const float *d_out = &l->d_out[row * l->cols];
        double shift = 0, stretch = 0;
        for (int col = 0; col < l->cols; col++) {
            shift += fabsf(d_out[col] * l->gain[col]) / l->cols;
            stretch += fabsf(d_out[col] * l->gain[col]) * normal_magnitude(l, row, col) / l->cols;
        }
        for (int col = 0; col < l->cols; col++) {
            double normal = normal_magnitude(l, row, col), own = fabsf(d_out[col] * l->gain[col]);
            of_in[row * l->cols + col] =
                along_row * l->scales[row] * (own + shift + normal * stretch);
            /* The normal has a row's error too, if the answer works out the moments again. */
            of_gain[col] += (down_column * normal + along_row * (1 + normal)) * fabsf(d_out[col]);
            of_bias[col] += down_column * fabsf(d_out[col]);
        }
    }
}

SUITE("rows=5 cols=45", "rows=1 cols=1", "rows=260..300 cols=7", "rows=2 cols=1025..1500",
      "rows=2048 cols=32 budget", LARGE("rows=100000 cols=3"), LARGE("rows=2 cols=100000"),
      SAMPLED("rows=100000 cols=1000"))
{
    int rows = case_size("rows"), cols = case_size("cols");
    float *d_out = INPUT(float, "d_out", rows, cols), *in = INPUT(float, "in", rows, cols);
    float *gain = INPUT(float, "gain", cols);
    float *means = INPUT(float, "means", rows), *scales = INPUT(float, "scales", rows);
    float *d_in = OUTPUT(float, "d_in", rows, cols);
    float *d_gain = OUTPUT(float, "d_gain", cols), *d_bias = OUTPUT(float, "d_bias", cols);

    if (case_is_sampled()) { /* the large cases have the values */
        only_first(d_in, 0);
        only_first(d_gain, 0);
        only_first(d_bias, 0);
    } else {
        Layer layer = {d_out, in, gain, means, scales, d_in, d_gain, d_bias, rows, cols};
        fill_layer(&layer);
        layer_norm_backward(d_out, in, gain, means, scales, d_in, d_gain, d_bias, rows, cols);
        allow_rounding(&layer);
    }
    CALL(d_out, in, gain, means, scales, d_in, d_gain, d_bias, rows, cols);

    if (case_has("budget")) {
        at_most(per(counted(GLOBAL_ATOMICS), rows * cols, "element"), 0.5,
                "Add up a band of rows in a register, and use one atomic for the whole band.");
        at_most(counted(BUSIEST_WARP), 10000,
                "Cut the rows into bands, so that no thread walks down a whole column.");
        at_most(per(counted_in(GLOBAL_LOAD_SECTORS, d_out), rows * cols, "element"), 1,
                "Let neighbouring lanes read neighbouring columns, in the sums down columns too.");
    }
}
