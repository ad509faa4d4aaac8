/* The signals that end a host program, with their cause where CUDA's memory is to blame. */
#include "device/state.h"

#include <inttypes.h>
#include <signal.h>

static void explain_fault(Device *device, const Call *call, const Block *block)
{
    const SimObject *object = block->object;
    const char *verb = call->arguments->signal.is_write ? "writes" : "reads";
    int64_t offset = (int64_t)(call->arguments->signal.address - object->address);
    Finding *finding;
    if (block->allocator == ALLOCATOR_DEVICE || block->allocator == ALLOCATOR_REGISTERED) {
        finding = finding_new(FINDING_INVALID_POINTER, call->log.at,
                              "only kernels and CUDA calls can use a device pointer: copy the data "
                              "with cudaMemcpy",
                              "the host %s %s, which is device memory", verb, object->name);
    } else if (object->freed) {
        finding =
            finding_new(FINDING_USE_AFTER_FREE, call->log.at, "free it only after its last use",
                        "the host %s %s, which has been freed", verb, object->name);
        finding->other = object->freed_at;
        finding->note = g_strdup("it was freed here");
    } else {
        finding = finding_new(FINDING_OUT_OF_BOUNDS, call->log.at,
                              "check the index, and that the allocation's size is in bytes",
                              "the host %s byte %" PRId64 " of %s, which has %zu", verb, offset,
                              object->name, object->size);
    }
    findings_add(sim_findings(device->sim), finding);
}

static void explain_failed_copy(Device *device, const Call *call, const Work *work)
{
    bool is_write = call->arguments->signal.is_write;
    uint64_t start = (is_write ? &work->to : &work->from)->address;
    bool is_wild = call->arguments->signal.address - start < page_round_up(1);
    findings_add(sim_findings(device->sim),
                 finding_new(is_wild ? FINDING_INVALID_POINTER : FINDING_OUT_OF_BOUNDS, work->at,
                             "check that the host's buffer is allocated, and as large as the copy",
                             "%s: its %s %s", work->name, is_write ? "destination" : "source",
                             is_wild ? "is not memory that the program can use"
                                     : "runs past the end of the host's memory"));
}

static void stop_crashed(Device *device, const Call *call, int signal)
{
    device->end.status = signal;
    device->end.at = call->log.at;
    device_stop(device, DEVICE_SIGNALLED);
}

cudaError_t serve_host_free(Device *device, Call *call)
{
    const SimObject *object = sim_object_near(device->sim, call->arguments->memory.address);
    findings_add(sim_findings(device->sim),
                 finding_new(FINDING_INVALID_POINTER, call->log.at,
                             "pair cudaMalloc and cudaMallocManaged with cudaFree, and "
                             "cudaMallocHost with cudaFreeHost",
                             "free or delete is given %s",
                             object ? object->name : "CUDA's memory"));
    stop_crashed(device, call, SIGSEGV);
    return cudaSuccess;
}

cudaError_t serve_signal(Device *device, Call *call)
{
    uint64_t number = call->arguments->signal.number, address = call->arguments->signal.address;
    const SimObject *object = number == SIGSEGV ? sim_object_near(device->sim, address) : NULL;
    Block *block = object ? block_of(device, object) : NULL;
    if (block && block->view && address - object->address < block->shared_size) {
        guard_serve_fault(device, call, block);
        return cudaSuccess;
    }
    if (number == SIGXCPU) {
        stop_hung(device, call->log.at);
        return cudaSuccess;
    }
    if (block)
        explain_fault(device, call, block);
    else if (device->moving)
        explain_failed_copy(device, call, device->moving);
    stop_crashed(device, call, (int)(number % NSIG));
    return cudaSuccess;
}
