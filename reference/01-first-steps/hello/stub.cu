// Make every thread say hello. The lesson is in README.md.

#include <stdio.h>

__global__ void greet(void)
{
    // TODO: print "Hello from block B, thread T" and a newline, with this thread's numbers.
}

extern "C" void hello(int blocks, int threads)
{
    // TODO: launch greet on `blocks` blocks of `threads` threads, and wait for it.
}
