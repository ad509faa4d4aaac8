/* What the workloads share that attend in floats: inputs, expected values and the peer, which is
 * two products by cuBLAS with the matrix of scores between them. */
#ifndef WARPSCHOOL_FLOAT_ATTENTION_CUH
#define WARPSCHOOL_FLOAT_ATTENTION_CUH

#include "blas.cuh"
#include "mixing.cuh"
#include "rows.cuh"

enum { DIM = 32 };

/* Queries are m x heads x DIM, and keys and values n x heads x DIM. */
struct Shape {
    int m, n, heads;
    bool is_causal;

    __device__ size_t keys_seen_by(size_t query) const
    {
        return is_causal ? query + 1 : n;
    }
};

static float *scores; /* heads x m x n; allocated with the inputs */

static __global__ void work_out(const float *q, const float *k, const float *v, Expected *out,
                                Shape shape)
{
    FOR_EACH_INDEX (i, (size_t)shape.m * shape.heads) {
        auto offset_of = [&](size_t key) { return (key * shape.heads + i % shape.heads) * DIM; };
        expect_mix<DIM>(&q[i * DIM], k, v, shape.keys_seen_by(i / shape.heads), offset_of,
                        &out[i * DIM]);
    }
}

static void prepare_attention(Problem *problem, Data data, Shape shape)
{
    size_t m = shape.m, n = shape.n, width = shape.heads * DIM;
    float *q = random_reals<float>(m * width, 1, data),
          *k = random_reals<float>(n * width, 2, data);
    float *v = random_reals<float>(n * width, 3, data);
    work_out<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(q, k, v, expect_reals<float>(problem, m * width),
                                              shape);
    set_inputs(problem, q, k, v);
    scores = (float *)case_alloc(shape.heads * m * n * sizeof(float));
    problem->work = (shape.is_causal ? 2.0 : 4.0) * (double)(m * n * width);
}

#ifdef HAVE_CUBLAS
static __global__ void softmax_in_place(float *all, Shape shape)
{
    FOR_EACH_ROW (row, (size_t)shape.heads * shape.m) {
        float *x = &all[row * shape.n];
        size_t seen = shape.keys_seen_by(row % shape.m);
        /* These scores are small, so the peer is spared the pass that finds their maximum. */
        float share = 1 / (float)sum_over_row(seen, [&](size_t col) { return __expf(x[col]); });
        FOR_EACH_COLUMN (col, shape.n)
            x[col] = col < seen ? __expf(x[col]) * share : 0;
    }
}

static void attend_with_blas(const float *q, const float *k, const float *v, float *out,
                             Shape shape)
{
    int m = shape.m, n = shape.n, width = shape.heads * DIM;
    long long per_head = (long long)m * n;
    float scale = 1 / sqrtf(DIM);
    require_blas(cublasSgemmStridedBatched(blas(), CUBLAS_OP_T, CUBLAS_OP_N, n, m, DIM, &scale, k,
                                           width, DIM, q, width, DIM, &ZERO, scores, n, per_head,
                                           shape.heads));
    softmax_in_place<<<SWEEP_BLOCKS, SWEEP_THREADS>>>(scores, shape);
    require_blas(cublasSgemmStridedBatched(blas(), CUBLAS_OP_N, CUBLAS_OP_N, DIM, m, n, &ONE, v,
                                           width, DIM, scores, n, per_head, &ZERO, out, width, DIM,
                                           shape.heads));
}
#endif

static void call_attention(EntryPoint entry, const Problem *p)
{
    call_with(entry, p->input[0], p->input[1], p->input[2], p->output, p->size[0], p->size[1]);
}

#endif
