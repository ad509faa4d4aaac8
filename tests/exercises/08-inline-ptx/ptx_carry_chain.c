#include "judge/suite.h"
#include "oracle.c"

SUITE("n=40", "n=1", "n=600..900 budget", LARGE("n=100000"))
{
    int n = case_size("n");
    unsigned *a = INPUT(unsigned, "a", n, WORDS), *b = INPUT(unsigned, "b", n, WORDS);
    unsigned *sums = OUTPUT(unsigned, "sums", n, WORDS), *carries = OUTPUT(unsigned, "carries", n);

    /* Words that add up to all ones pass a carry on, which random words never do. */
    for (int word = 0; word < n * WORDS; word++)
        if (random_int(0, 1))
            b[word] = ~a[word];

    ptx_carry_chain(a, b, sums, carries, n);
    CALL(a, b, sums, carries, n);

    if (case_has("budget")) {
        const char *advice = "Pass the carry from word to word with add.cc and addc.";
        must_feed(sums, "asm addc", 0.5, advice);
        must_pass_through(carries, a, "asm addc", advice);
    }
}
