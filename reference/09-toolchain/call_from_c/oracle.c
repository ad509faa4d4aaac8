static void call_from_c(const float *in, float factor, float *out, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = in[i] * factor;
}
