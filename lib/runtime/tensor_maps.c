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
    for (uint32_t d = 0; d < map->last_dimension; d++)
        if (map->pitches[d] % alignment || map->pitches[d] >> 40)
            return REFUSE_TENSOR_PITCH;
    if (!tensor_box_is_valid(map))
        return REFUSE_TENSOR_BOX;
    if (!map->interleave && row_bytes % 16)
        return REFUSE_TENSOR_BOX;
    if (!map->interleave && map->swizzle && row_bytes > 16U << map->swizzle)
        return REFUSE_TENSOR_SWIZZLE;
    return (map->fills_nan && map->type < TENSOR_F16) ||
                   (map->interleave && map->last_dimension < 2)
               ? REFUSE_VALUE
               : REFUSALS;
}

/* The arguments that both kinds of map have. */
typedef struct {
    CUtensorMap *out;
    CUtensorMapDataType type;
    cuuint32_t rank;
    void *address;
    const cuuint64_t *sizes, *pitches;
    const cuuint32_t *steps;
    CUtensorMapInterleave interleave;
    CUtensorMapSwizzle swizzle;
    CUtensorMapL2promotion promotion;
    CUtensorMapFloatOOBfill fill;
} Tensor;

#define TENSOR_ARGUMENTS                                                                \
    {                                                                                   \
        tensorMap, tensorDataType, tensorRank, globalAddress, globalDim, globalStrides, \
            elementStrides, interleave, swizzle, l2Promotion, oobFill                   \
    }

static int check_arguments(const char *api, const Tensor *t, bool has_box, uint32_t least_rank)
{
    return RULES_AS(api, {device_gpu()->capability < 90, REFUSE_HOPPER},
                    {!t->out || !t->sizes || !has_box || !t->steps || (t->rank > 1 && !t->pitches),
                     REFUSE_NULL},
                    {t->rank < least_rank || t->rank > TENSOR_MAX_RANK ||
                         (unsigned)t->type >= TENSOR_TYPES ||
                         t->interleave > CU_TENSOR_MAP_INTERLEAVE_32B ||
                         t->swizzle > CU_TENSOR_MAP_SWIZZLE_128B ||
                         t->promotion > CU_TENSOR_MAP_L2_PROMOTION_L2_256B ||
                         t->fill > CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA,
                     REFUSE_VALUE});
}

/* The map has its box already. */
static int encode(const char *api, const Tensor *tensor, TensorMap *map)
{
    map->address = WORD(tensor->address);
    map->last_dimension = tensor->rank - 1;
    map->type = type_of(tensor->type);
    map->interleave = tensor->interleave;
    map->swizzle = tensor->swizzle;
    map->fills_nan = tensor->fill;
    for (uint32_t d = 0; d < tensor->rank; d++) {
        if (tensor->sizes[d] - 1 > UINT32_MAX)
            return REFUSE_AS(api, REFUSE_VALUE);
        /* No coordinate reaches the last of 2^32 elements. */
        map->sizes[d] = (uint32_t)(tensor->sizes[d] - (tensor->sizes[d] >> 32));
        map->steps[d] = tensor->steps[d];
        if (d)
            map->pitches[d - 1] = tensor->pitches[d - 1];
    }
    Refusal why = check_map(map);
    if (why != REFUSALS)
        return REFUSE_AS(api, why);
    memcpy(tensor->out, map, sizeof *map);
    return CUDA_SUCCESS;
}

CUresult cuTensorMapEncodeTiled(CUtensorMap *tensorMap, CUtensorMapDataType tensorDataType,
                                cuuint32_t tensorRank, void *globalAddress,
                                const cuuint64_t *globalDim, const cuuint64_t *globalStrides,
                                const cuuint32_t *boxDim, const cuuint32_t *elementStrides,
                                CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion l2Promotion, CUtensorMapFloatOOBfill oobFill)
{
    const Tensor tensor = TENSOR_ARGUMENTS;
    int error = check_arguments(__func__, &tensor, boxDim, 1);
    if (error)
        return error;
    TensorMap map = {0};
    memcpy(map.box, boxDim, tensorRank * sizeof *boxDim);
    return encode(__func__, &tensor, &map);
}

CUresult cuTensorMapEncodeIm2col(CUtensorMap *tensorMap, CUtensorMapDataType tensorDataType,
                                 cuuint32_t tensorRank, void *globalAddress,
                                 const cuuint64_t *globalDim, const cuuint64_t *globalStrides,
                                 const int *pixelBoxLowerCorner, const int *pixelBoxUpperCorner,
                                 cuuint32_t channelsPerPixel, cuuint32_t pixelsPerColumn,
                                 const cuuint32_t *elementStrides, CUtensorMapInterleave interleave,
                                 CUtensorMapSwizzle swizzle, CUtensorMapL2promotion l2Promotion,
                                 CUtensorMapFloatOOBfill oobFill)
{
    enum { CORNER_BITS = 16 }; /* which the image's dimensions share */
    const Tensor tensor = TENSOR_ARGUMENTS;
    int error = check_arguments(__func__, &tensor, pixelBoxLowerCorner && pixelBoxUpperCorner, 3);
    if (error)
        return error;
    TensorMap map = {.is_im2col = true,
                     .column = {.channels = channelsPerPixel, .pixels = pixelsPerColumn}};
    bool fits = pixelsPerColumn - 1 < TENSOR_MAX_PIXELS;
    for (uint32_t d = 0; d < tensorRank - 2; d++) {
        int reach = 1 << (CORNER_BITS / (tensorRank - 2) - 1);
        int lower = pixelBoxLowerCorner[d], upper = pixelBoxUpperCorner[d];
        fits &= lower >= -reach && lower < reach && upper >= -reach && upper < reach;
        map.column.margins[d] = (Margins){(int16_t)lower, (int16_t)upper};
    }
    return fits ? encode(__func__, &tensor, &map) : REFUSE(REFUSE_TENSOR_COLUMN);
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
