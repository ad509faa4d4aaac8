#include "basics.h"
#include "oracle.c"

typedef struct {
    const float *particles;
    size_t n;
} Problem;

static double z_at(size_t i, const void *data)
{
    const Problem *p = data;
    return p->particles[i * FIELDS + FIELD_Z];
}

static double vz_at(size_t i, const void *data)
{
    const Problem *p = data;
    return p->particles[i * FIELDS + FIELD_VZ];
}

static double height_at(size_t i, const void *data)
{
    const Problem *p = data;
    size_t frame = i / p->n, particle = i % p->n;
    return z_at(particle, p) + (double)frame * vz_at(particle, p);
}

SUITE("n=100 frames=3", "n=1 frames=1", "n=1100 frames=2", "n=5 frames=70",
      "n=256..512/32 frames=48..64 budget", LARGE("n=3 frames=1000"),
      SAMPLED("n=10000000 frames=100"))
{
    int n = case_size("n"), frames = case_size("frames");
    float *particles = INPUT(float, "particles", n, FIELDS);
    float *z = OUTPUT(float, "z", n), *vz = OUTPUT(float, "vz", n);
    float *heights = OUTPUT(float, "heights", frames, n);

    Problem problem = {particles, n};
    if (case_is_sampled()) {
        expect_each(z, z_at, &problem);
        expect_each(vz, vz_at, &problem);
        expect_each(heights, height_at, &problem);
    } else {
        struct_of_arrays(particles, z, vz, heights, n, frames);
    }
    within(heights, sum_tolerance(frames + 1, frames), 0); /* vz may be added frame by frame */
    CALL(particles, z, vz, heights, n, frames);

    if (case_has("budget")) {
        at_most(per_32(counted(GLOBAL_LOAD_SECTORS), frames * n), 24,
                "Read the structs only once. In the frames, read the arrays z and vz.");
        at_most(per_32(counted(GLOBAL_STORE_SECTORS), frames * n), 8,
                "Give neighbouring threads neighbouring particles of one frame.");
        spread_beyond_a_warp();
    }
}
