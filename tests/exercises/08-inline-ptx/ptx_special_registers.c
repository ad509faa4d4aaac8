#include "judge/suite.h"
#include "oracle.c"

/* A real GPU may number its SMs with gaps. */
enum { SIMULATED_SMS = 108, MOST_REAL_SMS = 1024 };

static void check_sms(void *sms, void *blocks)
{
    const unsigned *got = received(sms);
    unsigned limit = on_real_gpu() ? MOST_REAL_SMS : SIMULATED_SMS;
    for (int block = 0; block < *(int *)blocks; block++)
        if (got[block] >= limit)
            reject(sms, block, "%u is not the number of an SM", got[block]);
}

SUITE("blocks=3 width=6 height=10", "blocks=1 width=1 height=1", "blocks=2 width=100 height=1",
      "blocks=2 width=32 height=32", "blocks=120..150 width=9..15 height=5 budget",
      LARGE("blocks=10000 width=3 height=2"))
{
    int blocks = case_size("blocks"), width = case_size("width"), height = case_size("height");
    unsigned *lanes = OUTPUT(unsigned, "lanes", blocks, height, width);
    unsigned *sms = OUTPUT(unsigned, "sms", blocks);

    expected_lanes(lanes, blocks, width, height);
    compare_with(sms, check_sms, &blocks);
    CALL(lanes, sms, blocks, width, height);

    if (case_has("budget")) {
        must_feed(lanes, "asm *.%laneid", 1, "Store what an asm statement reads from %laneid.");
        must_feed(sms, "asm *.%smid", 1, "Store what an asm statement reads from %smid.");
    }
}
