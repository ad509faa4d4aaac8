#include "judge/suite.h"
#include "oracle.c"

static double element_at(size_t i, const void *in)
{
    return ((const float *)in)[i];
}

SUITE("rows=70 cols=300 budget", "rows=1 cols=4", "rows=300 cols=8", "rows=256 cols=256",
      LARGE("rows=1000..1100 cols=1500..1600/4"), SAMPLED("rows=100000 cols=10000"),
      SAMPLED("rows=10000 cols=100000"))
{
    int rows = case_size("rows"), cols = case_size("cols");
    float *in = INPUT(float, "in", rows, cols), *out = OUTPUT(float, "out", rows, cols);

    if (case_is_sampled())
        expect_each(out, element_at, in);
    else
        tma_copy(in, out, rows, cols);
    CALL(in, out, rows, cols);

    if (case_has("budget")) {
        const char *advice = "Have the copy engine both load and store each box.";
        at_least(executed("cp.async.bulk.tensor.2d.mbarrier::complete_tx::bytes"), 1, advice);
        at_least(executed("cp.async.bulk.tensor.2d.bulk_group"), 1, advice);
        at_most(executed("ld.global|st.global"), 0, advice);
    }
}
