// Add two vectors, one element per thread. The lesson is in README.md.

__global__ void add_kernel(const float *a, const float *b, float *c, int n)
{
    // TODO: find this thread's element and, if it exists, add it.
}

extern "C" void vector_add(const float *a, const float *b, float *c, int n)
{
    // TODO: launch add_kernel with enough blocks to cover n elements.
}
