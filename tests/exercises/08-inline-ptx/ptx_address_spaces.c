#include "judge/suite.h"
#include "oracle.c"

SUITE("rings=1 steps=1", "rings=2 steps=0", "rings=2 steps=2", "rings=3..6 steps=5..11 budget",
      LARGE("rings=1000 steps=2"), LARGE("rings=1 steps=1000"))
{
    int rings = case_size("rings"), steps = case_size("steps");
    unsigned *in = INPUT(unsigned, "in", rings, RING), *out = OUTPUT(unsigned, "out", rings, RING);

    fill_random(in, 1, 999);
    ptx_address_spaces(in, out, rings, steps);
    CALL(in, out, rings, steps);

    if (case_has("budget")) {
        const char *advice = "Make the access in an asm statement, and name its space.";
        must_feed(out, "asm ld.global", 1, advice);
        must_feed(out, "asm ld.shared", 1, advice);
        at_least(per(executed("asm st.shared"), counted(SHARED_STORES).value, "shared store"), 1,
                 advice);
    }
}
