#include "judge/suite.h"
#include "oracle.c"

SUITE("m=5 n=7 k=3 pitch=4", "m=1 n=1 k=1 pitch=1", "m=16 n=16 k=16 pitch=16",
      "m=9 n=2 k=31 pitch=31", "m=40..90 n=100..130 k=10..30 pitch=31..99",
      LARGE("m=8192 n=3 k=2 pitch=5"), LARGE("m=3 n=8192 k=2 pitch=2"),
      LARGE("m=2 n=3 k=8192 pitch=16384"))
{
    int m = case_size("m"), n = case_size("n"), k = case_size("k"), pitch = case_size("pitch");
    float *x = INPUT(float, "x", m, pitch), *w = INPUT(float, "w", n, k);
    float *y = OUTPUT(float, "y", m, n);

    double *tolerance = tolerances(y);
    linear_layer(x, w, y, tolerance, m, n, k, pitch);
    for (int i = 0; i < m * n; i++)
        tolerance[i] = sum_tolerance(k + 1, tolerance[i]);
    CALL(x, w, y, m, n, k, pitch);

    const char *one_call = "One cublasSgemm can do it all: ask it for the transpose of y.";
    at_most(counted(LAUNCHES), 0, one_call);
    at_most(counted(LIBRARY_CALLS), 1, one_call);
    at_least(counted(LIBRARY_CALLS), 1, one_call);
    at_most(
        counted(PEAK_ALLOCATED_BYTES), 0,
        "Copy nothing: a leading dimension and CUBLAS_OP_T describe each matrix where it lies.");
}
