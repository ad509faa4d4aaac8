/* NVIDIA's libraries on the simulator. They are machine code, so their calls are served here: each
 * is checked, described as a Job, and queued like a kernel. Other libraries do the arithmetic.
 *
 *     cublas.c, cufft.c, curand.c    handles and calls
 *     blas_*.c                       cuBLAS's routines: a table, its checks, and OpenBLAS
 *     job.c, operands.c              a job as work in a stream, and its arrays in device memory
 *
 * The libraries' headers may be absent, so the few constants that are needed are spelled out. */
#ifndef WARPSCHOOL_DEVICE_LIBRARIES_LIBRARY_H
#define WARPSCHOOL_DEVICE_LIBRARIES_LIBRARY_H

#include "device/errors.h"
#include "device/handles.h"
#include "runtime/libraries.h"

typedef struct {
    const char *name; /* without the library's prefix */
    Service *serve;
    int variant; /* for a service that has several names: see call_variant */
} LibraryFunction;

typedef struct {
    const char *prefix;
    const char *handle_noun, *handle_fix;
    const LibraryFunction *functions; /* up to one with no name */
    Service *serve_other;             /* may be NULL */
    const char *(*status_name)(int status);
    int bad_handle, bad_value, failed; /* statuses */
} Library;

extern const Library cublas_library, cufft_library, curand_library;

/* ---- Arguments ---- */

const LibraryRequest *call_request(const Call *call);
const char *call_function(const Call *call); /* its whole name, but for the prefix */
int call_variant(const Call *call);

static inline uint64_t call_word(const Call *call, size_t index)
{
    return call_request(call)->words[index];
}

/* An int, or an int64_t if the function is wide. */
static inline int64_t call_integer(const Call *call, size_t index, bool is_wide)
{
    return is_wide ? (int64_t)call_word(call, index) : (int32_t)call_word(call, index);
}

/* ---- Failing ---- */

/* The status that the function returns, and that a finding names, if the call now fails. */
void call_would_fail_with(Call *call, int status);

#define reject(call, status, ...) \
    (call_would_fail_with(call, status), misuse(call, cudaErrorInvalidValue, __VA_ARGS__))

/* A call's rules for its arguments. The first that is broken fails it. */
typedef struct {
    bool is_broken;
    int status;
    const char *why, *fix;
} LibraryRule;

cudaError_t call_obeys(Call *call, const LibraryRule *rules, size_t count);

#define OBEYS(call, ...) \
    call_obeys(call, (LibraryRule[]){__VA_ARGS__}, G_N_ELEMENTS(((LibraryRule[]){__VA_ARGS__})))

/* Stops the program, since a library that would do the arithmetic is not installed. */
cudaError_t stop_without(const Call *call, const char *library);

/* ---- The host's memory, as the call is made. `what` names the parameter. ---- */

cudaError_t call_read(Call *call, const char *what, uint64_t address, void *bytes, size_t size);
cudaError_t call_write(Call *call, const char *what, uint64_t address, const void *bytes,
                       size_t size);
cudaError_t call_check_host_pointer(Call *call, const char *what, uint64_t address);

/* Puts a copy in the program's memory for good. *address is 0 if the call must be made again. */
cudaError_t call_give(Call *call, const void *bytes, size_t size, uint64_t *address);

/* ---- Handles ---- */

/* The first member of a library's handle, plan or generator. */
typedef struct {
    Handle handle;
    const Library *library;
    uint64_t stream;
} LibraryHandle;

void *library_handle_new(const Call *call, size_t size, GDestroyNotify clear);

/* That of the call's first argument. NULL, with a finding, if it is none: fail with BAD_HANDLE. */
void *library_handle_find(Call *call);

/* The same, for work: it is a mistake if the handle's GPU is not the current one. */
void *library_handle_use(Call *call);

/* cuFFT's handles are ints, so all are small numbers. */
uint32_t library_handle_number(const Call *call, const void *handle);

/* For the calls that each library has. The last two's variants are its version and its major. */
Service serve_library_hint; /* on a handle, and of no effect here */
Service serve_library_destroy, serve_library_set_stream, serve_library_version,
    serve_library_property;

#endif
