#include "device/errors.h"

#include "device/statement.h"
#include "device/stream.h"

#include "lib/runtime/error_table.h"

#include <inttypes.h>

char *line_name(SourceLine line)
{
    g_autofree char *file = line.file ? g_path_get_basename(line.file) : NULL;
    return file ? g_strdup_printf("%s:%u", file, line.line) : g_strdup("an unknown line");
}

static const char unknown_error[] = "unrecognized error code";

const char *error_name(uint64_t code)
{
    return code < ERROR_CODES && runtime_errors[code].name ? runtime_errors[code].name
                                                           : unknown_error;
}

const char *error_text(uint64_t code)
{
    return code < ERROR_CODES && runtime_errors[code].text ? runtime_errors[code].text
                                                           : unknown_error;
}

void device_warn(Device *device, Finding *finding)
{
    finding->is_warning = true;
    if (device->options.sim.checks)
        device_report(device, finding);
    else
        finding_free(finding);
}

static void announce_all(Device *device, const GPtrArray *findings, bool is_final)
{
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        bool may_go = finding == device->ignored ||
                      (finding->kind == FINDING_UNINITIALIZED && finding->subject);
        if ((is_final || !may_go) &&
            g_hash_table_add(device->announced,
                             g_strdup_printf("%d %p %u", finding->kind,
                                             (const void *)finding->at.file, finding->at.line)))
            device->options.found(finding, device->options.sim.data);
    }
}

void device_announce(Device *device, bool is_final)
{
    const Findings *findings = sim_findings(device->sim);
    guint count = findings->items->len + findings->warnings->len;
    if (!device->options.found ||
        (!is_final && (count == device->findings_seen || !device->options.sim.checks)))
        return;
    device->findings_seen = count;
    announce_all(device, findings->warnings, is_final);
    announce_all(device, findings->items, is_final);
}

/* A program that carries on has a null pointer, or memory that was never set. */
static uint32_t effects_of_failure(const Call *call)
{
    switch (call->log->kind) {
    case CALL_ALLOCATE:
        return 1U << FINDING_INVALID_POINTER | 1U << FINDING_API_MISUSE;
    case CALL_COPY:
    case CALL_FILL:
    case CALL_LAUNCH:
    case CALL_LIBRARY:
        return 1U << FINDING_UNINITIALIZED;
    default:
        return 0;
    }
}

G_GNUC_PRINTF(5, 0)
static Finding *failure(const Call *call, FindingKind kind, cudaError_t error, const char *fix,
                        const char *format, va_list arguments)
{
    g_autofree char *why = g_strdup_vprintf(format, arguments);
    const char *what = g_str_equal(call->name, "<<<>>>") ? "the launch" : call->name;
    const char *code = call->is_driver_call && driver_errors[error] ? driver_errors[error]
                                                                    : runtime_errors[error].name;
    code = call->failure_name ? call->failure_name : code;
    if (error == cudaSuccess)
        return finding_new(kind, call->at, fix, "%s: %s", what, why);
    Finding *finding = finding_new(kind, call->at, fix, "%s fails with %s: %s", what, code, why);
    finding->effects = effects_of_failure(call);
    return finding;
}

/* Work that was held comes first, since this may be only the effect of a mistake in that. */
static void report(const Call *call, Finding *finding)
{
    Device *device = call->device;
    Findings *findings = sim_findings(device->sim);
    scheduler_run(call->client);
    guint count = findings->items->len;
    findings_add(findings, finding);
    device->last_refusal = findings->items->len > count ? finding : NULL;
}

cudaError_t refuse(const Call *call, FindingKind kind, cudaError_t error, const char *fix,
                   const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(call, failure(call, kind, error, fix, format, arguments));
    va_end(arguments);
    return error;
}

cudaError_t decline(const Call *call, ProbeKind kind, cudaError_t error, const char *fix,
                    const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Finding *finding = failure(call, FINDING_API_MISUSE, error, fix, format, arguments);
    va_end(arguments);
    Device *device = call->device;
    if (statement_ignores_result(device, call->at)) {
        report(call, finding);
        device->ignored = device->last_refusal;
    } else if (kind == PROBE_LOOKUP) {
        g_clear_pointer(&device->excused, finding_free);
        device->excused = finding;
    } else {
        finding_free(finding);
    }
    return error;
}

cudaError_t out_of_memory(const Call *call, uint64_t size)
{
    if (size > INT64_MAX)
        return misuse(call, cudaErrorMemoryAllocation,
                      "compute sizes in size_t: a product of ints overflows at 2 GiB",
                      "the size is negative, %" PRId64 " bytes", (int64_t)size);
    return decline(call, PROBE_CAPABILITY, cudaErrorMemoryAllocation,
                   "check the result; free what is no longer needed, or work in smaller pieces",
                   "there is no room for %" PRIu64 " bytes; the simulated device has %zu MiB", size,
                   call->device->options.sim.memory_limit >> 20);
}

/* Other faults are findings of their own. */
void report_if_fault_is_ignored(const Call *call)
{
    const Device *device = call->device;
    cudaError_t sticky = call->context->sticky;
    if (sim_findings(device->sim)->items->len == 0 && !device->options.owner_judges_outcomes)
        decline(call, PROBE_CAPABILITY, sticky, "check the result of each wait", "a kernel has %s",
                sticky == cudaErrorAssert ? "failed an assertion" : "trapped");
}

/* Then the result of the last probe was not ignored after all. */
cudaError_t serve_error_read(Call *call)
{
    Device *device = call->device;
    GPtrArray *findings = sim_findings(device->sim)->items;
    guint index;
    if (g_ptr_array_find(findings, g_steal_pointer(&device->ignored), &index)) {
        finding_free(device->excused);
        device->excused = g_ptr_array_steal_index(findings, index);
    }
    return cudaSuccess;
}

void add_note(Device *device, uint64_t subject, SourceLine at, const char *note)
{
    Finding *finding = g_steal_pointer(&device->last_refusal);
    if (!finding)
        return;
    Findings *findings = sim_findings(device->sim);
    g_ptr_array_steal_index(findings->items, findings->items->len - 1);
    finding->other = at;
    finding->note = at.file ? g_strdup(note) : NULL;
    finding->subject = subject;
    findings_add(findings, finding);
}

cudaError_t stop_unsupported_but(const Call *call, const char *way_out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    report(call,
           finding_new(FINDING_UNSUPPORTED, call->at, way_out, "the simulator lacks %s", what));
    device_stop(call->device, DEVICE_UNSUPPORTED);
    return cudaErrorNotSupported;
}

void stop_hung(Device *device, SourceLine at)
{
    const Work *loop = NULL;
    for (guint i = 0; i < device->clients->len; i++) {
        Client *client = device->clients->pdata[i];
        scheduler_give_up(client);
        loop = loop ? loop : scheduler_self_renewing(&client->scheduler);
    }
    if (!device_is_running(device))
        return;
    Finding *finding = finding_new(
        FINDING_HANG, loop ? loop->task.at : at,
        loop ? "check the condition on which it goes round, or launches, again"
             : "check that the loop's condition changes; a result reaches the host only through a "
               "copy",
        "%s is still running after %g s of processor time",
        !loop          ? "the host code"
        : loop->family ? "this launch, with those that it sets off,"
                       : "this while node",
        device->options.host_cpu_seconds);
    finding->is_timeout = true;
    device_report(device, finding);
    device_stop(device, DEVICE_HUNG);
}

cudaError_t serve_unsupported(Call *call)
{
    return stop_unsupported(call, "%s", call->name);
}

cudaError_t serve_refuse(Call *call)
{
    static const struct {
        cudaError_t error;
        bool is_probe;
        ProbeKind probe;
        const char *why, *fix;
    } refusals[REFUSALS] = {
        [REFUSE_NULL] = {cudaErrorInvalidValue, .why = "a pointer that it needs is null",
                         "pass the address of your variable, as in cudaMalloc(&p, size)"},
        [REFUSE_POOL] = {cudaErrorInvalidValue, .why = "the pool does not exist",
                         "pass the pool's handle, before it is destroyed"},
        [REFUSE_DEFAULT_POOL] = {cudaErrorInvalidValue, .why = "this is the device's default pool",
                                 "destroy only what cudaMemPoolCreate gave"},
        [REFUSE_POOL_KIND] = {cudaErrorInvalidValue, .why = "the properties lack a type or a place",
                              "set allocType to cudaMemAllocationTypePinned, and location.type to "
                              "cudaMemLocationTypeDevice"},
        [REFUSE_VALUE] = {cudaErrorInvalidValue, .why = "an argument is out of range",
                          "compare the arguments with the call's documentation"},
        [REFUSE_DEVICE] = {cudaErrorInvalidDevice, true, PROBE_CAPABILITY,
                           "there is no such device",
                           "ask cudaGetDeviceCount how many there are; they count from 0, and "
                           "--gpus simulates several"},
        [REFUSE_PEER] = {cudaErrorPeerAccessUnsupported, true, PROBE_CAPABILITY,
                         "a device is not its own peer", "ask cudaDeviceCanAccessPeer first"},
        [REFUSE_SYMBOL] = {cudaErrorInvalidSymbol,
                           .why = "the symbol is not a __device__ or __constant__ variable",
                           "pass the variable itself: not its address, nor its name in quotes"},
        [REFUSE_KERNEL] = {cudaErrorInvalidResourceHandle, .why = "the function is not a kernel",
                           "pass a __global__ function, or what cuModuleGetFunction gave"},
        [REFUSE_HOPPER] = {cudaErrorNotSupported, true, PROBE_CAPABILITY,
                           "it needs compute capability 9.0", "run with --gpu h100"},
        [REFUSE_TENSOR_START] = {cudaErrorInvalidValue,
                                 .why = "the tensor does not start on a 16-byte boundary",
                                 "map the whole array, and move the box with its coordinates"},
        [REFUSE_TENSOR_PITCH] =
            {cudaErrorInvalidValue, .why = "a stride is not a multiple of 16 bytes",
             "give strides in bytes, from the second dimension on, and pad the rows"},
        [REFUSE_TENSOR_BOX] =
            {cudaErrorInvalidValue, .why = "the box or its steps are out of range",
             "each side has 1 to 256 elements, the first a multiple of 16 bytes; steps are 1 to 8"},
        [REFUSE_TENSOR_SWIZZLE] = {cudaErrorInvalidValue,
                                   .why = "the box's rows are wider than its swizzle",
                                   "narrow the first side, and fetch several boxes"},
        [REFUSE_FILE] = {cudaErrorFileNotFound, true, PROBE_LOOKUP, "the file cannot be opened",
                         "a relative path starts from the working folder"},
        [REFUSE_UNINITIALIZED] = {cudaErrorInitializationError, .why = "cuInit has not been called",
                                  "call cuInit(0) before the rest of the driver API"},
        [REFUSE_NO_CONTEXT] = {cudaErrorDeviceUninitialized,
                               .why = "this thread has no current context",
                               "call cuDevicePrimaryCtxRetain, then cuCtxSetCurrent"},
        [REFUSE_CONTEXT_ENDED] = {cudaErrorContextIsDestroyed, true, PROBE_CAPABILITY,
                                  "the primary context has been released",
                                  "release it last, after all that uses it"},
        [REFUSE_NOT_PINNED] = {cudaErrorInvalidValue, true, PROBE_LOOKUP, "the memory is managed",
                               "give kernels the pointer itself"},
        [REFUSE_UNAVAILABLE] = {cudaErrorInvalidValue, true, PROBE_CAPABILITY,
                                "the device has no such setting", "check the call's result"},
        [REFUSE_ARRAY] = {cudaErrorInvalidResourceHandle, .why = "the array does not exist",
                          "pass what cudaMallocArray gave, before it is freed"},
        [REFUSE_ARRAY_RANGE] = {cudaErrorInvalidValue, .why = "the copy does not fit in the array",
                                "a 2D copy's width counts bytes; cudaMemcpy3D's counts elements"},
        [REFUSE_CUBEMAP] = {cudaErrorInvalidValue, .why = "no cubemap has this shape",
                            "make width and height equal, and depth 6, or 6 for each layer"},
        [REFUSE_LEVEL] = {cudaErrorInvalidValue, .why = "the mipmap has no such level",
                          "levels count from 0, and end with the one of a single texel"},
        [REFUSE_TEXTURE] = {cudaErrorInvalidValue, .why = "the texture or surface does not exist",
                            "pass the object's handle, before it is destroyed"},
        [REFUSE_TENSOR_COLUMN] = {cudaErrorInvalidValue,
                                  .why = "the column of pixels or its corners are out of range",
                                  "take 1 to 1024 pixels; in 3, 4 and 5 dimensions a corner is a "
                                  "signed number of 16, 8 and 5 bits"},
        [REFUSE_CHANNELS] = {cudaErrorInvalidChannelDescriptor,
                             .why = "no texture has this channel format",
                             "use 1, 2 or 4 channels of 8, 16 or 32 bits: float4, not float3"},
        [REFUSE_FILTER] = {cudaErrorInvalidFilterSetting, .why = "integers cannot be filtered",
                           "use cudaFilterModePoint, or cudaReadModeNormalizedFloat"},
        [REFUSE_NORMALIZED] = {cudaErrorInvalidNormSetting,
                               .why =
                                   "only integers of 8 or 16 bits can be read as normalised floats",
                               "use cudaReadModeElementType"},
        [REFUSE_FLAGS] = {cudaErrorInvalidValue, .why = "the flags are not valid",
                          "leave the flags at their default"},
        [REFUSE_EMPTY] = {cudaErrorInvalidValue, .why = "the size is 0",
                          "skip the call when there is nothing to do"},
        [REFUSE_NO_KERNEL] = {cudaErrorInvalidDeviceFunction, .why = "the function is null",
                              "pass a __global__ function"},
        [REFUSE_TWO_SOURCES] =
            {cudaErrorInvalidValue, .why = "one thing is given in two ways",
             "give an array or a pointer, kernelParams or extra, and leave the other null"},
        [REFUSE_SLICES] = {cudaErrorInvalidPitchValue,
                           .why = "the copy is taller than the pointer's slices",
                           "give make_cudaPitchedPtr the height of a slice as its last argument"},
        [REFUSE_NODE_TYPE] = {cudaErrorInvalidValue, .why = "the node is of another type",
                              "ask cudaGraphNodeGetType what the node is"},
        [REFUSE_OUTPUT_FILE] = {cudaErrorOperatingSystem, true, PROBE_LOOKUP,
                                "the file cannot be written",
                                "a relative path starts from the working folder"},
        [REFUSE_LIMIT] = {cudaErrorUnsupportedLimit, true, PROBE_CAPABILITY,
                          "this GPU has no such limit", "check the call's result"},
        [REFUSE_TEXTURE_ALIGNMENT] =
            {cudaErrorInvalidValue, .why = "a texture must start on 512 bytes, and its rows on 32",
             "allocate it with cudaMallocPitch, and pass that pointer and pitch"},
    };
    uint64_t why = call->arguments->refuse.why;
    if (why >= REFUSALS)
        why = REFUSE_VALUE;
    if (refusals[why].is_probe)
        return decline(call, refusals[why].probe, refusals[why].error, refusals[why].fix, "%s",
                       refusals[why].why);
    return misuse(call, refusals[why].error, refusals[why].fix, "%s", refusals[why].why);
}
