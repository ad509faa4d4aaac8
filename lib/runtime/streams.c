/* Streams and events. */
#include "runtime/standin.h"

#define ORDER(op, ...) forward(CALL(op, .order = {__VA_ARGS__}))
#define CREATE(op, out, ...) forward_for(out, CALL(op, .create = {__VA_ARGS__}))

int ask_stream(const char *api, CUstream stream, StreamQuestion question, int *answer)
{
    Forwarded *call =
        CALL_AS(api, REQUEST_STREAM_INFO, .order = {.stream = WORD(stream), .mode = question});
    int error = answer ? forward(call) : REFUSE_AS(api, REFUSE_NULL);
    if (!error)
        *answer = (int)call->results[0];
    return error;
}

static int ask_elapsed(const char *api, float *milliseconds, CUevent start, CUevent end)
{
    Forwarded *call = CALL_AS(api, REQUEST_EVENT_ELAPSED,
                              .order = {.event = WORD(start), .end_event = WORD(end)});
    int error = milliseconds ? forward(call) : REFUSE_AS(api, REFUSE_NULL);
    if (!error)
        *milliseconds = (float)((double)(int64_t)call->results[0] / 1e6);
    return error;
}

static int give_priority_range(int *least, int *greatest)
{
    if (least)
        *least = LOWEST_PRIORITY;
    if (greatest)
        *greatest = HIGHEST_PRIORITY;
    return 0;
}

cudaError_t cudaStreamCreate(cudaStream_t *pStream)
{
    return CREATE(REQUEST_STREAM_CREATE, pStream, .flags = cudaStreamDefault);
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    return CREATE(REQUEST_EVENT_CREATE, event, .flags = cudaEventDefault);
}

static int add_callback(const char *api, CUstream stream, uint64_t callback, void *data,
                        unsigned flags)
{
    if (flags)
        return REFUSE_AS(api, REFUSE_FLAGS);
    return forward(
        CALL_AS(api, REQUEST_HOST_FUNCTION, .host = {callback, WORD(data), WORD(stream), true}));
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback,
                                  void *userData, unsigned flags)
{
    return add_callback(__func__, stream, WORD(callback), userData, flags);
}

CUresult cuStreamAddCallback(CUstream hStream, CUstreamCallback callback, void *userData,
                             unsigned flags)
{
    return add_callback(__func__, hStream, WORD(callback), userData, flags);
}

cudaError_t cudaStreamSetAttribute(cudaStream_t hStream, cudaStreamAttrID attr,
                                   const cudaStreamAttrValue *value)
{
    enum { LAST_ATTRIBUTE = 16 };
    int error = RULES({!value, REFUSE_NULL}, {(unsigned)attr > LAST_ATTRIBUTE, REFUSE_VALUE});
    return error ? error
                 : ORDER(REQUEST_STREAM_INFO, .stream = WORD(hStream), .mode = STREAM_PRIORITY);
}

// clang-format off
TWINS(cudaDeviceSynchronize, cuCtxSynchronize, (void),
      forward(CALL(REQUEST_DEVICE_SYNCHRONIZE, NO_ARGUMENTS)))
TWINS(cudaDeviceGetStreamPriorityRange, cuCtxGetStreamPriorityRange, (int *least, int *greatest),
      give_priority_range(least, greatest))

TWINS(cudaStreamCreateWithFlags, cuStreamCreate, (CUstream *stream, unsigned flags),
      CREATE(REQUEST_STREAM_CREATE, stream, .flags = flags))
TWINS(cudaStreamCreateWithPriority, cuStreamCreateWithPriority,
      (CUstream *stream, unsigned flags, int priority),
      CREATE(REQUEST_STREAM_CREATE, stream, flags, (uint64_t)priority))
TWINS(cudaStreamDestroy, cuStreamDestroy, (CUstream stream),
      ORDER(REQUEST_STREAM_DESTROY, .stream = WORD(stream)))
TWINS(cudaStreamGetFlags, cuStreamGetFlags, (CUstream stream, unsigned *flags),
      ask_stream(__func__, stream, STREAM_FLAGS, (int *)flags))
TWINS(cudaStreamGetPriority, cuStreamGetPriority, (CUstream stream, int *priority),
      ask_stream(__func__, stream, STREAM_PRIORITY, priority))
TWINS(cudaStreamSynchronize, cuStreamSynchronize, (CUstream stream),
      ORDER(REQUEST_STREAM_SYNCHRONIZE, .stream = WORD(stream)))
TWINS(cudaStreamQuery, cuStreamQuery, (CUstream stream),
      ORDER(REQUEST_STREAM_QUERY, .stream = WORD(stream)))
TWINS(cudaStreamWaitEvent, cuStreamWaitEvent,
      (CUstream stream, CUevent event, unsigned flags),
      ORDER(REQUEST_STREAM_WAIT, .stream = WORD(stream), .event = WORD(event), .mode = flags))
TWINS(cudaLaunchHostFunc, cuLaunchHostFunc, (CUstream stream, CUhostFn function, void *data),
      forward(CALL(REQUEST_HOST_FUNCTION, .host = {WORD(function), WORD(data), WORD(stream), false})))

TWINS(cudaEventCreateWithFlags, cuEventCreate, (CUevent *event, unsigned flags),
      CREATE(REQUEST_EVENT_CREATE, event, .flags = flags))
TWINS(cudaEventDestroy, cuEventDestroy, (CUevent event),
      ORDER(REQUEST_EVENT_DESTROY, .event = WORD(event)))
TWINS(cudaEventRecord, cuEventRecord, (CUevent event, CUstream stream),
      ORDER(REQUEST_EVENT_RECORD, .stream = WORD(stream), .event = WORD(event)))
TWINS(cudaEventRecordWithFlags, cuEventRecordWithFlags,
      (CUevent event, CUstream stream, unsigned flags),
      ORDER(REQUEST_EVENT_RECORD, .stream = WORD(stream), .event = WORD(event), .mode = flags))
TWINS(cudaEventSynchronize, cuEventSynchronize, (CUevent event),
      ORDER(REQUEST_EVENT_SYNCHRONIZE, .event = WORD(event)))
TWINS(cudaEventQuery, cuEventQuery, (CUevent event),
      ORDER(REQUEST_EVENT_QUERY, .event = WORD(event)))
TWINS(cudaEventElapsedTime, cuEventElapsedTime, (float *milliseconds, CUevent start, CUevent end),
      ask_elapsed(__func__, milliseconds, start, end))
// clang-format on
