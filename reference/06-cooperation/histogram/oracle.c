static void histogram(const unsigned char *in, unsigned *bins, int n)
{
    for (int i = 0; i < n; i++)
        bins[in[i]]++;
}
