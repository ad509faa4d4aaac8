// Running totals in one block. The lesson is in README.md.

#define MAX_COLS 1024

// One block for each row, one thread for each column.
__global__ void scan_rows(const int *in, int *out, int cols)
{
    // TODO: scan this block's row in shared memory.
}

extern "C" void scan_block(const int *in, int *out, int rows, int cols)
{
    scan_rows<<<rows, cols>>>(in, out, cols);
}
