/* What one GPU does with another. Any two can be peers. */
#include "runtime/standin.h"

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

static int check_pair(const char *api, int first, int second)
{
    int error = context_check_device(api, first);
    return error ? error : context_check_device(api, second);
}

static int can_access(const char *api, int *answer, int device, int peer)
{
    int error = check_pair(api, device, peer);
    if (error || (error = RULES_AS(api, {!answer, REFUSE_NULL})))
        return error;
    *answer = device != peer;
    return 0;
}

/* The two APIs number the attributes alike. Every link is as good as the next. */
static int describe_link(const char *api, int *value, unsigned attribute, int from, int to)
{
    int error = check_pair(api, from, to);
    if (error ||
        (error = RULES_AS(api, {!value || !attribute, REFUSE_VALUE}, {from == to, REFUSE_DEVICE})))
        return error;
    *value = attribute > cudaDevP2PAttrPerformanceRank &&
             attribute <= cudaDevP2PAttrCudaArrayAccessSupported;
    return 0;
}

cudaError_t cudaDeviceGetP2PAttribute(int *value, enum cudaDeviceP2PAttr attribute, int from,
                                      int to)
{
    return describe_link(__func__, value, attribute, from, to);
}

CUresult cuDeviceGetP2PAttribute(int *value, CUdevice_P2PAttribute attribute, CUdevice from,
                                 CUdevice to)
{
    return describe_link(__func__, value, attribute, from, to);
}

static int set_access(const char *api, int peer, bool may_enter, unsigned flags)
{
    int error = context_check_device(api, peer);
    if (error || (error = RULES_AS(api, {flags != 0, REFUSE_FLAGS},
                                   {may_enter && peer == current_gpu(), REFUSE_PEER})))
        return error;
    return forward(
        CALL_AS(api, REQUEST_PEER_ACCESS, .peer = {peer, current_gpu(), .may_enter = may_enter}));
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags)
{
    return set_access(__func__, peer, true, flags);
}

cudaError_t cudaDeviceDisablePeerAccess(int peer)
{
    return set_access(__func__, peer, false, 0);
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags)
{
    return set_access(__func__, context_gpu(peer), true, flags);
}

CUresult cuCtxDisablePeerAccess(CUcontext peer)
{
    return set_access(__func__, context_gpu(peer), false, 0);
}

/* ---- Copies ---- */

static int copy(const char *api, uint64_t to, int to_gpu, uint64_t from, int from_gpu, size_t size,
                CUstream stream, bool is_async)
{
    int error = check_pair(api, to_gpu, from_gpu);
    if (error)
        return error;
    return forward(
        CALL_AS(api, REQUEST_COPY,
                .transfer = {BYTES(to, size), FROM(from, size, cudaMemcpyDeviceToDevice),
                             .stream = WORD(stream), .is_async = is_async, .names_gpus = true,
                             .to_gpu = (uint16_t)to_gpu, .from_gpu = (uint16_t)from_gpu}));
}

cudaError_t cudaMemcpyPeer(void *to, int to_gpu, const void *from, int from_gpu, size_t size)
{
    return copy(__func__, WORD(to), to_gpu, WORD(from), from_gpu, size, NULL, false);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_gpu, const void *from, int from_gpu, size_t size,
                                cudaStream_t stream)
{
    return copy(__func__, WORD(to), to_gpu, WORD(from), from_gpu, size, stream, true);
}

CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                      CUcontext from_context, size_t size)
{
    return copy(__func__, to, context_gpu(to_context), from, context_gpu(from_context), size, NULL,
                false);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                           CUcontext from_context, size_t size, CUstream stream)
{
    return copy(__func__, to, context_gpu(to_context), from, context_gpu(from_context), size,
                stream, true);
}

static int copy_box(const char *api, const struct cudaMemcpy3DPeerParms *p, CUstream stream,
                    bool is_async)
{
    int error = p ? check_pair(api, p->dstDevice, p->srcDevice) : REFUSE_AS(api, REFUSE_NULL);
    if (error)
        return error;
    struct cudaMemcpy3DParms box = {p->srcArray, p->srcPos, p->srcPtr, p->dstArray,
                                    p->dstPos,   p->dstPtr, p->extent, cudaMemcpyDeviceToDevice};
    return copy_3d(api, &box, stream, is_async);
}

cudaError_t cudaMemcpy3DPeer(const struct cudaMemcpy3DPeerParms *p)
{
    return copy_box(__func__, p, NULL, false);
}

cudaError_t cudaMemcpy3DPeerAsync(const struct cudaMemcpy3DPeerParms *p, cudaStream_t stream)
{
    return copy_box(__func__, p, stream, true);
}

// clang-format off
TWINS(cudaDeviceCanAccessPeer, cuDeviceCanAccessPeer, (int *answer, int device, int peer),
      can_access(__func__, answer, device, peer))
#if CUDART_VERSION >= 12080
TWINS(cudaStreamGetDevice, cuStreamGetDevice, (CUstream stream, int *device),
      ask_stream(__func__, stream, STREAM_GPU, device))
#endif
// clang-format on
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
