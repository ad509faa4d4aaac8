/* A call from a kernel is checked by the same code as the host's, through a Call of its own. */
#include "device/kernel_calls.h"

#include "device/clusters.h"
#include "device/errors.h"
#include "device/family.h"
#include "device/kernel.h"
#include "device/stream.h"
#include "device/transfer_kernels.h"
#include "observers/family_races.h"
#include "runtime/attributes.h"

#include <inttypes.h>
#include <string.h>

enum { PARAMETER_BUFFER_BYTES = 4096 };

/* Where a kernel puts a child's parameters. It is lent until the launch. */
typedef struct {
    SimObject *object;
    uint64_t function;
    Arguments configuration;
} ParameterBuffer;

struct KernelCalls {
    Device *device;
    SimObserver *races;
    GHashTable *lent;            /* address -> ParameterBuffer */
    GPtrArray *spare;            /* of ParameterBuffer */
    GHashTable *texts;           /* a static string -> the SimObject that holds it */
    SimModule *transfer_kernels; /* NULL until it is needed */
};

typedef struct {
    KernelCalls *calls;
    Caller caller;
    const uint64_t *in; /* the arguments */
    bool is_per_thread; /* stream 0 is the thread's own */
    Call *call;
    Finding *if_ignored; /* of a failure that a program may be ready for */
} KernelCall;

/* Stores a value through the call's first argument. */
#define ANSWER(k, type, value) \
    (sim_call_write((k)->caller.call, (k)->in[0], &(type){value}, sizeof(type)), cudaSuccess)

static Sim *sim_of(const KernelCall *k)
{
    return k->calls->device->sim;
}

/* ---- Streams and events ---- */

static Tip *find_tip(const KernelCall *k, TipKind kind, uint64_t handle)
{
    if (kind == TIP_STREAM && !handle && k->is_per_thread)
        handle = (uintptr_t)cudaStreamPerThread;
    Tip *tip = tip_find(k->caller, kind, handle);
    if (!tip)
        misuse(k->call, BAD_HANDLE,
               "create it in the kernel that uses it: neither the host's nor a parent's will do",
               "this grid has no such %s", kind == TIP_STREAM ? "stream" : "event");
    return tip;
}

static uint64_t create_stream(KernelCall *k)
{
    if (k->in[1] > cudaStreamNonBlocking)
        return misuse(k->call, cudaErrorInvalidValue, "pass cudaStreamNonBlocking",
                      "the flags are not valid");
    return ANSWER(k, uint64_t, tip_new(k->caller, TIP_STREAM));
}

static uint64_t create_event(KernelCall *k)
{
    if (!(k->in[1] & cudaEventDisableTiming))
        return misuse(k->call, cudaErrorInvalidValue, "pass cudaEventDisableTiming",
                      "a kernel's events cannot be timed");
    return ANSWER(k, uint64_t, tip_new(k->caller, TIP_EVENT));
}

static cudaError_t destroy(const KernelCall *k, TipKind kind)
{
    if (!find_tip(k, kind, k->in[0]))
        return BAD_HANDLE;
    tip_destroy(k->caller, k->in[0]);
    return cudaSuccess;
}

static uint64_t destroy_stream(KernelCall *k)
{
    return destroy(k, TIP_STREAM);
}

static uint64_t destroy_event(KernelCall *k)
{
    return destroy(k, TIP_EVENT);
}

static cudaError_t join_event(const KernelCall *k, uint64_t event_handle, uint64_t stream_handle,
                              bool is_record)
{
    if (stream_handle == STREAM_TAIL || stream_handle == STREAM_FIRE_AND_FORGET)
        return misuse(k->call, cudaErrorInvalidValue, "use a stream that the kernel has created",
                      "the tail and fire-and-forget streams take no events");
    Tip *event = find_tip(k, TIP_EVENT, event_handle);
    Tip *stream = event ? find_tip(k, TIP_STREAM, stream_handle) : NULL;
    if (!stream)
        return BAD_HANDLE;
    if (is_record)
        family_record(k->caller, event, stream);
    else
        family_wait(k->caller, stream, event);
    return cudaSuccess;
}

static uint64_t record_event(KernelCall *k)
{
    return join_event(k, k->in[0], k->in[1], true);
}

static uint64_t wait_for_event(KernelCall *k)
{
    return join_event(k, k->in[1], k->in[0], false);
}

/* ---- Launches ---- */

/* Makes it the call's kernel. NULL, with a finding, if the function is none. */
static const Kernel *name_kernel(const KernelCall *k, uint64_t function)
{
    Call *call = k->call;
    SimKernel *found = sim_kernel_at(sim_of(k), function);
    const Kernel *kernel =
        found ? kernel_beside(call, call->device->running->task.subject, found) : NULL;
    if (kernel)
        call->request.arguments.launch.kernel = kernel->handle.value;
    else
        misuse(call, cudaErrorInvalidDeviceFunction, "pass a __global__ function",
               "the function is not a kernel");
    return kernel;
}

static cudaError_t queue_launch(KernelCall *k, uint64_t stream_handle, SimLaunch launch)
{
    Tip *stream = find_tip(k, TIP_STREAM, stream_handle);
    if (!stream)
        return BAD_HANDLE;
    size_t limit = k->call->context->pending_launch_limit;
    if (family_pending(k->caller) >= limit) {
        k->if_ignored = finding_new(
            FINDING_LAUNCH_CONFIG, k->call->at,
            "launch fewer, larger grids, or raise cudaLimitDevRuntimePendingLaunchCount with "
            "cudaDeviceSetLimit before the parent's launch",
            "the launch fails with cudaErrorLaunchPendingCountExceeded: %zu may be pending at once",
            limit);
        k->if_ignored->effects = 1U << FINDING_UNINITIALIZED;
        return cudaErrorLaunchPendingCountExceeded;
    }
    size_t size =
        sim_kernel_param_offset(launch.kernel, sim_kernel_function(launch.kernel)->param_count);
    sim_call_hand_over(k->caller.call, (void *)launch.params, size);
    launch.at = k->call->at;
    launch.gpu = k->call->context->ordinal;
    family_launch(k->caller, stream, &launch, size);
    return cudaSuccess;
}

static cudaError_t launch_kernel(KernelCall *k, const ParameterBuffer *buffer, uint64_t stream)
{
    Call *call = k->call;
    call->name = "<<<>>>";
    call->log->kind = CALL_LAUNCH;
    call->request.arguments = buffer->configuration;
    const Kernel *kernel = name_kernel(k, buffer->function);
    cudaError_t error = kernel ? launch_check(call, kernel) : cudaErrorInvalidDeviceFunction;
    if (error)
        return error;
    size_t size =
        sim_kernel_param_offset(kernel->sim, sim_kernel_function(kernel->sim)->param_count);
    if (size > (buffer->object ? buffer->object->size : 0))
        return misuse(call, cudaErrorInvalidValue, "pass what cudaGetParameterBuffer gave",
                      "%s is not given its %zu bytes of arguments", kernel_name(kernel), size);
    return queue_launch(
        k, stream,
        launch_described(kernel, call->arguments, buffer->object ? buffer->object->bytes : NULL));
}

/* From a function's grid, block and shared memory, as the runtime's calls have them. */
static Arguments configuration_at(const uint64_t *in)
{
    Arguments arguments = {.launch.shared = in[4]};
    memcpy(arguments.launch.grid, in, sizeof arguments.launch.grid);
    memcpy(arguments.launch.block, in + 2, sizeof arguments.launch.block);
    return arguments;
}

static uint64_t lend_buffer(const KernelCall *k, uint64_t function, Arguments configuration)
{
    GPtrArray *spare = k->calls->spare;
    ParameterBuffer *buffer = spare->len ? g_ptr_array_steal_index(spare, spare->len - 1) : NULL;
    SimObject *object = buffer ? buffer->object
                               : sim_allocate_unobserved(sim_of(k), PARAMETER_BUFFER_BYTES,
                                                         "the child's parameters");
    if (!object)
        return 0;
    buffer = buffer ? buffer : g_new(ParameterBuffer, 1);
    *buffer = (ParameterBuffer){object, function, configuration};
    g_hash_table_insert(k->calls->lent, GSIZE_TO_POINTER(object->address), buffer);
    return object->address;
}

/* The result lasts until the next buffer is lent. It has no object if the address was not lent. */
static ParameterBuffer take_buffer_back(const KernelCall *k, uint64_t address)
{
    ParameterBuffer *buffer;
    if (!g_hash_table_steal_extended(k->calls->lent, GSIZE_TO_POINTER(address), NULL,
                                     (void **)&buffer))
        return (ParameterBuffer){0};
    g_ptr_array_add(k->calls->spare, buffer);
    return *buffer;
}

/* What <<<>>> becomes. */
static uint64_t get_configured_buffer(KernelCall *k)
{
    return lend_buffer(k, k->in[0], configuration_at(k->in + 1));
}

static uint64_t launch_configured(KernelCall *k)
{
    ParameterBuffer buffer = take_buffer_back(k, k->in[0]);
    return launch_kernel(k, &buffer, k->in[1]);
}

/* What libraries call. */
static uint64_t get_buffer(KernelCall *k)
{
    return k->in[1] <= PARAMETER_BUFFER_BYTES ? lend_buffer(k, 0, (Arguments){0}) : 0;
}

static uint64_t launch_function(KernelCall *k)
{
    ParameterBuffer buffer = {take_buffer_back(k, k->in[1]).object, k->in[0],
                              configuration_at(k->in + 2)};
    return launch_kernel(k, &buffer, k->in[7]);
}

/* ---- Memory ---- */

static uint64_t allocate(KernelCall *k)
{
    uint64_t address = sim_call_malloc(k->caller.call, k->in[1]);
    sim_call_write(k->caller.call, k->in[0], &address, sizeof address);
    return address ? cudaSuccess : cudaErrorMemoryAllocation;
}

static uint64_t deallocate(KernelCall *k)
{
    sim_call_free(k->caller.call, k->in[0]);
    return cudaSuccess;
}

static cudaError_t queue_transfer(KernelCall *k, KernelTransfer transfer, uint64_t stream)
{
    KernelCalls *calls = k->calls;
    if (!transfer.width || !transfer.rows || !transfer.slices)
        return cudaSuccess;
    if (transfer.rows > 1 && (transfer.width > transfer.to.pitch ||
                              (!transfer.is_fill && transfer.width > transfer.from.pitch)))
        return misuse(k->call, cudaErrorInvalidPitchValue, "give the pitch and the width in bytes",
                      "a row of %" PRIu64 " bytes is wider than its pitch", transfer.width);
    if (!calls->transfer_kernels)
        calls->transfer_kernels = transfer_kernels_load(sim_of(k));
    SimLaunch launch = transfer_launch(calls->transfer_kernels, &transfer);
    launch.library_call = k->call->name;
    return queue_launch(k, stream, launch);
}

static cudaError_t queue_copy(KernelCall *k, KernelTransfer copy, uint64_t kind, uint64_t stream)
{
    if (kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault)
        return misuse(k->call, cudaErrorInvalidMemcpyDirection, "pass cudaMemcpyDeviceToDevice",
                      "a kernel can copy only from the device to the device");
    return queue_transfer(k, copy, stream);
}

static cudaError_t queue_fill(KernelCall *k, Pitched to, uint64_t value, struct cudaExtent extent,
                              uint64_t stream)
{
    if (value & UINT8_MAX)
        device_warn(k->calls->device,
                    finding_new(FINDING_API_MISUSE, k->call->at, "fill the memory with a kernel",
                                "in a kernel, CUDA 13.0's %s writes zeros whatever its value",
                                k->call->name));
    return queue_transfer(k,
                          (KernelTransfer){to, .width = extent.width, extent.height, extent.depth,
                                           true, value & UINT8_MAX},
                          stream);
}

static uint64_t copy(KernelCall *k)
{
    const uint64_t *in = k->in;
    return queue_copy(
        k, (KernelTransfer){{.address = in[0]}, {.address = in[1]}, in[2], .rows = 1, .slices = 1},
        in[3], in[4]);
}

static uint64_t copy_2d(KernelCall *k)
{
    const uint64_t *in = k->in;
    return queue_copy(
        k, (KernelTransfer){{in[0], in[1], 0}, {in[2], in[3], 0}, in[4], in[5], .slices = 1}, in[6],
        in[7]);
}

static Pitched pitched_at(struct cudaPitchedPtr pointer, struct cudaPos at)
{
    size_t slice = pointer.pitch * pointer.ysize;
    return (Pitched){(uintptr_t)pointer.ptr + at.x + at.y * pointer.pitch + at.z * slice,
                     pointer.pitch, slice};
}

static uint64_t copy_3d(KernelCall *k)
{
    struct cudaMemcpy3DParms given = {0};
    sim_call_read(k->caller.call, k->in[0], &given,
                  offsetof(struct cudaMemcpy3DParms, kind) + sizeof given.kind);
    if (given.srcArray || given.dstArray)
        return misuse(k->call, cudaErrorInvalidValue, "copy arrays from the host",
                      "a kernel cannot copy a CUDA array");
    return queue_copy(k,
                      (KernelTransfer){pitched_at(given.dstPtr, given.dstPos),
                                       pitched_at(given.srcPtr, given.srcPos), given.extent.width,
                                       given.extent.height, .slices = given.extent.depth},
                      given.kind, k->in[1]);
}

static uint64_t fill(KernelCall *k)
{
    const uint64_t *in = k->in;
    return queue_fill(k, (Pitched){.address = in[0]}, in[1], (struct cudaExtent){in[2], 1, 1},
                      in[3]);
}

static uint64_t fill_2d(KernelCall *k)
{
    const uint64_t *in = k->in;
    return queue_fill(k, (Pitched){in[0], in[1], 0}, in[2], (struct cudaExtent){in[3], in[4], 1},
                      in[5]);
}

static uint64_t fill_3d(KernelCall *k)
{
    const uint64_t *in = k->in;
    struct cudaPitchedPtr to;
    memcpy(&to, in, sizeof to);
    return queue_fill(k, pitched_at(to, (struct cudaPos){0}), in[4],
                      (struct cudaExtent){in[5], in[6], in[7]}, in[8]);
}

/* ---- Errors ---- */

static uint64_t get_last_error(KernelCall *k)
{
    return family_read_error(k->caller, true);
}

static uint64_t peek_at_last_error(KernelCall *k)
{
    return family_read_error(k->caller, false);
}

static uint64_t text_address(const KernelCall *k, const char *text)
{
    SimObject *object = g_hash_table_lookup(k->calls->texts, text);
    if (!object && (object = sim_allocate_unobserved(sim_of(k), strlen(text) + 1, "the text"))) {
        memcpy(object->bytes, text, object->size);
        g_hash_table_insert(k->calls->texts, (char *)text, object);
    }
    return object ? object->address : 0;
}

static uint64_t get_error_name(KernelCall *k)
{
    return text_address(k, error_name(k->in[0]));
}

static uint64_t get_error_string(KernelCall *k)
{
    return text_address(k, error_text(k->in[0]));
}

/* ---- Questions ---- */

static uint64_t get_device(KernelCall *k)
{
    return ANSWER(k, int, (int)k->call->context->ordinal);
}

static uint64_t get_device_count(KernelCall *k)
{
    return ANSWER(k, int, (int)k->call->client->contexts->len);
}

static uint64_t get_version(KernelCall *k)
{
    return ANSWER(k, int, CUDART_VERSION);
}

static uint64_t get_cache_config(KernelCall *k)
{
    return ANSWER(k, int, cudaFuncCachePreferNone);
}

static uint64_t get_shared_config(KernelCall *k)
{
    return ANSWER(k, int, cudaSharedMemBankSizeFourByte);
}

static uint64_t get_attribute(KernelCall *k)
{
    if (k->in[2] >= k->call->client->contexts->len)
        return cudaErrorInvalidDevice;
    if (k->in[1] == 0 || k->in[1] >= cudaDevAttrMax)
        return cudaErrorInvalidValue;
    return ANSWER(k, int, gpu_attribute(sim_gpu(sim_of(k)), (unsigned)k->in[1]));
}

static uint64_t get_limit(KernelCall *k)
{
    switch (k->in[1]) {
    case cudaLimitStackSize:
        return ANSWER(k, size_t, sim_stack_limit(sim_of(k), k->call->context->ordinal));
    case cudaLimitMallocHeapSize:
        return ANSWER(k, size_t, sim_heap_limit(sim_of(k), k->call->context->ordinal));
    case cudaLimitDevRuntimePendingLaunchCount:
        return ANSWER(k, size_t, k->call->context->pending_launch_limit);
    default:
        sim_call_unsupported(k->caller.call, "cudaDeviceGetLimit in a kernel, for this limit");
        return cudaErrorUnsupportedLimit;
    }
}

static cudaError_t ask_about_kernel(const KernelCall *k)
{
    return name_kernel(k, k->in[1]) ? serve_kernel_info(k->call) : cudaErrorInvalidDeviceFunction;
}

/* Later toolkits add fields, of which a kernel is told nothing. */
static uint64_t get_function_attributes(KernelCall *k)
{
    const uint64_t *info = k->call->results;
    cudaError_t error = ask_about_kernel(k);
    struct cudaFuncAttributes attributes = {
        .sharedSizeBytes = info[INFO_SHARED],
        .maxThreadsPerBlock = (int)info[INFO_THREADS],
        .numRegs = (int)info[INFO_REGISTERS],
        .ptxVersion = (int)info[INFO_TARGET],
        .binaryVersion = (int)sim_gpu(sim_of(k))->capability,
        .maxDynamicSharedSizeBytes = (int)info[INFO_DYNAMIC_LIMIT],
    };
    if (!error)
        sim_call_write(k->caller.call, k->in[0], &attributes,
                       offsetof(struct cudaFuncAttributes, clusterDimMustBeSet));
    return error;
}

static uint64_t get_occupancy(KernelCall *k)
{
    k->call->request.arguments = (Arguments){.launch = {.shared = k->in[3], .block = {k->in[2]}}};
    cudaError_t error = ask_about_kernel(k);
    return error ? error : ANSWER(k, int, (int)k->call->results[INFO_BLOCKS]);
}

/* ---- Serving ---- */

typedef struct {
    const char *name;
    uint64_t (*serve)(KernelCall *k);
    bool gives_value; /* and not an error of its own */
} KernelService;

/* The commonest come first. */
static const KernelService services[] = {
    {"cudaGetParameterBufferV2", get_configured_buffer, true},
    {"cudaLaunchDeviceV2", launch_configured, false},
    {"cudaGetParameterBuffer", get_buffer, true},
    {"cudaLaunchDevice", launch_function, false},
    {"cudaGetLastError", get_last_error, true},
    {"cudaPeekAtLastError", peek_at_last_error, true},
    {"cudaGetErrorName", get_error_name, true},
    {"cudaGetErrorString", get_error_string, true},
    {"cudaStreamCreateWithFlags", create_stream, false},
    {"cudaStreamDestroy", destroy_stream, false},
    {"cudaStreamWaitEvent", wait_for_event, false},
    {"cudaEventCreateWithFlags", create_event, false},
    {"cudaEventDestroy", destroy_event, false},
    {"cudaEventRecord", record_event, false},
    {"cudaEventRecordWithFlags", record_event, false},
    {"cudaMalloc", allocate, false},
    {"cudaFree", deallocate, false},
    {"cudaMemcpyAsync", copy, false},
    {"cudaMemcpy2DAsync", copy_2d, false},
    {"cudaMemcpy3DAsync", copy_3d, false},
    {"cudaMemsetAsync", fill, false},
    {"cudaMemset2DAsync", fill_2d, false},
    {"cudaMemset3DAsync", fill_3d, false},
    {"cudaGetDevice", get_device, false},
    {"cudaGetDeviceCount", get_device_count, false},
    {"cudaRuntimeGetVersion", get_version, false},
    {"cudaDeviceGetAttribute", get_attribute, false},
    {"cudaDeviceGetLimit", get_limit, false},
    {"cudaDeviceGetCacheConfig", get_cache_config, false},
    {"cudaDeviceGetSharedMemConfig", get_shared_config, false},
    {"cudaFuncGetAttributes", get_function_attributes, false},
    {"cudaOccupancyMaxActiveBlocksPerMultiprocessor", get_occupancy, false},
    {"cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags", get_occupancy, false},
};

static const KernelService *find_service(const char *name, size_t length)
{
    for (size_t i = 0; i < G_N_ELEMENTS(services); i++) {
        const char *own = services[i].name + strlen("cuda");
        if (strncmp(own, name, length) == 0 && !own[length])
            return &services[i];
    }
    return NULL;
}

static uint64_t serve(const SimRuntimeCall *made, void *data)
{
    KernelCalls *calls = data;
    const Work *work = calls->device->running;
    size_t length = strcspn(made->name, "_"); /* up to any _ptsz */
    const KernelService *service = find_service(made->name, length);
    if (!service || !work || !work->family) {
        g_autofree char *what = g_strdup_printf("cuda%.*s in a kernel", (int)length, made->name);
        sim_call_unsupported(made, what);
        return 0;
    }
    Call call = {.device = calls->device,
                 .client = work->client,
                 .context = work->stream->context,
                 .arguments = &call.request.arguments,
                 .name = service->name,
                 .at = made->site->line,
                 .is_from_kernel = true,
                 .log = &(DeviceCall){.kind = CALL_OTHER}};
    KernelCall k = {calls, {work->family, made}, made->arguments, made->name[length], &call, NULL};
    uint64_t result = service->serve(&k);
    if (result && !service->gives_value)
        family_set_error(k.caller, (cudaError_t)result, k.if_ignored);
    return result;
}

KernelCalls *kernel_calls_new(Device *device)
{
    KernelCalls *calls = g_new(KernelCalls, 1);
    *calls = (KernelCalls){.device = device,
                           .races = family_races_new(),
                           .lent = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                           .spare = g_ptr_array_new_with_free_func(g_free),
                           .texts = g_hash_table_new(NULL, NULL)};
    sim_observe(device->sim, calls->races);
    sim_set_runtime(device->sim, serve, calls);
    return calls;
}

void kernel_calls_free(KernelCalls *calls)
{
    g_free(calls->races);
    g_hash_table_unref(calls->lent);
    g_ptr_array_unref(calls->spare);
    g_hash_table_unref(calls->texts);
    g_free(calls);
}

SimObserver *kernel_calls_races(KernelCalls *calls)
{
    return calls->races;
}
