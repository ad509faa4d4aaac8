// Sort without comparing. The lesson is in README.md.

#define BLOCK 256

// TODO: kernels that count, scan and scatter.

extern "C" void radix_sort(const unsigned *in, unsigned *out, int bits, int n)
{
    // TODO: one pass for each digit, lowest first. The last must write to out.
}
