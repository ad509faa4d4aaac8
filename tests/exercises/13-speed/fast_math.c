#include "judge/suite.h"
#include "oracle.c"

typedef struct {
    const float *microphones, *speakers;
    int count;
    float falloff;
} Room;

static double heard_by(size_t i, const void *data)
{
    const Room *room = data;
    return heard_at(room->microphones[i], room->speakers, room->count, room->falloff);
}

SUITE("n=40 count=5", "n=1 count=1", "n=257 count=2", "n=20..30 count=33..70",
      LARGE("n=300 count=1000"), SAMPLED("n=10000000 count=64 timed"))
{
    int n = case_size("n"), count = case_size("count");
    float *microphones = INPUT(float, "microphones", n);
    float *speakers = INPUT(float, "speakers", count), *heard = OUTPUT(float, "heard", n);
    float falloff = (float)random_real(0.5, 2);

    Room room = {microphones, speakers, count, falloff};
    expect_each(heard, heard_by, &room);
    within(heard, 1e-4 * count, 0);
    CALL(microphones, speakers, heard, n, count, falloff);

    if (case_has("timed"))
        time_at_most(1600, "Keep to floats, and use the intrinsics for the sine and the power.");
}
