/* Describes an access that is not valid. */
#include "sim/exec/access.h"
#include "sim/exec/bad_index.h"
#include "sim/exec/runtime_calls.h"
#include "sim/position.h"

const char *access_verb(SimAccessKind kind)
{
    return kind == SIM_LOAD ? "reads" : kind == SIM_STORE ? "writes" : "updates";
}

static void add_note(Finding *finding, SourceLine at, char *note)
{
    finding->other = at;
    finding->note = note;
}

/* An overrun's usual advice is a guard, which would only hide these. */
static Finding *with_index_advice(Warp *warp, const AccessRequest *request, uint32_t lane,
                                  const Object *object, int64_t offset, Finding *finding)
{
    enum { FAR_BELOW = -(1 << 24) };
    IndexCause cause =
        index_cause(warp, request->op, lane, request->size, object ? object->base.pitch : 0);
    if (cause.scaled_pitch) {
        finding->fix = "A pitch counts bytes, not elements. Find a row through a char pointer: "
                       "(float *)((char *)base + y * pitch).";
    } else if (cause.overflow && offset < 0) {
        finding->fix = "The index overflows an int. Make one operand 64 bits wide before the "
                       "arithmetic, as in (size_t)row * width, and keep the result in a size_t.";
        add_note(finding, cause.overflow->line,
                 g_strdup_printf("this comes to %" PRId64 ", and an int holds at most %d",
                                 cause.exact, INT32_MAX));
    } else if (cause.multiplies && offset < FAR_BELOW) {
        finding->fix = "The index is far off, as it is when a product overflows an int. Make one "
                       "operand 64 bits wide first, as in (size_t)row * width.";
    }
    return finding;
}

/* Whether a load's result is called, a few operations on: that is how a virtual call looks. */
static bool loads_a_function(const Program *program, const Op *load)
{
    enum { NEARBY = 64 };
    ValueId loaded = load->kind == OP_LOAD ? load->values[0] : 0;
    const Op *end = program->ops + MIN(program->op_count, load - program->ops + NEARBY);
    for (const Op *op = load + 1; loaded && op < end; op++) {
        if (op->kind == OP_CALL)
            return op->strict && op->values[0] == loaded;
        if (op->kind == OP_MOVE && op->values[1] == loaded)
            loaded = op->values[0];
    }
    return false;
}

static const SimObject *variable_at_host_address(const Sim *sim, uint64_t address)
{
    for (guint i = 0; i < sim->memory.objects->len; i++) {
        const SimObject *object = sim->memory.objects->pdata[i];
        if (object->host_address && address - object->host_address < object->size)
            return object;
    }
    return NULL;
}

static Finding *describe_host_address(const Warp *warp, const AccessRequest *request,
                                      uint64_t address)
{
    SourceLine line = request->op->site->line;
    const char *verb = access_verb(request->kind);
    const SimObject *variable = variable_at_host_address(warp->worker->sim, address);
    if (variable)
        return finding_new(FINDING_INVALID_POINTER, line,
                           "In host code, the name of a __constant__ or __device__ variable is no "
                           "device pointer. Use the name in the kernel itself, or pass what "
                           "cudaGetSymbolAddress gives.",
                           "%s through the host's address for %s", verb, variable->name);
    if (loads_a_function(warp->block->program, request->op))
        return finding_new(FINDING_INVALID_POINTER, line,
                           "An object with virtual functions must be built where it is used. "
                           "Construct it in a kernel, with new, instead of copying it over.",
                           "calls a virtual function of an object that was built on the host");
    return finding_new(FINDING_INVALID_POINTER, line,
                       "A kernel cannot follow a pointer to host memory. Pass the pointer that "
                       "cudaMalloc gave, and copy the data there with cudaMemcpy.",
                       "%s through a pointer that is not to device memory", verb);
}

static Finding *describe_null(const Warp *warp, const AccessRequest *request, uint64_t address)
{
    const Sim *sim = warp->worker->sim;
    Finding *finding = finding_new(
        FINDING_INVALID_POINTER, request->op->site->line,
        "Allocate the memory with cudaMalloc before the launch, and check that the "
        "call succeeded.",
        "%s through a null pointer (address 0x%" PRIx64 ")", access_verb(request->kind), address);
    if (sim->failed_malloc.line) {
        finding->fix = "malloc and new in a kernel give NULL when their heap is full. Test for "
                       "that, free what is no longer needed, or ask for more before the first "
                       "launch: cudaDeviceSetLimit(cudaLimitMallocHeapSize, bytes).";
        add_note(finding, sim->failed_malloc,
                 g_strdup_printf("this found no room in the heap of %zu bytes",
                                 sim->limits[warp->worker->launch->gpu].heap));
    }
    return finding;
}

static Finding *describe_wild_address(Warp *warp, const AccessRequest *request, uint32_t lane)
{
    SourceLine line = request->op->site->line;
    const char *verb = access_verb(request->kind);
    uint64_t address = request->addresses[lane];
    enum { NULL_REACH = 1 << 20 };
    if (request->space == PTX_SHARED && address >> 31 && address + NULL_REACH > NULL_REACH &&
        (address >> 32 || (address & INT32_MAX) >> SHARED_SLOT_SHIFT < SHARED_SLOTS / 2))
        return finding_new(FINDING_INVALID_POINTER, line,
                           "A .shared instruction takes an offset into shared memory, not a C "
                           "pointer. Convert the pointer with __cvta_generic_to_shared().",
                           "%s shared memory at 0x%" PRIx64 ", which is not a shared address", verb,
                           address);
    bool foreign =
        request->space != PTX_GENERIC && request->space != PTX_SHARED &&
        (is_shared_address(address) || is_local_address(address) || request->space != PTX_GLOBAL);
    if (foreign)
        return finding_new(FINDING_INVALID_POINTER, line,
                           "Use the instruction for the space that the pointer is in, or one "
                           "with no space, which takes any pointer.",
                           "%s %s an address in another memory space",
                           request->op->site->instruction->mnemonic, verb);
    if (request->space == PTX_SHARED || is_shared_address(address) || is_local_address(address) ||
        address - SIM_ADDRESS_BASE < SIM_ADDRESS_SPAN)
        return with_index_advice(
            warp, request, lane, NULL, INT64_MIN,
            finding_new(FINDING_OUT_OF_BOUNDS, line,
                        "Check the index: it is huge, or it is negative and held in an unsigned.",
                        "%s address 0x%" PRIx64 ", far outside every array", verb, address));
    return address < NULL_REACH ? describe_null(warp, request, address)
                                : describe_host_address(warp, request, address);
}

void fault_no_object(Warp *warp, const AccessRequest *request, uint32_t lane)
{
    Finding *finding = describe_barred(warp, request, request->addresses[lane]);
    finding = finding ? finding : describe_parents_address(warp, request, request->addresses[lane]);
    warp_report(warp, 1U << lane, finding ? finding : describe_wild_address(warp, request, lane));
    warp_halt(warp, SIM_ILLEGAL_ADDRESS);
}

static const char *bounds_fix(const Warp *warp, const Object *object, int64_t offset)
{
    if (object == warp->worker->run->dynamic_shared)
        return "An extern __shared__ array has the size, in bytes, that the launch gives it: "
               "kernel<<<blocks, threads, bytes>>>(...).";
    if (offset < 0)
        return "The index is negative. Test for the lower edge as well as the upper one.";
    if (object->on_heap)
        return "Check the index, and that the size given to malloc is in bytes.";
    if (object->base.space == PTX_GLOBAL && !object->is_variable)
        return "A grid usually has more threads than there are elements: guard the access with "
               "if (i < n). Otherwise check the index, and that the allocation's size is in bytes.";
    return "Compare the largest index that any thread uses with the array's declared size.";
}

static Finding *describe_overrun(const Warp *warp, const AccessRequest *request,
                                 const Object *object, int64_t offset)
{
    SourceLine line = request->op->site->line;
    const char *verb = access_verb(request->kind);
    const char *fix = bounds_fix(warp, object, offset);
    int64_t size =
        (int64_t)site_element_size(warp->worker->launch->kernel, request->op->site, request->size);
    if (object->is_alloca)
        return finding_new(FINDING_OUT_OF_BOUNDS, line,
                           "Check the index, and that the size given to alloca is in bytes.",
                           "%s outside %s", verb, object->base.name);
    if (size && offset % request->size == 0 && object->base.size % (size_t)size == 0 &&
        object->base.size)
        return finding_new(
            FINDING_OUT_OF_BOUNDS, line, fix,
            "%s element %" PRId64 " of %s, which has %zu (of %" PRId64 " byte%s each)", verb,
            (offset < 0 ? offset - size + 1 : offset) / size, object->base.name,
            object->base.size / (size_t)size, size, size == 1 ? "" : "s");
    return finding_new(FINDING_OUT_OF_BOUNDS, line, fix,
                       "%s %u bytes at byte %" PRId64 " of %s, which has %zu", verb, request->size,
                       offset, object->base.name, object->base.size);
}

Finding *describe_freed(const AccessRequest *request, const SimObject *object)
{
    Finding *finding =
        finding_new(FINDING_USE_AFTER_FREE, request->op->site->line,
                    "Free the memory only after the last kernel that uses it.",
                    "%s %s, which has been freed", access_verb(request->kind), object->name);
    add_note(finding, object->freed_at,
             object->freed_at.file ? g_strdup("it was freed here") : NULL);
    return finding;
}

void fault_in_object(Warp *warp, const AccessRequest *request, uint32_t lane, const Object *object,
                     int64_t offset)
{
    const SimSite *site = request->op->site;
    const SimObject *named = &object->base;
    const char *verb = access_verb(request->kind);
    FindingKind kind = FINDING_OUT_OF_BOUNDS;
    if (named->freed)
        kind = FINDING_USE_AFTER_FREE;
    else if (offset % request->size)
        kind = FINDING_MISALIGNED;
    else if (request->kind != SIM_LOAD && named->space == PTX_CONST)
        kind = FINDING_INVALID_POINTER;

    if (warp_first_at(warp, site, kind)) {
        Finding *finding = NULL;
        if (kind == FINDING_USE_AFTER_FREE) {
            finding = describe_freed(request, named);
        } else if (kind == FINDING_MISALIGNED) {
            finding = finding_new(kind, site->line,
                                  "An access must start at a multiple of its size. Use the wide "
                                  "type only where the address allows, or pad each row.",
                                  "%s %u bytes at byte %" PRId64 " of %s: not a multiple of %u",
                                  verb, request->size, offset, named->name, request->size);
        } else if (kind == FINDING_INVALID_POINTER) {
            finding = finding_new(kind, site->line,
                                  "Only the host can set constant memory, with cudaMemcpyToSymbol.",
                                  "%s %s, which is in constant memory", verb, named->name);
        } else {
            finding = with_index_advice(warp, request, lane, object, offset,
                                        describe_overrun(warp, request, object, offset));
        }
        finding->subject = (uintptr_t)object;
        warp_report(warp, 1U << lane, finding);
    }
    if (kind == FINDING_MISALIGNED)
        warp_halt(warp, SIM_MISALIGNED_ADDRESS);
}
