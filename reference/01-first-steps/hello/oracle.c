static void hello(int blocks, int threads, void (*print_line)(const char *format, ...))
{
    for (int block = 0; block < blocks; block++)
        for (int thread = 0; thread < threads; thread++)
            print_line("Hello from block %d, thread %d", block, thread);
}
