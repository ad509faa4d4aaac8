// Give every thread an element of its own. The lesson is in README.md.

__global__ void sign_in(int *block_of, int *thread_of)
{
    // TODO: compute this thread's global index, and store its two numbers there.
}

extern "C" void thread_index(int *block_of, int *thread_of, int blocks, int threads)
{
    // TODO: launch sign_in.
}
