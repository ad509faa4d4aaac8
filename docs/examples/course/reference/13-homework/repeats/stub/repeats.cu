// The lesson is in README.md.
#include <repeats.hpp>

void find_repeats(const int *in, int *out, int *count, int n)
{
    // TODO: flag, scan, and pack.
}
