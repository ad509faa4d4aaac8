/* What a program can set on the device, and read back. A reset undoes it all. */
#include "runtime/standin.h"

enum {
    LIMITS = cudaLimitPersistingL2CacheSize + 1,
    STACK_ALIGNMENT = 16,
    FIRST_WITHOUT_SYNC_DEPTH = 90
};

/* A smaller value than the least is raised to it, and a larger than the most is refused. */
static const struct {
    size_t initial, least, most;
    RequestKind request;
} limit_rules[LIMITS] = {
    [cudaLimitStackSize] = {1024, 0, 512 << 10, REQUEST_SET_STACK_LIMIT},
    [cudaLimitPrintfFifoSize] = {PRINTF_LIMIT, 0, SIZE_MAX, REQUEST_SET_PRINTF_LIMIT},
    [cudaLimitMallocHeapSize] = {8 << 20, 4 << 20, SIZE_MAX, REQUEST_SET_HEAP_LIMIT},
    [cudaLimitDevRuntimeSyncDepth] = {2, 0, SIZE_MAX, REQUEST_NOTHING},
    [cudaLimitDevRuntimePendingLaunchCount] = {PENDING_LAUNCH_LIMIT, 32, SIZE_MAX,
                                               REQUEST_SET_LAUNCH_LIMIT},
    [cudaLimitMaxL2FetchGranularity] = {64, 0, 128, REQUEST_NOTHING},
    [cudaLimitPersistingL2CacheSize] = {0, 0, SIZE_MAX, REQUEST_NOTHING},
};

typedef struct {
    bool is_set[LIMITS];
    size_t limits[LIMITS];
    unsigned flags;
    enum cudaFuncCache cache_preference;
} Settings;

static Settings of_gpus[MAX_GPUS];

static Settings *settings(void)
{
    return &of_gpus[current_gpu()];
}

void settings_reset(void)
{
    *settings() = (Settings){0};
}

static int check_limit(const char *api, unsigned limit)
{
    bool has_sync_depth = device_gpu()->capability < FIRST_WITHOUT_SYNC_DEPTH;
    return RULES_AS(api, {limit >= LIMITS, REFUSE_UNAVAILABLE},
                    {limit == cudaLimitDevRuntimeSyncDepth && !has_sync_depth, REFUSE_LIMIT});
}

static int set_limit(const char *api, unsigned limit, size_t value)
{
    int error = check_limit(api, limit);
    if (error || (error = RULES_AS(api, {value > limit_rules[limit].most, REFUSE_UNAVAILABLE})))
        return error;
    value = MAX(value, limit_rules[limit].least);
    if (limit == cudaLimitStackSize)
        value = (value + STACK_ALIGNMENT - 1) / STACK_ALIGNMENT * STACK_ALIGNMENT;
    error = forward(CALL_AS(api, limit_rules[limit].request, .memory = {.size = value}));
    if (!error) {
        settings()->is_set[limit] = true;
        settings()->limits[limit] = value;
    }
    return error;
}

static int get_limit(const char *api, size_t *value, unsigned limit)
{
    int error = forward(CALL_AS(api, REQUEST_NOTHING, NO_ARGUMENTS));
    if (error || (error = check_limit(api, limit)) ||
        (error = RULES_AS(api, {!value, REFUSE_NULL})))
        return error;
    *value = settings()->is_set[limit] ? settings()->limits[limit] : limit_rules[limit].initial;
    return 0;
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value)
{
    return set_limit(__func__, limit, value);
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value)
{
    return set_limit(__func__, limit, value);
}

cudaError_t cudaDeviceGetLimit(size_t *pValue, enum cudaLimit limit)
{
    return get_limit(__func__, pValue, limit);
}

CUresult cuCtxGetLimit(size_t *pvalue, CUlimit limit)
{
    return get_limit(__func__, pvalue, limit);
}

int settings_set_flags(const char *api, int gpu, unsigned flags)
{
    unsigned schedule = flags & cudaDeviceScheduleMask;
    int error = RULES_AS(api, {flags > cudaDeviceMask || schedule & (schedule - 1), REFUSE_FLAGS});
    if (!error)
        of_gpus[gpu].flags = flags;
    return error;
}

unsigned settings_flags(int gpu)
{
    return of_gpus[gpu].flags;
}

cudaError_t cudaSetDeviceFlags(unsigned flags)
{
    int error = settings_set_flags(__func__, current_gpu(), flags);
    return error ? error : ACCEPT();
}

cudaError_t cudaGetDeviceFlags(unsigned *flags)
{
    context_initialize();
    return ANSWER(flags, settings()->flags | cudaDeviceMapHost);
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache cacheConfig)
{
    if (cacheConfig > cudaFuncCachePreferEqual)
        return REFUSE(REFUSE_VALUE);
    settings()->cache_preference = cacheConfig;
    return ACCEPT();
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *pCacheConfig)
{
    return ANSWER(pCacheConfig, settings()->cache_preference);
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *pConfig)
{
    return ANSWER(pConfig, cudaSharedMemBankSizeFourByte);
}

/* These tune or profile hardware. Not every toolkit declares them all. */
#define HINT(Result, name, parameters) \
    EXPORT Result name parameters;     \
    Result name parameters             \
    {                                  \
        return ACCEPT();               \
    }

// NOLINTBEGIN(readability-redundant-declaration)
HINT(cudaError_t, cudaDeviceSetSharedMemConfig, (enum cudaSharedMemConfig config UNUSED))
HINT(cudaError_t, cudaFuncSetSharedMemConfig,
     (const void *f UNUSED, enum cudaSharedMemConfig c UNUSED))
HINT(cudaError_t, cudaCtxResetPersistingL2Cache, (void))
HINT(cudaError_t, cudaProfilerStart, (void))
HINT(cudaError_t, cudaProfilerStop, (void))
HINT(CUresult, cuCtxSetCacheConfig, (CUfunc_cache c UNUSED))
// NOLINTEND(readability-redundant-declaration)
