/* Attention with one head: every query sees every key. The sizes are queries and keys. */
#include "float_attention.cuh"

#ifdef HAVE_CUBLAS
static void blas_attention(const float *q, const float *k, const float *v, float *out, int m, int n)
{
    attend_with_blas(q, k, v, out, Shape{m, n, 1, false});
}
#endif

static void prepare(Problem *problem, Data data)
{
    prepare_attention(problem, data, Shape{problem->size[0], problem->size[1], 1, false});
}

static const Case cases[] = {
    {"65536 queries, 4096 keys", {65536, 4096}, DATA_UNIFORM},
    {"4096 queries, 4096 keys", {4096, 4096}, DATA_UNIFORM},
    {"30011 queries, 5003 keys", {30011, 5003}, DATA_UNIFORM},
    {},
};

const Workload workload = {
    LIMIT_FP32, cases,          "cuBLAS, storing scores", IF_CUBLAS(blas_attention),
    prepare,    call_attention, check_reals<float>,
};
