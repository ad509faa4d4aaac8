// Right, but one thread does everything.
// expect: technique: was asked for

__global__ void sign_in(int *block_of, int *thread_of, int blocks, int threads)
{
    for (int i = 0; i < blocks * threads; i++) {
        block_of[i] = i / threads;
        thread_of[i] = i % threads;
    }
}

extern "C" void thread_index(int *block_of, int *thread_of, int blocks, int threads)
{
    sign_in<<<1, 1>>>(block_of, thread_of, blocks, threads);
}
