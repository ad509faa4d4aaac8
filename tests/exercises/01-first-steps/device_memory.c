#include "judge/suite.h"
#include "oracle.c"

SUITE("n=100", "n=1", "n=0", "n=257", "n=3000..6000", LARGE("n=2000000 long"))
{
    int n = case_size("n");
    float *celsius = on_host(INPUT(float, "celsius", n));
    float *fahrenheit = on_host(OUTPUT(float, "fahrenheit", n));
    fill_random(celsius, -50, 100);

    device_memory(celsius, fahrenheit, n);
    within(fahrenheit, sum_tolerance(4, 212), 0);
    CALL(celsius, fahrenheit, n);

    if (!case_has("long"))
        must_come_from_device(fahrenheit, "fma|add.f32|add.f64");
    at_most(counted(LEAKED_ALLOCATIONS), 0, "Call cudaFree for every cudaMalloc.");
}
