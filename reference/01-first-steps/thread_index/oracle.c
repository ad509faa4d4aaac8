static void thread_index(int *block_of, int *thread_of, int blocks, int threads)
{
    for (int i = 0; i < blocks * threads; i++) {
        block_of[i] = i / threads;
        thread_of[i] = i % threads;
    }
}
