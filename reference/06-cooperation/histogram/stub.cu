// Count the values of an array of bytes. The lesson is in README.md.

enum { BINS = 256, THREADS = 256 };

__global__ void count_bytes(const unsigned char *in, unsigned *bins, int n)
{
    // TODO: clear a histogram in shared memory, count this block's bytes in it, and add it to bins.
}

extern "C" void histogram(const unsigned char *in, unsigned *bins, int n)
{
    // TODO: clear bins, and launch few enough blocks that each counts thousands of bytes.
}
