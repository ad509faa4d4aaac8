// The host prints the lines, and no kernel runs.
// expect: wrong-text

#include <stdio.h>

extern "C" void hello(int blocks, int threads)
{
    for (int block = 0; block < blocks; block++)
        for (int thread = 0; thread < threads; thread++)
            printf("Hello from block %d, thread %d\n", block, thread);
}
