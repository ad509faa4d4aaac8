// Reverse each row through shared memory. The lesson is in README.md.

#define MAX_COLS 1024

__global__ void reverse_rows(int *data, int cols)
{
    // TODO: bring this block's row into shared memory, wait, and write it back reversed.
}

extern "C" void reverse(int *data, int rows, int cols)
{
    // TODO: launch a block for each row.
}
