/* Describes an access that is not valid. */
#include "sim/exec/access.h"

const char *access_verb(SimAccessKind kind)
{
    return kind == SIM_LOAD ? "reads" : kind == SIM_STORE ? "writes" : "updates";
}

static Finding *describe_wild_address(const Request *request, uint64_t address)
{
    SourceLine line = request->op->site->line;
    const char *verb = access_verb(request->kind);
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
        return finding_new(
            FINDING_OUT_OF_BOUNDS, line,
            "Check the index: it is huge, or it is negative and held in an unsigned.",
            "%s address 0x%" PRIx64 ", far outside every array", verb, address);
    if (address < NULL_REACH)
        return finding_new(FINDING_INVALID_POINTER, line,
                           "Allocate the memory with cudaMalloc before the launch, and check that "
                           "the call succeeded.",
                           "%s through a null pointer (address 0x%" PRIx64 ")", verb, address);
    return finding_new(FINDING_INVALID_POINTER, line,
                       "A kernel cannot follow a pointer to host memory. Pass the pointer that "
                       "cudaMalloc gave, and copy the data there with cudaMemcpy.",
                       "%s through a pointer that is not to device memory", verb);
}

void fault_no_object(Warp *warp, const Request *request, uint32_t lane)
{
    warp_report(warp, 1U << lane, describe_wild_address(request, request->addresses[lane]));
    warp_halt(warp, SIM_ILLEGAL_ADDRESS);
}

static const char *bounds_fix(const Warp *warp, const Object *object, int64_t offset)
{
    if (object == warp->worker->run->dynamic_shared)
        return "An extern __shared__ array has the size, in bytes, that the launch gives it: "
               "kernel<<<blocks, threads, bytes>>>(...).";
    if (offset < 0)
        return "The index is negative. Test for the lower edge as well as the upper one.";
    if (object->base.space == PTX_GLOBAL)
        return "A grid usually has more threads than there are elements: guard the access with "
               "if (i < n). Otherwise check the index, and that the allocation's size is in bytes.";
    return "Compare the largest index that any thread uses with the array's declared size.";
}

static Finding *describe_overrun(const Warp *warp, const Request *request, const Object *object,
                                 int64_t offset)
{
    SourceLine line = request->op->site->line;
    const char *verb = access_verb(request->kind);
    const char *fix = bounds_fix(warp, object, offset);
    int64_t size = request->size;
    if (offset % size == 0 && object->base.size % request->size == 0 && object->base.size)
        return finding_new(FINDING_OUT_OF_BOUNDS, line, fix,
                           "%s element %" PRId64 " of %s, which has %zu (of %u byte%s each)", verb,
                           offset / size, object->base.name, object->base.size / request->size,
                           request->size, size == 1 ? "" : "s");
    return finding_new(FINDING_OUT_OF_BOUNDS, line, fix,
                       "%s %u bytes at byte %" PRId64 " of %s, which has %zu", verb, request->size,
                       offset, object->base.name, object->base.size);
}

void fault_in_object(Warp *warp, const Request *request, uint32_t lane, const Object *object,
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
            finding = finding_new(kind, site->line,
                                  "Free the memory only after the last kernel that uses it.",
                                  "%s %s, which has been freed", verb, named->name);
            finding->other = named->freed_at;
            finding->note = named->freed_at.file ? g_strdup("it was freed here") : NULL;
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
            finding = describe_overrun(warp, request, object, offset);
        }
        finding->subject = (uintptr_t)object;
        warp_report(warp, 1U << lane, finding);
    }
    if (kind == FINDING_MISALIGNED)
        warp_halt(warp, SIM_MISALIGNED_ADDRESS);
}
