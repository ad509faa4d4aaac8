// Steps to the block's part of each array first.

__global__ void sign_in(int *block_of, int *thread_of)
{
    size_t before = (size_t)blockDim.x * blockIdx.x;
    (block_of + before)[threadIdx.x] = blockIdx.x;
    (thread_of + before)[threadIdx.x] = threadIdx.x;
}

extern "C" void thread_index(int *block_of, int *thread_of, int blocks, int threads)
{
    sign_in<<<blocks, threads>>>(block_of, thread_of);
}
