static void overlap(const float *in, float *out, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = (float)((double)in[i] * in[i] * (3 - 2.0 * in[i]));
}
