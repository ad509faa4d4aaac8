// Blocks are numbered from 0.
// expect: out-of-bounds

__global__ void sign_in(int *block_of, int *thread_of)
{
    int i = (blockIdx.x + 1) * blockDim.x + threadIdx.x;
    block_of[i] = blockIdx.x; // <- here
    thread_of[i] = threadIdx.x;
}

extern "C" void thread_index(int *block_of, int *thread_of, int blocks, int threads)
{
    sign_in<<<blocks, threads>>>(block_of, thread_of);
}
