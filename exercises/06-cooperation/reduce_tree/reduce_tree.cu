// Sum an array with a tree. The lesson is in README.md.

#define BLOCK 256

// Block b leaves the sum of its share of in[] in sums[b].
__global__ void block_sums(const float *in, float *sums, int n)
{
    // TODO: add up this thread's share, then join the block's sums with a tree.
}

extern "C" void reduce_tree(const float *in, float *total, int n)
{
    // TODO: reduce in[] to one sum per block, and then those to *total.
}
