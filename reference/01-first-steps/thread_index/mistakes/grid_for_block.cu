// The blocks before this one hold blockDim.x threads each, not gridDim.x.
// expect: race

__global__ void sign_in(int *block_of, int *thread_of)
{
    int i = blockIdx.x * gridDim.x + threadIdx.x;
    block_of[i] = blockIdx.x;
    thread_of[i] = threadIdx.x;
}

extern "C" void thread_index(int *block_of, int *thread_of, int blocks, int threads)
{
    sign_in<<<blocks, threads>>>(block_of, thread_of);
}
