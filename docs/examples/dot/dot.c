/* A float dot product, held to the error that its arithmetic allows. It needs no CUDA. */
#include <stdio.h>
#include <warpschool.h>

enum { COUNT = 1000 };

int main(void)
{
    float x[COUNT], y[COUNT], sum = 0;
    WsRandom random = ws_random_new(1, "dot");
    ws_fill_floats(&random, x, COUNT, 0, 1);
    ws_fill_floats(&random, y, COUNT, 0, 1);

    double exact = 0;
    for (int i = 0; i < COUNT; i++) {
        sum += x[i] * y[i];
        exact += (double)x[i] * y[i];
    }
    bool is_close = ws_close(sum, exact, (WsTolerance){ws_sum_error_bound(COUNT, exact), 0});
    printf("%f is %s %f\n", sum, is_close ? "close to" : "far from", exact);
    return !is_close;
}
