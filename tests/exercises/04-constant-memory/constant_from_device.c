#include "basics.h"
#include "oracle.c"

#include <string.h>

static const char *last_kernel(void)
{
    const Operation *launch = last_operation(OP_LAUNCH);
    return launch ? launch->kernel : "none";
}

typedef struct {
    const float *volumes, *tracks;
    int count, n;
} Problem;

static double mix_at(size_t i, const void *data)
{
    const Problem *p = data;
    float samples[p->count], mix;
    for (int k = 0; k < p->count; k++)
        samples[k] = p->tracks[(size_t)k * p->n + i];
    mix_tracks(p->volumes, samples, &mix, p->count, 1);
    return mix;
}

SUITE("count=3 n=100", "count=1 n=1", "count=32 n=257", "count=5..31 n=1100..1500 budget",
      SAMPLED("count=32 n=30000000"))
{
    int count = case_size("count"), n = case_size("n");
    float *volumes = INPUT(float, "volumes", count), *tracks = INPUT(float, "tracks", count, n);
    float *mix = OUTPUT(float, "mix", n);
    fill_random(volumes, 0.5, 10);

    Problem problem = {volumes, tracks, count, n};
    if (case_is_sampled())
        expect_each(mix, mix_at, &problem);
    else
        mix_tracks(volumes, tracks, mix, count, n);
    within(mix, sum_tolerance(2 * count + 4, 1), 0); /* the shares add up to 1 */
    CALL(volumes, tracks, mix, count, n);

    if (case_has("budget")) {
        const char *advice = "Copy the shares into `shares`, and let blend do the mixing.";
        comes_from_constant_memory(mix, advice);
        technique(strcmp(last_kernel(), "blend") == 0, advice, "the last kernel launched was %s",
                  last_kernel());
        const Operation *down = last_operation(OP_COPY_TO_HOST),
                        *up = last_operation(OP_COPY_TO_DEVICE);
        technique(!down || !up || up < down, "Copy with cudaMemcpyDeviceToDevice.",
                  "the shares make a detour through the host");
    }
}
