enum { RADIUS = 8, WINDOW = 2 * RADIUS + 1 };

static void window_sums(const float *in, float *out, int n)
{
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int j = i - RADIUS; j <= i + RADIUS; j++)
            sum += j >= 0 && j < n ? in[j] : 0;
        out[i] = (float)sum;
    }
}
