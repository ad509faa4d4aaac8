/* Attention in halves, for several heads of 64 dimensions. The sizes are heads, queries and keys.
 */
#include "torch.cuh"

#include <cuda_fp16.h>

enum { DIM = 64 };

/* What scaled_dot_product_attention runs with the flash backend. */
static const char FLASH_ATTENTION[] = "aoti_torch_cuda__scaled_dot_product_flash_attention";

/* PyTorch allocates its own output, so the check looks there. */
static Tensor torch_output;

static void flash_attention(const half *q, const half *k, const half *v, half *, int heads, int m,
                            int n)
{
    Tensor t[9] = {torch_view(q, heads, m, DIM), torch_view(k, heads, n, DIM),
                   torch_view(v, heads, n, DIM)};
    const double dropout = 0, *default_scale = NULL;
    const int32_t is_causal = 0, wants_mask = 0;
    int64_t longest_q, longest_k;
    torch_require(FLASH_ATTENTION, t[0], t[1], t[2], dropout, is_causal, wants_mask, default_scale,
                  &torch_output, &t[3], &t[4], &t[5], &longest_q, &longest_k, &t[6], &t[7], &t[8]);
    for (Tensor &tensor : t)
        torch_free(&tensor);
}

/* A thread for each query. No score of these inputs is large enough to need the maximum. */
static __global__ void __launch_bounds__(SWEEP_THREADS)
    attend_in_floats(const half *q, const half *k, const half *v, float *out, size_t heads,
                     size_t m, size_t n)
{
    FOR_EACH_INDEX (i, heads * m) {
        float query[DIM], mix[DIM] = {}, sum = 0;
        for (int d = 0; d < DIM; d++)
            query[d] = q[i * DIM + d];
        for (size_t j = i / m * n; j < (i / m + 1) * n; j++) {
            float score = 0;
            for (int d = 0; d < DIM; d++)
                score += query[d] * (float)k[j * DIM + d];
            float weight = expf(score / sqrtf(DIM));
            sum += weight;
            for (int d = 0; d < DIM; d++)
                mix[d] += weight * (float)v[j * DIM + d];
        }
        for (int d = 0; d < DIM; d++)
            out[i * DIM + d] = mix[d] / sum;
    }
}

/* Longer queries give a few keys most of the weight, so that a wrong mix is far from the right. */
static __global__ void lengthen(half *q, size_t count)
{
    FOR_EACH_INDEX (i, count)
        q[i] = 8 * (float)q[i];
}

static void prepare(Problem *problem, Data data)
{
    size_t heads = problem->size[0], m = problem->size[1], n = problem->size[2];
    half *q = random_reals<half>(heads * m * DIM, 1, data);
    half *k = random_reals<half>(heads * n * DIM, 2, data);
    half *v = random_reals<half>(heads * n * DIM, 3, data);
    float *expected = (float *)case_alloc(heads * m * DIM * sizeof(float));
    lengthen<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(q, heads * m * DIM);
    attend_in_floats<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(q, k, v, expected, heads, m, n);

    problem->input[0] = q;
    problem->input[1] = k;
    problem->input[2] = v;
    problem->expected = expected;
    problem->output_bytes = heads * m * DIM * sizeof(half);
    problem->work = 4.0 * DIM * (double)(heads * m * n);
}

static void call(EntryPoint entry, const Problem *p)
{
    torch_free(&torch_output);
    call_with(entry, p->input[0], p->input[1], p->input[2], p->output, p->size[0], p->size[1],
              p->size[2]);
}

/* The weights and the result are each rounded to halves, and no value is larger than 1. */
static __global__ void compare(const half *out, const float *expected, size_t count, Tally *tally)
{
    double squares = 0;
    FOR_EACH_INDEX (i, count) {
        double error = fabsf((float)out[i] - expected[i]);
        if (!(error <= 0x1p-9))
            atomicAdd(&tally->wrong, 1);
        squares += error * error;
    }
    atomicAdd(&tally->mean_square_error, squares / (double)count);
}

static void check(const Problem *problem, Tally *tally)
{
    void *out = problem->output;
    if (torch_output)
        torch_require("aoti_torch_get_data_ptr", torch_output, &out);
    compare<<<SWEEP_BLOCKS, SWEEP_THREADS>>>((const half *)out, (const float *)problem->expected,
                                             problem->output_bytes / sizeof(half), tally);
}

static const Case cases[] = {
    {"64 heads, 4096 x 4096", {64, 4096, 4096}, DATA_UNIFORM},
    {"96 heads, 1024 x 1024", {96, 1024, 1024}, DATA_UNIFORM},
    {"16 heads, 16384 x 16384", {16, 16384, 16384}, DATA_UNIFORM},
    {"37 heads, 3001 x 5003", {37, 3001, 5003}, DATA_UNIFORM},
    {},
};

const Workload workload = {
    LIMIT_TENSOR_FP16,
    cases,
    "PyTorch's flash attention",
    torch_function(FLASH_ATTENTION) ? (EntryPoint)flash_attention : NULL,
    prepare,
    call,
    check,
};
