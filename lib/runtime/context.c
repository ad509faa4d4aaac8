/* The devices and their contexts. A device's contexts all share its memory; what is kept here is
 * which one is current, since that chooses the device and owns what is allocated, and the driver
 * API refuses to work without. */
#include "runtime/standin.h"

#include <stdatomic.h>
#include <string.h>

enum { MAX_PUSHED = 64, FIRST_CONTEXT = 0x1c0000 };

static atomic_bool is_initialized;
static atomic_uintptr_t contexts_made;
static struct {
    atomic_bool is_used_by_runtime, has_ended;
    atomic_int retains;
} primaries[MAX_GPUS];
static _Thread_local CUcontext stack[MAX_PUSHED];
static _Thread_local int depth;
static _Thread_local int first_choice; /* the device of a thread that never sets one */

/* A context is a number, which tells its GPU. Those of serial 0 are the primary ones. */
static CUcontext context_numbered(uintptr_t serial, int gpu)
{
    return POINTER(FIRST_CONTEXT + serial * MAX_GPUS + (uintptr_t)gpu);
}

static CUcontext primary_of(int gpu)
{
    return context_numbered(0, gpu);
}

int context_gpu(CUcontext context)
{
    return (int)(WORD(context) % MAX_GPUS);
}

int current_gpu(void)
{
    return depth > 0 ? context_gpu(stack[depth - 1]) : first_choice;
}

uint64_t context_serial(void)
{
    return depth > 0 ? (WORD(stack[depth - 1]) - FIRST_CONTEXT) / MAX_GPUS : 0;
}

CUcontext context_on(int gpu)
{
    return depth > 0 && current_gpu() == gpu ? stack[depth - 1] : primary_of(gpu);
}

bool context_is_initialized(void)
{
    return is_initialized;
}

void context_initialize(void)
{
    is_initialized = true;
}

/* A call of the runtime API makes the primary context current. */
bool context_admits(const char *api, Refusal *why)
{
    if (strncmp(api, "__", 2) == 0)
        return true;
    if (!names_driver_call(api)) {
        is_initialized = true;
        if (depth == 0)
            stack[depth++] = primary_of(first_choice);
        if (stack[depth - 1] == primary_of(current_gpu()))
            primaries[current_gpu()].is_used_by_runtime = true;
    }
    *why = !is_initialized ? REFUSE_UNINITIALIZED
           : depth == 0    ? REFUSE_NO_CONTEXT
                           : REFUSE_CONTEXT_ENDED;
    if (strncmp(api, "cuLibrary", strlen("cuLibrary")) == 0)
        return is_initialized;
    return depth > 0 && (context_serial() || primaries[current_gpu()].is_used_by_runtime ||
                         !primaries[current_gpu()].has_ended);
}

int context_check_device(const char *api, int device)
{
    if (!names_driver_call(api))
        context_initialize();
    if (!is_initialized)
        return REFUSE_AS(api, REFUSE_UNINITIALIZED);
    return device == 0 || is_gpu(device) ? 0 : REFUSE_AS(api, REFUSE_DEVICE);
}

cudaError_t cudaGetDeviceCount(int *count)
{
    is_initialized = true;
    return ANSWER(count, device_count());
}

cudaError_t cudaGetDevice(int *device)
{
    is_initialized = true;
    return ANSWER(device, current_gpu());
}

cudaError_t cudaSetDevice(int device)
{
    int error = context_check_device(__func__, device);
    if (error)
        return error;
    cuCtxSetCurrent(primary_of(device));
    primaries[device].is_used_by_runtime = true;
    return cudaSuccess;
}

cudaError_t cudaSetValidDevices(int *device_arr, int len)
{
    int error = RULES({len < 0 || len > device_count() || (len && !device_arr), REFUSE_VALUE});
    for (int i = 0; i < len && !error; i++)
        error = context_check_device(__func__, device_arr[i]);
    if (!error)
        first_choice = len ? device_arr[0] : 0;
    return error;
}

cudaError_t cudaInitDevice(int device, unsigned deviceFlags, unsigned flags)
{
    int error = context_check_device(__func__, device);
    if (!error && flags & cudaInitDeviceFlagsAreValid)
        error = settings_set_flags(__func__, device, deviceFlags);
    return error ? error : ACCEPT();
}

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *prop)
{
    context_initialize();
    return prop ? ANSWER(device, 0) : REFUSE(REFUSE_NULL);
}

cudaError_t cudaDeviceReset(void)
{
    settings_reset();
    return forward(CALL(REQUEST_RESET, NO_ARGUMENTS));
}

#if CUDART_VERSION < 13000
cudaError_t cudaThreadExit(void)
{
    return cudaDeviceReset();
}

cudaError_t cudaThreadSynchronize(void)
{
    return cudaDeviceSynchronize();
}
#endif

CUresult cuInit(unsigned Flags)
{
    if (Flags)
        return REFUSE(REFUSE_FLAGS);
    is_initialized = true;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    int error = context_check_device(__func__, 0);
    return error ? error : ANSWER(count, device_count());
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    int error = context_check_device(__func__, ordinal);
    return error ? error : ANSWER(device, ordinal);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    int error = context_check_device(__func__, dev);
    if (!error && !(error = ANSWER(pctx, primary_of(dev)))) {
        primaries[dev].retains++;
        primaries[dev].has_ended = false;
    }
    return error;
}

/* Its memory goes with it. */
static int end_context(const char *api, CUcontext context)
{
    int error = cuCtxPushCurrent(context);
    if (error)
        return error;
    error = forward(CALL_AS(api, REQUEST_END_CONTEXT, NO_ARGUMENTS));
    depth--;
    return error;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev)
{
    int error = context_check_device(__func__, dev);
    if (error)
        return error;
    if (primaries[dev].retains == 0)
        return primaries[dev].is_used_by_runtime ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
    if (--primaries[dev].retains > 0 || primaries[dev].is_used_by_runtime)
        return CUDA_SUCCESS;
    error = end_context(__func__, primary_of(dev));
    primaries[dev].has_ended = true;
    return error;
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice dev, unsigned flags)
{
    int error = context_check_device(__func__, dev);
    return error ? error : settings_set_flags(__func__, dev, flags);
}

CUresult cuDevicePrimaryCtxGetState(CUdevice dev, unsigned *flags, int *active)
{
    int error = context_check_device(__func__, dev);
    if (!error)
        error = ANSWER(flags, settings_flags(dev));
    return error ? error
                 : ANSWER(active, primaries[dev].retains > 0 || primaries[dev].is_used_by_runtime);
}

CUresult cuDevicePrimaryCtxReset(CUdevice dev)
{
    int error = context_check_device(__func__, dev);
    if (error || (error = cuCtxPushCurrent(primary_of(dev))))
        return error;
    error = cudaDeviceReset();
    depth--;
    return error;
}

CUresult cuCtxPushCurrent(CUcontext ctx)
{
    if (!ctx || depth == MAX_PUSHED)
        return REFUSE(REFUSE_VALUE);
    stack[depth++] = ctx;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *pctx)
{
    if (depth == 0)
        return REFUSE(REFUSE_NO_CONTEXT);
    depth--;
    return pctx ? ANSWER(pctx, stack[depth]) : 0;
}

CUresult cuCtxSetCurrent(CUcontext ctx)
{
    depth -= depth > 0;
    return ctx ? cuCtxPushCurrent(ctx) : CUDA_SUCCESS;
}

/* Libraries ask these two in order to learn how things stand, so their failure is no finding. */
CUresult cuCtxGetCurrent(CUcontext *pctx)
{
    if (!is_initialized)
        return CUDA_ERROR_NOT_INITIALIZED;
    return ANSWER(pctx, depth > 0 ? stack[depth - 1] : NULL);
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    if (!is_initialized)
        return CUDA_ERROR_NOT_INITIALIZED;
    return depth > 0 ? ANSWER(device, current_gpu()) : CUDA_ERROR_INVALID_CONTEXT;
}

#if CUDA_VERSION >= 13000
#define CREATE_PARAMETERS CUctxCreateParams *ctxCreateParams UNUSED,
#else
#define CREATE_PARAMETERS
#endif

CUresult cuCtxCreate(CUcontext *pctx, CREATE_PARAMETERS unsigned flags UNUSED, CUdevice dev)
{
    int error = context_check_device(__func__, dev);
    if (!error)
        error = ANSWER(pctx, context_numbered(++contexts_made, dev));
    return error ? error : (int)cuCtxPushCurrent(*pctx);
}

CUresult cuCtxDestroy(CUcontext ctx)
{
    if (!ctx)
        return REFUSE(REFUSE_NULL);
    int error = ctx == primary_of(context_gpu(ctx)) ? CUDA_SUCCESS : end_context(__func__, ctx);
    depth -= depth > 0 && stack[depth - 1] == ctx;
    return error;
}

CUresult cuCtxDetach(CUcontext ctx)
{
    return cuCtxDestroy(ctx);
}
