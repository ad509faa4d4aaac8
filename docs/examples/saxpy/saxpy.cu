/* y = a x + y, on seeded data, timed, and compared with the same sum in double. */
#include <stdio.h>
#include <warpschool_cuda.h>

enum { COUNT = 10000, BLOCK = 256 };

__global__ void saxpy(float a, const float *x, float *y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = a * x[i] + y[i];
}

int main(void)
{
    const float a = 3;
    float *x, *y;
    WS_CHECK(cudaMallocManaged(&x, COUNT * sizeof *x));
    WS_CHECK(cudaMallocManaged(&y, COUNT * sizeof *y));

    WsRandom random = ws_random_new(1, "saxpy");
    ws_fill_floats(&random, x, COUNT, -1, 1);
    ws_fill_floats(&random, y, COUNT, -1, 1);
    static double expected[COUNT];
    for (int i = 0; i < COUNT; i++)
        expected[i] = (double)a * x[i] + y[i];

    WsTimer timer = ws_timer_start(0);
    saxpy<<<(COUNT + BLOCK - 1) / BLOCK, BLOCK>>>(a, x, y, COUNT);
    double seconds = ws_timer_stop(timer);
    WS_CHECK_LAUNCH();

    WsTolerance tolerance = {ws_sum_error_bound(2, a + 1), 0};
    WsComparison result = ws_compare_floats(y, expected, COUNT, tolerance);
    printf("%zu of %d wrong, in %g s\n", result.mismatches, COUNT, seconds);

    WS_CHECK(cudaFree(x));
    WS_CHECK(cudaFree(y));
    return result.mismatches != 0;
}
