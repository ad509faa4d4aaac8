/* cuBLAS's helper functions: its handle, and its copies. */
#include "device/libraries/blas.h"

#include "device/stream.h"

#include <string.h>

enum { MAJOR = CUDART_VERSION / 1000, VERSION = MAJOR * 10000 };

static const struct {
    const char *name, *text;
} statuses[] = {
    [0] = {"CUBLAS_STATUS_SUCCESS", "success"},
    [1] = {"CUBLAS_STATUS_NOT_INITIALIZED", "the library was not initialized"},
    [3] = {"CUBLAS_STATUS_ALLOC_FAILED", "the resource allocation failed"},
    [7] = {"CUBLAS_STATUS_INVALID_VALUE",
           "an unsupported value or parameter was passed to the function"},
    [8] = {"CUBLAS_STATUS_ARCH_MISMATCH",
           "the function requires an architectural feature absent from the device"},
    [11] = {"CUBLAS_STATUS_MAPPING_ERROR", "an access to GPU memory space failed"},
    [13] = {"CUBLAS_STATUS_EXECUTION_FAILED", "the function failed to launch on the GPU"},
    [14] = {"CUBLAS_STATUS_INTERNAL_ERROR", "an internal operation failed"},
    [15] = {"CUBLAS_STATUS_NOT_SUPPORTED", "the requested functionality is not supported"},
    [16] = {"CUBLAS_STATUS_LICENSE_ERROR", "the license check failed"},
};

static const char *status_name(int status)
{
    return statuses[status].name;
}

static cudaError_t describe_status(Call *call)
{
    uint32_t status = (uint32_t)call_word(call, 0);
    const char *text = status >= G_N_ELEMENTS(statuses) || !statuses[status].name
                           ? "unrecognized status"
                       : call_variant(call) ? statuses[status].text
                                            : statuses[status].name;
    return call_give(call, text, strlen(text) + 1, &call->results[LIBRARY_RESULT]);
}

/* ---- The handle ---- */

static cudaError_t create(Call *call)
{
    uint64_t number =
        library_handle_number(call, library_handle_new(call, sizeof(BlasHandle), NULL));
    return call_write(call, "handle", call_word(call, 0), &number, sizeof number);
}

static cudaError_t succeed(G_GNUC_UNUSED Call *call)
{
    return cudaSuccess;
}

/* NVIDIA promises that this waits for the device. */
static cudaError_t destroy(Call *call)
{
    cudaError_t error = serve_library_destroy(call);
    return error ? error : call_wait(call, &call->context->all_work, succeed);
}

static cudaError_t get_stream(Call *call)
{
    const LibraryHandle *handle = library_handle_find(call);
    return handle ? call_write(call, "streamId", call_word(call, 1), &handle->stream,
                               sizeof handle->stream)
                  : BAD_HANDLE;
}

static cudaError_t set_setting(Call *call)
{
    static const int32_t highest[BLAS_SETTINGS] = {
        [POINTER_MODE] = 1, [MATH_MODE] = 31, [ATOMICS_MODE] = 1, [SM_COUNT_TARGET] = INT32_MAX};
    BlasHandle *handle = library_handle_find(call);
    if (!handle)
        return BAD_HANDLE;
    int32_t value = (int32_t)call_word(call, 1);
    cudaError_t error =
        OBEYS(call, {value < 0 || value > highest[call_variant(call)], CUBLAS_STATUS_INVALID_VALUE,
                     "the value is out of range", "pass one of the documented constants"});
    if (!error)
        handle->settings[call_variant(call)] = value;
    return error;
}

static cudaError_t get_setting(Call *call)
{
    const BlasHandle *handle = library_handle_find(call);
    return handle ? call_write(call, "the result", call_word(call, 1),
                               &handle->settings[call_variant(call)], sizeof(int32_t))
                  : BAD_HANDLE;
}

static cudaError_t get_version(Call *call)
{
    return call_write(call, "version", call_word(call, 1), &(int32_t){VERSION}, sizeof(int32_t));
}

static cudaError_t get_runtime_version(Call *call)
{
    call->results[LIBRARY_RESULT] = CUDART_VERSION;
    return cudaSuccess;
}

/* ---- Copies ---- */

enum { COPIES_MATRIX = 1 << 0, COPIES_TO_HOST = 1 << 1, IS_ASYNC = 1 << 2, IS_WIDE = 1 << 3 };

/* A vector is copied as a matrix of one row, whose leading dimension is its increment. */
static cudaError_t copy(Call *call)
{
    int variant = call_variant(call);
    bool is_wide = variant & IS_WIDE;
    size_t next = 0;
    int64_t rows = variant & COPIES_MATRIX ? call_integer(call, next++, is_wide) : 1;
    int64_t columns = call_integer(call, next++, is_wide);
    int64_t size = call_integer(call, next++, is_wide);
    int64_t from_step = call_integer(call, next + 1, is_wide);
    int64_t to_step = call_integer(call, next + 3, is_wide);
    const char *order = "the order is the count, the size of an element, then the source and the "
                        "destination, each with its step in elements";
    cudaError_t error = OBEYS(
        call, {rows < 0 || columns < 0, CUBLAS_STATUS_INVALID_VALUE, "a count is negative", order},
        {size <= 0, CUBLAS_STATUS_INVALID_VALUE, "the size of an element is not positive", order},
        {from_step <= 0 || to_step <= 0, CUBLAS_STATUS_INVALID_VALUE, "a step is not positive",
         order},
        {columns > 0 && (from_step < rows || to_step < rows), CUBLAS_STATUS_MAPPING_ERROR,
         "a leading dimension is less than the number of rows",
         "cuBLAS is column-major: a leading dimension is the distance between columns"});
    if (error)
        return error;
    call_would_fail_with(call, CUBLAS_STATUS_MAPPING_ERROR);
    if (call->context->sticky)
        return call->context->sticky;

    Arguments *arguments = &call->request.arguments;
    bool is_dense = from_step == rows && to_step == rows;
    uint64_t width = (uint64_t)rows * (uint64_t)size * (is_dense ? (uint64_t)columns : 1);
    arguments->transfer.from = call_word(call, next);
    arguments->transfer.to = call_word(call, next + 2);
    arguments->transfer.width = width;
    arguments->transfer.rows = is_dense ? 1 : (uint64_t)columns;
    arguments->transfer.from_pitch = is_dense ? width : (uint64_t)from_step * (uint64_t)size;
    arguments->transfer.to_pitch = is_dense ? width : (uint64_t)to_step * (uint64_t)size;
    arguments->transfer.direction =
        variant & COPIES_TO_HOST ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice;
    arguments->transfer.is_async = (variant & IS_ASYNC) != 0;
    arguments->transfer.stream = variant & IS_ASYNC ? call_word(call, next + 4) : 0;
    call->request.kind = REQUEST_COPY;
    call->log->kind = CALL_COPY;
    return serve_copy(call);
}

#define COPIES(name, variant)                                          \
    {name, copy, variant}, {name "Async", copy, (variant) | IS_ASYNC}, \
        {name "_64", copy, (variant) | IS_WIDE},                       \
    {                                                                  \
        name "Async_64", copy, (variant) | IS_ASYNC | IS_WIDE          \
    }
#define SETTING(name, setting)           \
    {"Set" name, set_setting, setting},  \
    {                                    \
        "Get" name, get_setting, setting \
    }

static const LibraryFunction functions[] = {
    {"Create_v2", create, 0},
    {"Destroy_v2", destroy, 0},
    {"SetStream_v2", serve_library_set_stream, 0},
    {"GetStream_v2", get_stream, 0},
    {"SetWorkspace_v2", serve_library_hint, 0},
    {"GetVersion_v2", get_version, 0},
    {"GetProperty", serve_library_property, MAJOR},
    {"GetCudartVersion", get_runtime_version, 0},
    {"GetStatusName", describe_status, false},
    {"GetStatusString", describe_status, true},
    SETTING("PointerMode_v2", POINTER_MODE),
    SETTING("MathMode", MATH_MODE),
    SETTING("AtomicsMode", ATOMICS_MODE),
    SETTING("SmCountTarget", SM_COUNT_TARGET),
    COPIES("SetVector", 0),
    COPIES("GetVector", COPIES_TO_HOST),
    COPIES("SetMatrix", COPIES_MATRIX),
    COPIES("GetMatrix", COPIES_MATRIX | COPIES_TO_HOST),
    {0},
};

const Library cublas_library = {
    .prefix = "cublas",
    .handle_noun = "handle",
    .handle_fix = "call cublasCreate(&handle) first: declaring the variable is not enough",
    .functions = functions,
    .serve_other = serve_blas_routine,
    .status_name = status_name,
    .bad_handle = CUBLAS_STATUS_NOT_INITIALIZED,
    .bad_value = CUBLAS_STATUS_INVALID_VALUE,
    .failed = CUBLAS_STATUS_EXECUTION_FAILED,
};
