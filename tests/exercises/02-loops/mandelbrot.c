#include "basics.h"
#include "oracle.c"

static float *axis(const char *name, int count, double from, double to)
{
    float *values = INPUT(float, name, count);
    double shift = random_real(0, 0.05);
    for (int i = 0; i < count; i++)
        values[i] = (float)(from + shift + (to - from) * (i + 0.5) / count);
    /* Three steps from a point of this lattice round nothing, so no count is in doubt. */
    for (int i = 0; case_is_sampled() && i < count; i++)
        values[i] = (float)random_int(-16, 16) / 8;
    return values;
}

typedef struct {
    const float *xs, *ys;
    int width, limit;
} Problem;

static double count_at(size_t i, const void *data)
{
    const Problem *p = data;
    bool is_unstable = false;
    return escape_steps(p->xs[i % p->width], p->ys[i / p->width], p->limit, &is_unstable);
}

SUITE("width=90 height=70 limit=32", "width=1 height=1 limit=5", "width=3 height=50 limit=1",
      "width=1100 height=1 limit=10", "width=17..30 height=33..40 limit=50..80",
      "width=70..90 height=50..60 limit=1000 outside", LARGE("width=5 height=3 limit=1000"),
      SAMPLED("width=10000 height=100000 limit=3"), SAMPLED("width=100000 height=10000 limit=3"))
{
    int width = case_size("width"), height = case_size("height"), limit = case_size("limit");
    bool is_outside = case_has("outside"); /* of the set: every point escapes within 4 steps */
    float *xs = is_outside ? axis("xs", width, 0.8, 2.2) : axis("xs", width, -2.2, 0.8);
    float *ys = axis("ys", height, -1.2, 1.2);
    int *counts = OUTPUT(int, "counts", height, width);
    Problem problem = {xs, ys, width, limit};
    if (case_is_sampled()) {
        expect_each(counts, count_at, &problem);
    } else {
        show_as_image(counts);
        mandelbrot(xs, ys, counts, tolerances(counts), width, height, limit);
    }
    CALL(xs, ys, counts, width, height, limit);

    if (is_outside) {
        spread_over_threads(width * height, "pixels", 32, "Give each pixel a thread of its own.");
        at_most(per(counted(THREAD_INSTRUCTIONS), width * height, "pixel"), 2000,
                "Leave the loop as soon as the point has escaped.");
        Measure doubles = executed("add.f64|sub.f64|mul.f64|fma.f64");
        doubles.what = "operations in double precision";
        at_most(doubles, 0, "Use floats, and write constants as 2.0f.");
    }
}
