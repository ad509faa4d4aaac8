#include "clock/explain.h"

/* On the kernels that it was not fitted to: see docs/performance.md.
 */
#define TYPICAL_ERROR "10%"
#define RARE_ERROR "30%"

static const double LEAST_SHARE = 0.03, MUCH_WASTE = 0.3;

static const struct {
    const char *name, *advice;
} resources[RESOURCES] = {
    [USE_ISSUE] = {"instruction issue", "Only fewer instructions would make it faster."},
    [USE_FP32] = {"float arithmetic", "Only less arithmetic would make it faster."},
    [USE_FP64] = {"double arithmetic",
                  "If floats would do, look for doubles, and for literals such as 0.5 that should "
                  "be 0.5f."},
    [USE_ALU] = {"integer logic and comparisons", "Simplify indices and conditions."},
    [USE_MULTIPLIER] = {"integer multiplication", "Simplify indices, or use 32-bit ones."},
    [USE_SPECIAL] = {"special functions",
                     "Divisions, roots, exponentials and conversions share one narrow unit."},
    [USE_TENSOR] = {"the tensor cores", "It is near the best that these instructions can do."},
    [USE_CONSTANT] = {"constant memory",
                      "It serves one address at a time. Where lanes differ, use shared or global "
                      "memory."},
    [USE_BARRIER] = {"barriers", "Do more between them, or use shuffles within a warp."},
    [USE_L1] = {"shared memory and L1",
                "Remove conflicts and scattered accesses, and keep what is reused in registers."},
    [USE_L2_PORT] = {"the path from L2 to each multiprocessor",
                     "Coalesce accesses, and spread the work over more blocks."},
    [USE_L2] = {"the L2 cache", "Have a warp's lanes use neighbouring addresses, and reuse data in "
                                "shared memory or registers."},
    [USE_DRAM] = {"DRAM bandwidth", "Only moving fewer bytes would make it faster."},
    [USE_HOT_SPOT] = {"updates of the same few addresses",
                      "Combine them within a warp or a block first."},
    [USE_PCIE] = {"memory that is on the host",
                  "Copy it to the GPU, or prefetch it if it is managed."},
    [USE_LATENCY] = {"waiting",
                     "Each warp waits for its own results, and there is too little else "
                     "to do meanwhile. Give a thread several independent loads or sums."},
    [USE_BLOCK_STARTS] = {"starting blocks", "Use larger blocks, or give each thread more to do."},
    [USE_LAUNCH] = {"the launch itself", "There is too little work in a launch to matter."},
};

const char *resource_name(Resource resource)
{
    return resources[resource].name;
}

/* To three figures, and never with an exponent. */
static int decimals_for(double value)
{
    return value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
}

static char *in_units(double value, const char *const *units)
{
    for (; value >= 999.5 && units[1]; units++)
        value /= 1000;
    return g_strdup_printf("%.*f %s", decimals_for(value), value, *units);
}

char *time_in_words(double ns)
{
    return in_units(ns / 1000, (const char *const[]){"us", "ms", "s", NULL});
}

char *model_caveat(const Gpu *gpu)
{
    return g_strdup_printf("Times are estimates for an %s, %s.", gpu->title,
                           gpu->speeds.is_measured
                               ? "most of them within " TYPICAL_ERROR
                                 " and five in six within " RARE_ERROR
                               : "from published figures, and unchecked against the card");
}

/* ---- Bounds ---- */

Resource kernel_bound(const KernelTime *time)
{
    Resource bound = 0;
    for (Resource resource = 0; resource < RESOURCES; resource++)
        bound = time->alone_ns[resource] > time->alone_ns[bound] ? resource : bound;
    return bound;
}

char *explain_bound(const Gpu *gpu, const KernelTime *time)
{
    Resource bound = kernel_bound(time);
    const char *advice = resources[bound].advice;
    bool is_local = bound < SM_RESOURCES || bound == USE_LATENCY;
    if (is_local && time->blocks < gpu->multiprocessors * 0.75)
        advice = "Most of the GPU is idle: spread the work over more blocks.";
    else if (bound == USE_LATENCY && kernel_occupancy(gpu, time) < 0.5)
        advice = "There are too few warps to hide one another's waits. Raise the occupancy, or "
                 "give a thread several independent loads or sums.";
    else if ((bound == USE_L2 || bound == USE_L1) && time->spilled_words > 0)
        advice = "Registers spill to memory. Allow more of them, or keep fewer values alive.";
    return g_strdup_printf("%s, for %.0f%% of the time. %s", resources[bound].name,
                           MIN(100 * time->alone_ns[bound] / time->ns, 100), advice);
}

double kernel_occupancy(const Gpu *gpu, const KernelTime *time)
{
    uint32_t warps = (time->threads + LANES - 1) / LANES;
    return (double)time->resident_blocks * warps * LANES / gpu->threads_per_sm;
}

char *explain_occupancy(const Gpu *gpu, const KernelTime *time)
{
    static const char *const limits[] = {
        [LIMITED_BY_THREADS] = "the threads that it can hold",
        [LIMITED_BY_BLOCKS] = "the blocks that it can hold",
        [LIMITED_BY_REGISTERS] = "its registers",
        [LIMITED_BY_SHARED] = "its shared memory",
    };
    g_autofree char *limit =
        time->resident_blocks < time->occupancy.blocks || time->blocks < gpu->multiprocessors
            ? g_strdup_printf("the grid: %.0f block%s for %u multiprocessors", time->blocks,
                              time->blocks == 1 ? "" : "s", gpu->multiprocessors)
            : g_strdup(limits[time->occupancy.limit]);
    return g_strdup_printf("%.0f%%: %u block%s of %u thread%s on a multiprocessor, limited by %s",
                           100 * kernel_occupancy(gpu, time), time->resident_blocks,
                           time->resident_blocks == 1 ? "" : "s", time->threads,
                           time->threads == 1 ? "" : "s", limit);
}

/* ---- The roofline ---- */

Roofline kernel_roofline(const Gpu *gpu, const KernelTime *time)
{
    const GpuSpeeds *speeds = &gpu->speeds;
    bool is_tensor = time->matrix_flops > time->flops;
    bool is_double = time->alone_ns[USE_FP64] > time->alone_ns[USE_FP32];
    double per_cycle = is_tensor   ? speeds->tensor_flops * time->matrix_flops / time->matrix_cost
                       : is_double ? 2 * speeds->fp32_lanes / gpu->fp32_per_fp64
                                   : 2 * speeds->fp32_lanes;
    return (Roofline){
        .flops = (time->flops + time->matrix_flops) / time->ns,
        .bytes = time->dram_bytes / time->ns,
        .peak_flops = per_cycle * gpu->multiprocessors * gpu_cycles_per_ns(gpu),
        .peak_bytes = 2e-6 * gpu->memory_clock_khz * gpu->memory_bus_bits / 8,
        .pipe = is_tensor   ? "tensor"
                : is_double ? "fp64"
                            : "fp32",
    };
}

char *explain_roofline(Roofline roofline)
{
    g_autofree char *flops =
        in_units(roofline.flops, (const char *const[]){"GFLOP/s", "TFLOP/s", NULL});
    g_autofree char *bytes = in_units(roofline.bytes, (const char *const[]){"GB/s", "TB/s", NULL});
    GString *text = g_string_new("no floating-point arithmetic; ");
    if (roofline.flops > 0)
        g_string_printf(text, "%s, %.0f%% of the %s peak; ", flops,
                        100 * roofline.flops / roofline.peak_flops, roofline.pipe);
    if (roofline.bytes > 0)
        g_string_append_printf(text, "%s from DRAM, %.0f%% of the peak", bytes,
                               100 * roofline.bytes / roofline.peak_bytes);
    else
        g_string_append(text, "all its data is in the caches");
    double intensity = roofline.bytes > 0 ? roofline.flops / roofline.bytes : 0;
    double ridge = roofline.peak_flops / roofline.peak_bytes;
    if (intensity > 0)
        g_string_append_printf(text, "; %.*f operations a byte, %s the ridge at %.0f",
                               decimals_for(intensity), intensity,
                               intensity < ridge ? "below" : "above", ridge);
    return g_string_free(text, false);
}

/* ---- Lines ---- */

static char *explain_site(const SiteTime *site)
{
    static const char *const verbs[] = {
        [SIM_LOAD] = "load", [SIM_STORE] = "store", [SIM_UPDATE] = "atomic"};
    const char *verb = verbs[site->kind];
    double passes = 1 / (1 - site->wasted);
    if (site->space == PTX_GENERIC && site->lanes < LANES * 0.6)
        return g_strdup_printf("%s, with %.0f of 32 lanes active", resource_name(site->cause),
                               MAX(site->lanes, 1));
    if (site->space == PTX_GENERIC)
        return g_strdup(site->cause == USE_LATENCY ? "waiting for earlier results"
                                                   : resource_name(site->cause));
    if (site->kind == SIM_UPDATE &&
        (site->cause == USE_HOT_SPOT || site->lanes_in_line > MUCH_WASTE))
        return g_strdup("atomics queue for the same few addresses");
    if (site->space == PTX_LOCAL)
        return g_strdup("an array that is in local memory, not in registers");
    if (site->space == PTX_SHARED && site->wasted > MUCH_WASTE)
        return g_strdup_printf("bank conflicts: each %s takes %.0f times as long", verb, passes);
    if (site->space == PTX_CONST && site->wasted > MUCH_WASTE)
        return g_strdup("lanes read different addresses of constant memory, in turn");
    if (site->space == PTX_GLOBAL && site->sector_use < 0.5 && site->wasted > MUCH_WASTE)
        return g_strdup_printf("an uncoalesced %s, which uses %.0f%% of the bytes that it moves",
                               verb, 100 * site->sector_use);
    if (site->cause == USE_LATENCY)
        return g_strdup_printf("waiting for a %s %s", ptx_space_name(site->space), verb);
    return g_strdup_printf("%s %ss, through %s", ptx_space_name(site->space), verb,
                           site->cause == USE_DRAM   ? "DRAM"
                           : site->cause == USE_PCIE ? "the host's bus"
                           : site->cause > USE_L1    ? "L2"
                                                     : "the load and store unit");
}

typedef struct {
    CostlyLine cost;
    const SiteTime *costliest;
} Gathered;

static int by_share(const void *first, const void *second)
{
    double a = ((const Gathered *)first)->cost.share, b = ((const Gathered *)second)->cost.share;
    return (a < b) - (a > b);
}

static void clear_line(void *line)
{
    g_free(((CostlyLine *)line)->why);
}

GArray *costliest_lines(const KernelTime *time, guint most)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(Gathered));
    for (uint32_t i = 0; i < time->site_count; i++) {
        const SiteTime *site = &time->sites[i];
        if (!(site->ns > 0))
            continue;
        SourceLine line = sim_kernel_site(time->kernel, i)->line;
        guint at = 0;
        while (at < all->len &&
               !source_line_equal(g_array_index(all, Gathered, at).cost.line, line))
            at++;
        if (at == all->len)
            g_array_append_val(all, ((Gathered){{.line = line}, site}));
        Gathered *gathered = &g_array_index(all, Gathered, at);
        gathered->cost.share += site->ns / time->ns;
        gathered->costliest = site->ns > gathered->costliest->ns ? site : gathered->costliest;
    }
    g_array_sort(all, by_share);
    GArray *lines = g_array_new(false, false, sizeof(CostlyLine));
    g_array_set_clear_func(lines, clear_line);
    for (guint i = 0; i < MIN(all->len, most); i++) {
        Gathered gathered = g_array_index(all, Gathered, i);
        if (gathered.cost.share < LEAST_SHARE)
            break;
        gathered.cost.why = explain_site(gathered.costliest);
        g_array_append_val(lines, gathered.cost);
    }
    return lines;
}
