enum { BINS = 65536 };

static void cluster_histogram(const unsigned short *keys, unsigned *bins, int n)
{
    for (int i = 0; i < BINS; i++)
        bins[i] = 0;
    for (int i = 0; i < n; i++)
        bins[keys[i]]++;
}
