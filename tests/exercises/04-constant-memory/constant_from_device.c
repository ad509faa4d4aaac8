#include "basics.h"
#include "oracle.c"

#include <string.h>

static const char *last_kernel(void)
{
    size_t count;
    const Operation *all = operations(&count);
    while (count-- > 0)
        if (all[count].kind == OP_LAUNCH)
            return all[count].kernel;
    return "none";
}

SUITE("count=3 n=100", "count=1 n=1", "count=32 n=257", "count=5..31 n=1100..1500 budget")
{
    int count = case_size("count"), n = case_size("n");
    float *volumes = INPUT(float, "volumes", count), *tracks = INPUT(float, "tracks", count, n);
    float *mix = OUTPUT(float, "mix", n);
    fill_random(volumes, 0.5, 10);

    mix_tracks(volumes, tracks, mix, count, n);
    within(mix, sum_tolerance(2 * count + 4, 1), 0); /* the shares add up to 1 */
    CALL(volumes, tracks, mix, count, n);

    if (case_has("budget")) {
        const char *advice = "Copy the shares into `shares`, and let blend do the mixing.";
        comes_from_constant_memory(mix, advice);
        technique(strcmp(last_kernel(), "blend") == 0, advice, "the last kernel launched was %s",
                  last_kernel());
    }
}
