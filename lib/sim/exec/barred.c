/* Memory that is there, but not for this kernel: another GPU's, or mapped without access. */
#include "sim/exec/access.h"

bool mapping_admits(const Warp *warp, const Object *object, uint64_t address, SimAccessKind kind,
                    uint64_t *base)
{
    const SimMapping *mapping = sim_mapping_at(&object->base, address);
    if (!mapping)
        return false;
    *base = mapping->address;
    return (kind == SIM_LOAD ? mapping->readers : mapping->writers) >> warp->worker->launch->gpu &
           1;
}

bool place_read_only(const Warp *warp, uint64_t address, Place *place, uint64_t *base)
{
    Object *object = memory_object_near(&warp->worker->sim->memory, address);
    if (!object || !mapping_admits(warp, object, address, SIM_LOAD, base))
        return false;
    place->object = object;
    place->region = &object->region;
    return true;
}

static Finding *describe_unmapped(SourceLine line, const char *verb, const SimObject *reservation,
                                  uint64_t address)
{
    return finding_new(FINDING_OUT_OF_BOUNDS, line,
                       "A reservation has only addresses. Check the index, and that cuMemMap has "
                       "put memory there and cuMemUnmap has not yet taken it away.",
                       "%s byte %" PRId64 " of %s, where nothing is mapped", verb,
                       (int64_t)(address - reservation->address), reservation->name);
}

static Finding *describe_access(SourceLine line, const char *verb, const SimObject *memory,
                                bool may_read, uint32_t gpu)
{
    return finding_new(FINDING_INVALID_POINTER, line,
                       "After each cuMemMap, call cuMemSetAccess for every device that will use "
                       "the range, with CU_MEM_ACCESS_FLAGS_PROT_READWRITE if it is to write.",
                       "%s %s, which device %u %s at this address", verb, memory->name, gpu,
                       may_read ? "may only read" : "has no access to");
}

static Finding *describe_other_gpu(SourceLine line, const char *verb, const SimObject *object,
                                   uint32_t gpu)
{
    return finding_new(
        FINDING_INVALID_POINTER, line,
        object->is_pooled
            ? "Give each device memory of its own, or open the pool to this one with "
              "cudaMemPoolSetAccess: cudaDeviceEnablePeerAccess does not reach into pools."
            : "Memory belongs to the device that was current when it was allocated, and a kernel "
              "runs on the one that is current at its launch. Call cudaSetDevice before both, copy "
              "the data over with cudaMemcpyPeer, or call cudaDeviceEnablePeerAccess.",
        "%s %s, which is on device %u, from device %u", verb, object->name, object->gpu, gpu);
}

Finding *describe_barred(const Warp *warp, const AccessRequest *request, uint64_t address)
{
    const Object *object = memory_object_near(&warp->worker->sim->memory, address);
    uint32_t gpu = warp->worker->launch->gpu;
    if (!object || !(object->base.barred >> gpu & 1))
        return NULL;
    SourceLine line = request->op->site->line;
    const char *verb = access_verb(request->kind);
    const SimMapping *mapping = sim_mapping_at(&object->base, address);
    if (object->base.freed)
        return describe_freed(request, &object->base);
    if (mapping)
        return describe_access(line, verb, &object->base, mapping->readers >> gpu & 1, gpu);
    return object->base.barred == SIM_ALL_GPUS
               ? describe_unmapped(line, verb, &object->base, address)
               : describe_other_gpu(line, verb, &object->base, gpu);
}
