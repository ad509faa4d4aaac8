#include "basics.h"
#include "oracle.c"

enum { ROUNDINGS_IN_A_TERM = 8, SAMPLED_ROWS = 16 };

/* A long sum may be far out and still be right, so few terms are left: zeros add no error. The
 * last is among them. Returns how many there are. */
static int thin_out(float *x, int cols, int every)
{
    int terms = 0;
    for (int col = 0; col < cols; col++) {
        if ((cols - 1 - col) % every == 0)
            terms++;
        else
            x[col] = 0;
    }
    return terms;
}

SUITE("rows=5 cols=384", "rows=1 cols=128", "rows=130..150 cols=128", "rows=7 cols=256 every=101",
      "rows=3 cols=4224..9088/128 every=37", "rows=33..40 cols=2048 budget",
      LARGE("rows=100000 cols=128"), LARGE("rows=9 cols=65536 every=127"),
      SAMPLED("rows=100000 cols=40960 every=127"))
{
    int rows = case_size("rows"), cols = case_size("cols");
    int words = cols / PER_WORD, groups = cols / GROUP;
    unsigned *weights = INPUT(unsigned, "weights", rows, words);
    Half *scales = INPUT(Half, "scales", rows, groups);
    float *x = INPUT(float, "x", cols), *y = OUTPUT(float, "y", rows);
    int terms = thin_out(x, cols, case_has("every") ? case_size("every") : 1);

    size_t compared = case_is_sampled() ? SAMPLED_ROWS : (size_t)rows;
    only_first(y, compared);
    double *allowed = tolerances(y), magnitude;
    for (size_t row = 0; row < compared; row++) {
        y[row] =
            (float)row_product(&weights[row * words], &scales[row * groups], x, cols, &magnitude);
        allowed[row] = sum_tolerance(terms + ROUNDINGS_IN_A_TERM, magnitude);
    }
    CALL(weights, scales, x, y, rows, cols);

    if (case_has("budget")) {
        const char *by_lanes =
            "Give each row a warp or a block, whose lanes read neighbouring words.";
        double count = rows * cols;
        at_most(per(counted_in(GLOBAL_LOAD_BYTES, weights), count, "weight"), 0.75,
                "Load a word once, and take all eight of its weights from the register.");
        at_most(per(counted_in(GLOBAL_LOAD_SECTORS, weights), count / 64, "64 weights"), 4,
                by_lanes);
        at_most(
            per(counted(GLOBAL_STORE_BYTES), count, "weight"), 0.25,
            "Use each weight as it is unpacked. A matrix of floats is eight times the traffic.");
        spread_over_threads(rows, "rows", 0.5, by_lanes);
    }
}
