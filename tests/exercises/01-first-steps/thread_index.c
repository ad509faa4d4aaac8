#include "basics.h"
#include "oracle.c"

SUITE("blocks=3 threads=4", "blocks=1 threads=1", "blocks=40 threads=1", "blocks=2 threads=1024",
      "blocks=5..20 threads=33..200", LARGE("blocks=1024 threads=1024"))
{
    int blocks = case_size("blocks"), threads = case_size("threads");
    int *block_of = OUTPUT(int, "block_of", blocks *threads);
    int *thread_of = OUTPUT(int, "thread_of", blocks *threads);

    thread_index(block_of, thread_of, blocks, threads);
    CALL(block_of, thread_of, blocks, threads);

    launched_once_as(blocks, threads);
}
