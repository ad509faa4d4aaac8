/* Causal attention. The sizes are tokens and heads, and only the pairs that are seen count as work.
 */
#include "float_attention.cuh"

#ifdef HAVE_CUBLAS
static void blas_attention(const float *q, const float *k, const float *v, float *out, int n,
                           int heads)
{
    attend_with_blas(q, k, v, out, Shape{n, n, heads, true});
}
#endif

static void prepare(Problem *problem, Data data)
{
    int n = problem->size[0], heads = problem->size[1];
    prepare_attention(problem, data, Shape{n, n, heads, true});
}

static const Case cases[] = {
    {"2048 tokens, 64 heads", {2048, 64}, DATA_UNIFORM},
    {"1024 tokens, 12 heads", {1024, 12}, DATA_UNIFORM},
    {"3001 tokens, 25 heads", {3001, 25}, DATA_UNIFORM},
    {},
};

const Workload workload = {
    LIMIT_FP32, cases,          "cuBLAS, storing scores", IF_CUBLAS(blas_attention),
    prepare,    call_attention, check_reals<float>,
};
