// Sum each segment of an array. The lesson is in README.md.

enum { WARP = 32, THREADS = 256 };

// Returns the sum of the values in this lane's segment, up to and including its own.
__device__ int segmented_scan(int value, int segment)
{
    // TODO: a warp scan that does not add across a boundary.
    return value;
}

__global__ void sum_segments(const int *values, const int *segments, int n, int *sums)
{
    // TODO: scan, and let the last lane of each run add to its segment's sum.
}

extern "C" void segmented_reduce(const int *values, const int *segments, int n, int *sums,
                                 int count)
{
    // TODO: clear the sums, and launch.
}
