#include "basics.h"
#include "oracle.c"

SUITE("blocks=2 threads=3", "blocks=1 threads=1", "blocks=7 threads=1",
      "blocks=3..6 threads=33..70", "blocks=1024 threads=2", "blocks=2 threads=1024")
{
    int blocks = case_size("blocks"), threads = case_size("threads");

    hello(blocks, threads, expect_line);
    CALL(blocks, threads);

    launched_once_as(blocks, threads);
}
