/* Spare has room for n floats. */
static void spread_heat(const float *in, float *out, float *spare, int n, int steps)
{
    for (int left = steps - 1; left >= 0; left--) {
        float *to = left % 2 == 0 ? out : spare;
        for (int i = 0; i < n; i++)
            to[i] = (float)((in[(i + n - 1) % n] + 2.0 * in[i] + in[(i + 1) % n]) / 4);
        in = to;
    }
}
