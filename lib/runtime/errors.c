/* Refusals, the last error, and the names and texts of errors. */
#include "runtime/standin.h"

#include "lib/runtime/error_table.h"

static const char unknown[] = "unrecognized error code";

int enforce(const char *api, const Rule *rules, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (rules[i].is_broken)
            return REFUSE_AS(api, rules[i].refusal);
    return 0;
}

cudaError_t cudaPeekAtLastError(void)
{
    if (last_error)
        forward(CALL(REQUEST_ERROR_READ, NO_ARGUMENTS));
    return last_error;
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t error = cudaPeekAtLastError();
    last_error = cudaSuccess;
    return error;
}

const char *cudaGetErrorName(cudaError_t error)
{
    return error < ERROR_CODES && runtime_errors[error].name ? runtime_errors[error].name : unknown;
}

const char *cudaGetErrorString(cudaError_t error)
{
    return error < ERROR_CODES && runtime_errors[error].text ? runtime_errors[error].text : unknown;
}

CUresult cuGetErrorName(CUresult error, const char **pStr)
{
    *pStr = error < ERROR_CODES ? driver_errors[error] : NULL;
    return *pStr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult error, const char **pStr)
{
    CUresult status = cuGetErrorName(error, pStr);
    if (status == CUDA_SUCCESS)
        *pStr = cudaGetErrorString((cudaError_t)error);
    return status;
}
