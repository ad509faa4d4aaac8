#include "basics.h"
#include "oracle.c"

static float *axis(const char *name, int count, double from, double to)
{
    float *values = INPUT(float, name, count);
    double shift = random_real(0, 0.05);
    for (int i = 0; i < count; i++)
        values[i] = (float)(from + shift + (to - from) * (i + 0.5) / count);
    return values;
}

SUITE("width=90 height=70 limit=32", "width=1 height=1 limit=5", "width=3 height=50 limit=1",
      "width=1100 height=1 limit=10", "width=17..30 height=33..40 limit=50..80",
      "width=70..90 height=50..60 limit=1000 outside")
{
    int width = case_size("width"), height = case_size("height"), limit = case_size("limit");
    bool is_outside = case_has("outside"); /* of the set: every point escapes within 4 steps */
    float *xs = is_outside ? axis("xs", width, 0.8, 2.2) : axis("xs", width, -2.2, 0.8);
    float *ys = axis("ys", height, -1.2, 1.2);
    int *counts = OUTPUT(int, "counts", height, width);
    show_as_image(counts);

    mandelbrot(xs, ys, counts, tolerances(counts), width, height, limit);
    CALL(xs, ys, counts, width, height, limit);

    if (is_outside) {
        spread_over_threads(width * height, "pixels", 32, "Give each pixel a thread of its own.");
        at_most(per(counted(THREAD_INSTRUCTIONS), width * height, "pixel"), 2000,
                "Leave the loop as soon as the point has escaped.");
    }
}
