/* 8-bit floats in and halves out. b is given transposed; n is a multiple of 8, and k of 16. */
#include "transposed.cuh"

#include <cuda_fp8.h>

typedef __nv_fp8_e4m3 fp8;

/* The tensor cores keep about 14 bits of a sum of such products. */
enum { SUM_BITS = 12 };

#ifdef HAVE_CUBLAS
#include <cublasLt.h>

enum { WORKSPACE_BYTES = 32 << 20 };

/* The library's choice of kernel is made beforehand, with the inputs. By default it collects its
 * partial sums in floats, as the exercise must. */
static struct {
    cublasLtHandle_t handle;
    cublasLtMatmulDesc_t product;
    cublasLtMatrixLayout_t a, bt, c;
    cublasLtMatmulHeuristicResult_t choice;
    void *workspace;
} plan;

static void make_plan(int m, int n, int k)
{
    if (plan.handle) {
        require_blas(cublasLtMatrixLayoutDestroy(plan.a));
        require_blas(cublasLtMatrixLayoutDestroy(plan.bt));
        require_blas(cublasLtMatrixLayoutDestroy(plan.c));
    } else {
        const cublasOperation_t transposed = CUBLAS_OP_T;
        require_blas(cublasLtCreate(&plan.handle));
        require_blas(cublasLtMatmulDescCreate(&plan.product, CUBLAS_COMPUTE_32F, CUDA_R_32F));
        require_blas(cublasLtMatmulDescSetAttribute(plan.product, CUBLASLT_MATMUL_DESC_TRANSA,
                                                    &transposed, sizeof transposed));
    }
    require_blas(cublasLtMatrixLayoutCreate(&plan.a, CUDA_R_8F_E4M3, k, m, k));
    require_blas(cublasLtMatrixLayoutCreate(&plan.bt, CUDA_R_8F_E4M3, k, n, k));
    require_blas(cublasLtMatrixLayoutCreate(&plan.c, CUDA_R_16F, n, m, n));
    plan.workspace = case_alloc(WORKSPACE_BYTES);

    const uint64_t bytes = WORKSPACE_BYTES;
    cublasLtMatmulPreference_t wishes;
    int found;
    require_blas(cublasLtMatmulPreferenceCreate(&wishes));
    require_blas(cublasLtMatmulPreferenceSetAttribute(
        wishes, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &bytes, sizeof bytes));
    require_blas(cublasLtMatmulAlgoGetHeuristic(plan.handle, plan.product, plan.bt, plan.a, plan.c,
                                                plan.c, wishes, 1, &plan.choice, &found));
    require_blas(cublasLtMatmulPreferenceDestroy(wishes));
}

static void lt_matmul(const fp8 *a, const fp8 *bt, half *c, int, int, int, float scale)
{
    require_blas(cublasLtMatmul(plan.handle, plan.product, &scale, bt, plan.bt, a, plan.a, &ZERO, c,
                                plan.c, c, plan.c, &plan.choice.algo, plan.workspace,
                                WORKSPACE_BYTES, 0));
}
#endif

static void prepare(Problem *problem, Data data)
{
    prepare_transposed<fp8>(problem, data);
#ifdef HAVE_CUBLAS
    make_plan(problem->size[0], problem->size[1], problem->size[2]);
#endif
}

static void call(EntryPoint entry, const Problem *p)
{
    call_with(entry, p->input[0], p->input[1], p->output, p->size[0], p->size[1], p->size[2], 1.0f);
}

static const Case cases[] = {
    SQUARE_CASES,
    {"3001 x 5000 x 2000", {3001, 5000, 2000}, DATA_UNIFORM},
    {},
};

const Workload workload = {
    LIMIT_TENSOR_FP8,
    cases,
    "cublasLtMatmul",
    IF_CUBLAS(lt_matmul),
    prepare,
    call,
    check_matmul<half, SUM_BITS>,
};
