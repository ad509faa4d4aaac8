/* A word that names a part gives the case to that part. The parts secret and speed list their own
 * cases, under reference/13-homework/repeats/cases. */
#include "judge/suite.h"

static void test_scan(int n)
{
    int *in = INPUT(int, "in", n), *out = OUTPUT(int, "out", n);
    for (int i = 1; i < n; i++)
        out[i] = out[i - 1] + in[i - 1];
    CALL(in, out, n);
}

static void test_repeats(int n, int values)
{
    int *in = INPUT(int, "in", n), *out = OUTPUT(int, "out", n), *count = OUTPUT(int, "count", 1);
    for (int i = 0; i < n; i++)
        in[i] = random_int(1, values);
    for (int i = 0; i + 1 < n; i++)
        if (in[i] == in[i + 1])
            out[(*count)++] = i;
    only_first(out, (size_t)*count);
    CALL(in, out, count, n);
}

SUITE("n=100 scan", "n=1 scan", "n=1000..3000 scan", "n=100 values=3 repeats",
      "n=1000..3000 values=5 repeats")
{
    if (case_has("values"))
        test_repeats(case_size("n"), case_size("values"));
    else
        test_scan(case_size("n"));
}
