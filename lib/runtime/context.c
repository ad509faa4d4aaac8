/* The one device and its contexts. All contexts share the device's memory; what is kept here is
 * which one is current, since the driver API refuses to work without. */
#include "runtime/standin.h"

#include <stdatomic.h>
#include <string.h>

enum { MAX_PUSHED = 64 };

static atomic_bool is_initialized, is_used_by_runtime;
static atomic_int retains; /* of the primary context */
static atomic_uintptr_t contexts_made;
static char primary;
static _Thread_local CUcontext stack[MAX_PUSHED];
static _Thread_local int depth;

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
            stack[depth++] = (CUcontext)&primary;
        if (stack[depth - 1] == (CUcontext)&primary)
            is_used_by_runtime = true;
    }
    *why = is_initialized ? REFUSE_NO_CONTEXT : REFUSE_UNINITIALIZED;
    return depth > 0;
}

int context_check_device(const char *api, int device)
{
    if (!names_driver_call(api))
        context_initialize();
    if (!is_initialized)
        return REFUSE_AS(api, REFUSE_UNINITIALIZED);
    return device == 0 ? 0 : REFUSE_AS(api, REFUSE_DEVICE);
}

cudaError_t cudaGetDeviceCount(int *count)
{
    is_initialized = true;
    return ANSWER(count, 1);
}

cudaError_t cudaGetDevice(int *device)
{
    is_initialized = true;
    return ANSWER(device, 0);
}

cudaError_t cudaSetDevice(int device)
{
    Refusal why;
    context_admits(__func__, &why);
    return context_check_device(__func__, device);
}

cudaError_t cudaInitDevice(int device, unsigned deviceFlags, unsigned flags)
{
    int error = context_check_device(__func__, device);
    if (!error && flags & cudaInitDeviceFlagsAreValid)
        error = settings_set_flags(__func__, deviceFlags);
    return error ? error : ACCEPT();
}

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *prop)
{
    context_initialize();
    return prop ? ANSWER(device, 0) : REFUSE(REFUSE_NULL);
}

cudaError_t cudaDeviceCanAccessPeer(int *canAccessPeer, int device, int peerDevice)
{
    context_initialize();
    return device || peerDevice ? REFUSE(REFUSE_DEVICE) : ANSWER(canAccessPeer, 0);
}

cudaError_t cudaDeviceEnablePeerAccess(int peerDevice, unsigned flags UNUSED)
{
    return REFUSE(peerDevice ? REFUSE_DEVICE : REFUSE_PEER);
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
    return error ? error : ANSWER(count, 1);
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    int error = context_check_device(__func__, ordinal);
    return error ? error : ANSWER(device, 0);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    int error = context_check_device(__func__, dev);
    if (!error && !(error = ANSWER(pctx, (CUcontext)&primary)))
        retains++;
    return error;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev)
{
    int error = context_check_device(__func__, dev);
    if (error)
        return error;
    if (retains == 0)
        return is_used_by_runtime ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
    retains--;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice dev, unsigned flags)
{
    int error = context_check_device(__func__, dev);
    return error ? error : settings_set_flags(__func__, flags);
}

CUresult cuDevicePrimaryCtxGetState(CUdevice dev, unsigned *flags, int *active)
{
    int error = context_check_device(__func__, dev);
    if (!error)
        error = ANSWER(flags, settings_flags());
    return error ? error : ANSWER(active, retains > 0 || is_used_by_runtime);
}

CUresult cuDevicePrimaryCtxReset(CUdevice dev)
{
    int error = context_check_device(__func__, dev);
    return error ? error : (int)cudaDeviceReset();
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
    return depth > 0 ? ANSWER(device, 0) : CUDA_ERROR_INVALID_CONTEXT;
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
        error = ANSWER(pctx, (CUcontext)++contexts_made);
    return error ? error : (int)cuCtxPushCurrent(*pctx);
}

CUresult cuCtxDestroy(CUcontext ctx)
{
    if (!ctx)
        return REFUSE(REFUSE_NULL);
    if (depth > 0 && stack[depth - 1] == ctx) {
        cuCtxSynchronize();
        depth--;
    }
    return CUDA_SUCCESS;
}

CUresult cuCtxDetach(CUcontext ctx)
{
    return cuCtxDestroy(ctx);
}
