/* Tensor maps, which the driver makes without the device. */
#include "runtime/standin.h"
#include "sim/tensor_map.h"

#include <string.h>

static TensorType type_of(CUtensorMapDataType type)
{
    /* The two numberings differ only here. */
    return type == CU_TENSOR_MAP_DATA_TYPE_FLOAT64       ? TENSOR_F64
           : type == CU_TENSOR_MAP_DATA_TYPE_BFLOAT16    ? TENSOR_BF16
           : type == CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ ? TENSOR_F32_FTZ
                                                         : (TensorType)type;
}

/* REFUSALS if there is nothing to object to. */
static Refusal check_map(const TensorMap *map)
{
    uint32_t row_bytes = map->box[0] * tensor_element_bytes(map->type);
    uint64_t alignment = map->interleave == CU_TENSOR_MAP_INTERLEAVE_32B ? 32 : 16;
    if (map->address % alignment)
        return REFUSE_TENSOR_START;
    for (uint32_t d = 0; d <= map->last_dimension; d++) {
        if (d && (map->pitches[d - 1] % alignment || map->pitches[d - 1] >> 40))
            return REFUSE_TENSOR_PITCH;
        if (map->box[d] - 1 >= TENSOR_MAX_BOX || map->steps[d] - 1 >= TENSOR_MAX_STEP)
            return REFUSE_TENSOR_BOX;
    }
    if (!map->interleave && row_bytes % 16)
        return REFUSE_TENSOR_BOX;
    if (!map->interleave && map->swizzle && row_bytes > 16U << map->swizzle)
        return REFUSE_TENSOR_SWIZZLE;
    return (map->fills_nan && map->type < TENSOR_F16) ||
                   (map->interleave && map->last_dimension < 2)
               ? REFUSE_VALUE
               : REFUSALS;
}

CUresult cuTensorMapEncodeTiled(CUtensorMap *tensorMap, CUtensorMapDataType tensorDataType,
                                cuuint32_t tensorRank, void *globalAddress,
                                const cuuint64_t *globalDim, const cuuint64_t *globalStrides,
                                const cuuint32_t *boxDim, const cuuint32_t *elementStrides,
                                CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion l2Promotion, CUtensorMapFloatOOBfill oobFill)
{
    if (device_gpu()->capability < 90)
        return REFUSE(REFUSE_HOPPER);
    if (!tensorMap || !globalDim || !boxDim || !elementStrides ||
        (tensorRank > 1 && !globalStrides))
        return REFUSE(REFUSE_NULL);
    if (tensorRank - 1 >= TENSOR_MAX_RANK || (unsigned)tensorDataType >= TENSOR_TYPES ||
        interleave > CU_TENSOR_MAP_INTERLEAVE_32B || swizzle > CU_TENSOR_MAP_SWIZZLE_128B ||
        l2Promotion > CU_TENSOR_MAP_L2_PROMOTION_L2_256B ||
        oobFill > CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA)
        return REFUSE(REFUSE_VALUE);
    TensorMap map = {.address = WORD(globalAddress),
                     .last_dimension = tensorRank - 1,
                     .type = type_of(tensorDataType),
                     .interleave = interleave,
                     .swizzle = swizzle,
                     .fills_nan = oobFill};
    for (uint32_t d = 0; d < tensorRank; d++) {
        if (globalDim[d] - 1 > UINT32_MAX)
            return REFUSE(REFUSE_VALUE);
        /* No coordinate reaches the last of 2^32 elements. */
        map.sizes[d] = (uint32_t)(globalDim[d] - (globalDim[d] >> 32));
        map.box[d] = boxDim[d];
        map.steps[d] = elementStrides[d];
        if (d)
            map.pitches[d - 1] = globalStrides[d - 1];
    }
    Refusal why = check_map(&map);
    if (why != REFUSALS)
        return REFUSE(why);
    memcpy(tensorMap, &map, sizeof map);
    return CUDA_SUCCESS;
}

CUresult cuTensorMapReplaceAddress(CUtensorMap *tensorMap, void *globalAddress)
{
    uint64_t address = WORD(globalAddress);
    if (!tensorMap || address % 16)
        return REFUSE(tensorMap ? REFUSE_TENSOR_START : REFUSE_NULL);
    memcpy((char *)tensorMap + offsetof(TensorMap, address), &address, sizeof address);
    return CUDA_SUCCESS;
}

/* ---- How programs that link only with the runtime come by these ---- */

/* Not every toolkit declares both. */
// NOLINTNEXTLINE(readability-redundant-declaration)
EXPORT cudaError_t cudaGetDriverEntryPointByVersion(
    const char *symbol, void **funcPtr, unsigned cudaVersion, unsigned long long flags,
    enum cudaDriverEntryPointQueryResult *driverStatus);

cudaError_t cudaGetDriverEntryPointByVersion(const char *symbol, void **funcPtr,
                                             unsigned cudaVersion, unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *driverStatus)
{
    return (cudaError_t)cuGetProcAddress(symbol, funcPtr, (int)cudaVersion, flags,
                                         (CUdriverProcAddressQueryResult *)driverStatus);
}

// NOLINTNEXTLINE(readability-redundant-declaration)
EXPORT cudaError_t cudaGetDriverEntryPoint(const char *symbol, void **funcPtr,
                                           unsigned long long flags,
                                           enum cudaDriverEntryPointQueryResult *driverStatus);

cudaError_t cudaGetDriverEntryPoint(const char *symbol, void **funcPtr, unsigned long long flags,
                                    enum cudaDriverEntryPointQueryResult *driverStatus)
{
    return cudaGetDriverEntryPointByVersion(symbol, funcPtr, CUDART_VERSION, flags, driverStatus);
}
