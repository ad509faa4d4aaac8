static void fix_stream_order(const int *in, int *out, int n)
{
    for (int i = 0; i < n; i++) {
        int x = in[i] + 1;
        out[i] = x * x * (x + 1);
    }
}
