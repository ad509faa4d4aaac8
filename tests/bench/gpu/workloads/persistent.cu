/* The product of wgmma.cu, by at most one block for each multiprocessor. */
#include "transposed.cuh"

#ifdef HAVE_CUBLAS
static void any_blocks(const half *a, const half *bt, half *c, int m, int n, int k, int)
{
    blas_gemm(a, bt, c, m, n, k);
}
#endif

static void call(EntryPoint entry, const Problem *p)
{
    static const int blocks = device_attribute(cudaDevAttrMultiProcessorCount);
    call_with(entry, p->input[0], p->input[1], p->output, p->size[0], p->size[1], p->size[2],
              blocks);
}

static const Case cases[] = {
    SQUARE_CASES,
    {"3001 x 5000 x 2008", {3001, 5000, 2008}, DATA_UNIFORM},
    {},
};

const Workload workload = {
    LIMIT_TENSOR_FP16,        cases, "cublasGemmEx",     IF_CUBLAS(any_blocks),
    prepare_transposed<half>, call,  check_matmul<half>,
};
