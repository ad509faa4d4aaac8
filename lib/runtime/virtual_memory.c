/* The driver's virtual memory. A wish for a particular address is never granted, as it need not be.
 */
#include "runtime/standin.h"

#define MAPPING(op, ...) CALL(op, .mapping = {__VA_ARGS__})

static int check_location(const char *api, const CUmemLocation *location)
{
    if (location && location->type > CU_MEM_LOCATION_TYPE_DEVICE)
        stop_unsupported("virtual memory on the host");
    int error = RULES_AS(api, {!location, REFUSE_NULL},
                         {location && location->type != CU_MEM_LOCATION_TYPE_DEVICE, REFUSE_VALUE});
    return error || !location ? error : context_check_device(api, location->id);
}

static int check_properties(const char *api, const CUmemAllocationProp *prop)
{
    if (!prop || prop->type != CU_MEM_ALLOCATION_TYPE_PINNED)
        return REFUSE_AS(api, prop ? REFUSE_VALUE : REFUSE_NULL);
    return check_location(api, &prop->location);
}

CUresult cuMemGetAllocationGranularity(size_t *granularity, const CUmemAllocationProp *prop,
                                       CUmemAllocationGranularity_flags option UNUSED)
{
    return prop ? ANSWER(granularity, MAPPING_GRANULE) : REFUSE(REFUSE_NULL);
}

CUresult cuMemAddressReserve(CUdeviceptr *ptr, size_t size, size_t alignment,
                             CUdeviceptr addr UNUSED, unsigned long long flags)
{
    int error = RULES({!context_is_initialized(), REFUSE_UNINITIALIZED}, {!size, REFUSE_EMPTY},
                      {alignment & (alignment - 1), REFUSE_VALUE}, {flags != 0, REFUSE_FLAGS});
    return error ? error
                 : forward_for(ptr, MAPPING(REQUEST_RESERVE, .size = size, .offset = alignment));
}

CUresult cuMemAddressFree(CUdeviceptr ptr, size_t size)
{
    return forward(MAPPING(REQUEST_UNRESERVE, .address = ptr, .size = size));
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size,
                     const CUmemAllocationProp *prop, unsigned long long flags)
{
    int error = check_properties(__func__, prop);
    if (error || (error = RULES({!size, REFUSE_EMPTY}, {flags != 0, REFUSE_FLAGS})))
        return error;
    return forward_for(handle,
                       MAPPING(REQUEST_MEMORY_CREATE, .size = size, .gpu = prop->location.id,
                               .flags = prop->requestedHandleTypes));
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle)
{
    return forward(MAPPING(REQUEST_MEMORY_RELEASE, .memory = handle));
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle *handle, void *addr)
{
    return forward_for(handle, MAPPING(REQUEST_MEMORY_RETAIN, .address = WORD(addr)));
}

/* Compression is a wish too, and this is how a program learns that it was not granted. */
CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp *prop,
                                                CUmemGenericAllocationHandle handle)
{
    Forwarded *call = MAPPING(REQUEST_MEMORY_ASK, .memory = handle);
    int error = forward(call);
    CUmemAllocationProp found = {
        .type = CU_MEM_ALLOCATION_TYPE_PINNED,
        .requestedHandleTypes = call->results[1],
        .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = (int)call->results[0]}};
    return error ? error : ANSWER(prop, found);
}

CUresult cuMemMap(CUdeviceptr ptr, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags)
{
    return flags ? REFUSE(REFUSE_FLAGS)
                 : forward(MAPPING(REQUEST_MAP, ptr, size, offset, .memory = handle));
}

CUresult cuMemUnmap(CUdeviceptr ptr, size_t size)
{
    return size ? forward(MAPPING(REQUEST_UNMAP, .address = ptr, .size = size))
                : REFUSE(REFUSE_EMPTY);
}

CUresult cuMemSetAccess(CUdeviceptr ptr, size_t size, const CUmemAccessDesc *desc, size_t count)
{
    int error = RULES({!size || !count, REFUSE_EMPTY}, {!desc, REFUSE_NULL});
    for (size_t i = 0; i < count && !error; i++) {
        error = is_gpu(desc[i].location.id) ? check_location(__func__, &desc[i].location)
                                            : REFUSE(REFUSE_VALUE);
        if (!error)
            error = forward(MAPPING(REQUEST_SET_ACCESS, ptr, size, .gpu = desc[i].location.id,
                                    .flags = desc[i].flags));
    }
    return error;
}

CUresult cuMemGetAccess(unsigned long long *flags, const CUmemLocation *location, CUdeviceptr ptr)
{
    int error = check_location(__func__, location);
    return error ? error
                 : forward_for(flags, MAPPING(REQUEST_GET_ACCESS, ptr, .gpu = location->id));
}
