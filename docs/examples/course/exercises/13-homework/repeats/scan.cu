// The lesson is in README.md.
#include <repeats.hpp>

void exclusive_scan(const int *in, int *out, int n)
{
    // TODO: out[i] is the sum of in[0] to in[i - 1].
}
