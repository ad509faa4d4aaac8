/* The signals that end a host program, with their cause where CUDA's memory is to blame. */
#include "device/allocation.h"
#include "device/errors.h"

#include <inttypes.h>
#include <signal.h>

static void explain_fault(const Call *call, const Allocation *allocation)
{
    const SimObject *object = allocation->object;
    const char *verb = call->arguments->signal.is_write ? "writes" : "reads";
    int64_t offset = (int64_t)(call->arguments->signal.address - object->address);
    Finding *finding;
    if (allocation->allocator == ALLOCATOR_DEVICE ||
        allocation->allocator == ALLOCATOR_REGISTERED) {
        finding = finding_new(FINDING_INVALID_POINTER, call->at,
                              "only kernels and CUDA calls can use a device pointer: copy the data "
                              "with cudaMemcpy",
                              "the host %s %s, which is device memory", verb, object->name);
    } else if (object->freed) {
        finding = finding_new(FINDING_USE_AFTER_FREE, call->at, "free it only after its last use",
                              "the host %s %s, which has been freed", verb, object->name);
        finding->other = object->freed_at;
        finding->note = g_strdup("it was freed here");
    } else {
        finding = finding_new(FINDING_OUT_OF_BOUNDS, call->at,
                              "check the index, and that the allocation's size is in bytes",
                              "the host %s byte %" PRId64 " of %s, which has %zu", verb, offset,
                              object->name, object->size);
    }
    device_report(call->device, finding);
}

static void explain_failed_copy(const Call *call, const Task *task)
{
    bool is_write = call->arguments->signal.is_write;
    uint64_t start = (is_write ? &task->to : &task->from)->address;
    bool is_wild = call->arguments->signal.address - start < page_round_up(1);
    device_report(call->device,
                  finding_new(is_wild ? FINDING_INVALID_POINTER : FINDING_OUT_OF_BOUNDS, task->at,
                              "check that the host's buffer is allocated, and as large as the copy",
                              "%s: its %s %s", task->name, is_write ? "destination" : "source",
                              is_wild ? "is not memory that the program can use, or has been freed"
                                      : "runs past the end of the host's memory"));
}

cudaError_t serve_watched(Call *call)
{
    if (call->arguments->watched.poison)
        unwritten_report(call->client, (uint32_t)call->arguments->watched.poison, call->at);
    else
        guard_serve_watched(call);
    return cudaSuccess;
}

static void stop_crashed(const Call *call, int signal)
{
    call->device->end.status = signal;
    call->device->end.at = call->at;
    device_stop(call->device, DEVICE_SIGNALLED);
}

static cudaError_t explain_host_free(Call *call)
{
    const SimObject *object = sim_object_near(call->device->sim, call->arguments->memory.address);
    device_report(call->device,
                  finding_new(FINDING_INVALID_POINTER, call->at,
                              "pair cudaMalloc and cudaMallocManaged with cudaFree, and "
                              "cudaMallocHost with cudaFreeHost",
                              "free or delete is given %s",
                              object ? object->name : "CUDA's memory"));
    stop_crashed(call, SIGSEGV);
    return cudaSuccess;
}

cudaError_t serve_host_free(Call *call)
{
    return call_catch_up(call, explain_host_free);
}

static cudaError_t explain_signal(Call *call)
{
    uint64_t number = call->arguments->signal.number, address = call->arguments->signal.address;
    const SimObject *object =
        number == SIGSEGV ? sim_object_near(call->device->sim, address) : NULL;
    Allocation *allocation = object ? allocation_of(call->device, object) : NULL;
    if (allocation && allocation->view && allocation->sharer == call->client &&
        address - object->address < allocation->shared_size) {
        guard_serve_fault(call, allocation);
        return cudaSuccess;
    }
    if (number == SIGXCPU) {
        call->device->host_at = call->at;
        if (call->device->options.host_cpu_seconds > 0)
            stop_hung(call->device, call->at);
        return cudaSuccess;
    }
    if (number == SIGINT && device_is_cancelled(call->device)) {
        device_stop(call->device, DEVICE_CANCELLED);
        return cudaSuccess;
    }
    if (allocation)
        explain_fault(call, allocation);
    else if (call->client->moving)
        explain_failed_copy(call, call->client->moving);
    stop_crashed(call, (int)(number % NSIG));
    return cudaSuccess;
}

/* Work that was held must have had its effect, unless the fault is itself a part of some work. */
cudaError_t serve_signal(Call *call)
{
    if (call->interrupted || call_is_from_host_function(call))
        return explain_signal(call);
    return call_catch_up(call, explain_signal);
}
