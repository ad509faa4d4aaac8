// The global index gives each thread an element of its own, so no thread has to wait for another.

__global__ void sign_in(int *block_of, int *thread_of)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    block_of[i] = blockIdx.x;
    thread_of[i] = threadIdx.x;
}

extern "C" void thread_index(int *block_of, int *thread_of, int blocks, int threads)
{
    sign_in<<<blocks, threads>>>(block_of, thread_of);
}
