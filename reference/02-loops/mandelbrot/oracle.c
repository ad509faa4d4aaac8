/* Iterates in double, beside a bound on how far a float iteration can have drifted. The count is
 * unstable if that drift could ever change the outcome of the test. */
static int escape_steps(double cx, double cy, int limit, bool *is_unstable)
{
    double x = 0, y = 0, drift = 0;
    for (int steps = 0; steps < limit; steps++) {
        double radius = hypot(x, y);
        *is_unstable |= fabs(radius - 2) <= drift + 8 * FLOAT_ROUNDING;
        if (radius > 2)
            return steps;

        double rounding = 8 * FLOAT_ROUNDING * (radius * radius + hypot(cx, cy));
        drift = (2 * radius + drift) * drift + rounding;
        double next_x = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next_x;
    }
    return limit;
}

static void mandelbrot(const float *xs, const float *ys, int *counts, double *error, int width,
                       int height, int limit)
{
    for (int i = 0; i < width * height; i++) {
        bool is_unstable = false;
        counts[i] = escape_steps(xs[i % width], ys[i / width], limit, &is_unstable);
        error[i] = is_unstable ? UNSTABLE : 0;
    }
}
