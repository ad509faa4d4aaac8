// Prefix sums of an array that is too long for one block. The lesson is in README.md.

enum { THREADS = 256 };

__global__ void scan_tiles(const int *in, int *out, int *totals, int n)
{
    // TODO: scan this block's tile as in scan_block, and store its total in totals[blockIdx.x].
}

__global__ void add_offsets(int *out, const int *scanned_totals, int n)
{
    // TODO: add the total of all earlier tiles to each element of this one.
}

extern "C" void scan_device(const int *in, int *out, int n)
{
    // TODO: scan the tiles, scan their totals, and add the offsets.
}
