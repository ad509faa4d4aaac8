/* Budgets: measures what the optimised build executed, and holds it to a suite's limits. */
#include "base/text.h"
#include "judge/trial.h"

#include <stddef.h>
#include <string.h>

const Session *counted_session(void)
{
    Trial *trial = current_trial();
    if (!trial->has_called)
        trial_abuse("nothing can be counted before CALL");
    if (!trial->counted) /* only a GPU ran it */
        trial_leave(trial);
    return trial->counted;
}

void watch_again(const char *variant, SimObserver *observer, Session **slot)
{
    Trial *trial = current_trial();
    *slot = session_open(trial->judging, trial, (SessionKind){variant, .observer = observer});
    GBytes *reply = *slot ? session_call(*slot, trial) : NULL;
    g_clear_pointer(slot, session_close);
    if (!reply) {
        trial->judging->is_partial = true;
        trial_leave(trial);
    }
    g_bytes_unref(reply);
}

const Counters *counted_counters(void)
{
    const Session *session = counted_session();
    if (!session->counters)
        trial_abuse("a large or sampled case counts only launches and the host's calls");
    return session->counters;
}

static Measure measure_of(CounterTotal total, const char *what)
{
    return (Measure){(double)total.value, what, total.top.file, total.top.line};
}

/* ---- Metrics ---- */

typedef enum { FROM_HOST, FROM_TRAFFIC, FROM_WASTE, FROM_EXECUTIONS, FROM_BUSIEST } Origin;

typedef struct {
    const char *what;
    Origin origin;
    size_t field; /* in Traffic or Executions */
    PtxSpace space;
    AccessKinds kinds;
    const SimObject *object;
} Meter;

#define TRAFFIC(what, field, space, kinds)                               \
    {                                                                    \
        what, FROM_TRAFFIC, offsetof(Traffic, field), space, kinds, NULL \
    }
#define EXECUTIONS(what, member)                                     \
    {                                                                \
        what, FROM_EXECUTIONS, .field = offsetof(Executions, member) \
    }

static const Meter meters[METRICS] = {
    [GLOBAL_LOADS] = TRAFFIC("global loads", lanes, PTX_GLOBAL, COUNT_LOADS),
    [GLOBAL_STORES] = TRAFFIC("global stores", lanes, PTX_GLOBAL, COUNT_STORES),
    [GLOBAL_ATOMICS] = TRAFFIC("global atomics", lanes, PTX_GLOBAL, COUNT_ATOMICS),
    [GLOBAL_LOAD_BYTES] = TRAFFIC("global bytes loaded", bytes, PTX_GLOBAL, COUNT_LOADS),
    [GLOBAL_STORE_BYTES] = TRAFFIC("global bytes stored", bytes, PTX_GLOBAL, COUNT_STORES),
    [SHARED_LOADS] = TRAFFIC("shared loads", lanes, PTX_SHARED, COUNT_LOADS),
    [SHARED_STORES] = TRAFFIC("shared stores", lanes, PTX_SHARED, COUNT_STORES),
    [SHARED_ATOMICS] = TRAFFIC("shared atomics", lanes, PTX_SHARED, COUNT_ATOMICS),
    [SHARED_LOAD_BYTES] = TRAFFIC("shared bytes loaded", bytes, PTX_SHARED, COUNT_LOADS),
    [CONSTANT_LOADS] = TRAFFIC("constant loads", lanes, PTX_CONST, COUNT_LOADS),
    [LOCAL_ACCESSES] = TRAFFIC("local memory accesses", lanes, PTX_LOCAL, COUNT_ALL),
    [GLOBAL_LOAD_REQUESTS] = TRAFFIC("global load requests", requests, PTX_GLOBAL, COUNT_LOADS),
    [GLOBAL_STORE_REQUESTS] = TRAFFIC("global store requests", requests, PTX_GLOBAL, COUNT_STORES),
    [GLOBAL_LOAD_SECTORS] = TRAFFIC("sectors loaded", cost, PTX_GLOBAL, COUNT_LOADS),
    [GLOBAL_STORE_SECTORS] = TRAFFIC("sectors stored", cost, PTX_GLOBAL, COUNT_STORES),
    [SHARED_REQUESTS] = TRAFFIC("shared requests", requests, PTX_SHARED, COUNT_ALL),
    [SHARED_WAVEFRONTS] = TRAFFIC("shared wavefronts", cost, PTX_SHARED, COUNT_ALL),
    [BANK_CONFLICTS] = {"bank conflicts", FROM_WASTE, .space = PTX_SHARED, .kinds = COUNT_ALL},
    [CONSTANT_REQUESTS] = TRAFFIC("constant requests", requests, PTX_CONST, COUNT_LOADS),
    [CONSTANT_PASSES] = TRAFFIC("constant passes", cost, PTX_CONST, COUNT_LOADS),
    [WARP_INSTRUCTIONS] = EXECUTIONS("warp instructions", warps),
    [THREAD_INSTRUCTIONS] = EXECUTIONS("thread instructions", threads),
    [BUSIEST_WARP] = {"instructions in the busiest warp", .origin = FROM_BUSIEST},
    [BRANCHES] = EXECUTIONS("branches", branches),
    [DIVERGENT_BRANCHES] = EXECUTIONS("divergent branches", divergent),
    [BARRIERS] = EXECUTIONS("barriers", barriers),
    [OVERLAPPED_FMAS] = EXECUTIONS("fma instructions with a copy in flight", overlapped),
    [CHILD_LAUNCHES] = {.what = "launches from kernels"},
    [CHILD_LOAD_BYTES] = {"bytes loaded by child grids", .space = PTX_GLOBAL},
    [LAUNCHES] = {.what = "launches"},
    [LIBRARY_CALLS] = {.what = "calls of library routines"},
    [GRID_THREADS] = {.what = "threads in the grid"},
    [GRID_BLOCKS] = {.what = "blocks in the grid"},
    [BLOCK_THREADS] = {.what = "threads in a block"},
    [SHARED_BYTES] = {.what = "bytes of shared memory"},
    [REGISTERS] = {.what = "registers"},
    [STACK_BYTES] = {.what = "bytes of stack frame"},
    [SPILL_BYTES] = {.what = "bytes of spills"},
    [BYTES_TO_DEVICE] = {.what = "bytes copied to the device"},
    [BYTES_TO_HOST] = {.what = "bytes copied to the host"},
    [PEAK_ALLOCATED_BYTES] = {.what = "bytes allocated at once"},
    [LEAKED_ALLOCATIONS] = {.what = "allocations never freed"},
    [MODELLED_NANOSECONDS] = {.what = "modelled nanoseconds"},
    [REPEATED_LOADS] = {"repeated loads", .space = PTX_GLOBAL},
    [FRESH_SECTORS] = {"fresh sectors", .space = PTX_GLOBAL},
    [BARRIER_BYPASSES] = {.what = "threads that go round a barrier"},
    [BUSIEST_BLOCK] = {.what = "instructions in the busiest block"},
};

static uint64_t read_meter(const SiteCounts *counts, const void *data)
{
    const Meter *meter = data;
    const void *fields = &counts->executions;
    Traffic traffic;
    if (meter->origin != FROM_EXECUTIONS) {
        traffic = site_traffic(counts, meter->space, meter->kinds, meter->object);
        if (meter->origin == FROM_WASTE)
            return traffic.cost - traffic.ideal;
        fields = &traffic;
    }
    uint64_t value;
    memcpy(&value, (const char *)fields + meter->field, sizeof value);
    return value;
}

Measure counted(Metric metric)
{
    const Session *session = counted_session();
    const Meter *meter = &meters[metric];
    Measure measure = {0};
    if (metric == REPEATED_LOADS || metric == FRESH_SECTORS || metric == CHILD_LOAD_BYTES) {
        trial_abuse("%s are for counted_in", meter->what);
    } else if (metric == CHILD_LAUNCHES) {
        measure = count_child_launches();
    } else if (metric == BARRIER_BYPASSES) {
        measure = barrier_bypasses();
    } else if (metric == BUSIEST_BLOCK) {
        measure = busiest_block();
    } else if (meter->origin == FROM_HOST) {
        measure = host_measure(session, metric);
    } else if (meter->origin == FROM_BUSIEST) {
        const GPtrArray *kernels = counters_kernels(counted_counters());
        uint64_t most = 0;
        for (guint i = 0; i < kernels->len; i++)
            most = MAX(most, ((const KernelCounts *)kernels->pdata[i])->busiest_warp);
        measure = counted(WARP_INSTRUCTIONS);
        measure.value = (double)most;
    } else {
        measure = measure_of(counters_total(counted_counters(), read_meter, meter), NULL);
    }
    measure.what = meter->what;
    return measure;
}

Measure counted_in(Metric metric, const void *array)
{
    counted_counters();
    const Buffer *buffer = buffer_of(array);
    Meter meter = meters[metric];
    if (meter.space != PTX_GLOBAL || !(meter.object = buffer->object))
        trial_abuse("counted_in counts global accesses, in device memory");
    Measure measure =
        metric == REPEATED_LOADS || metric == FRESH_SECTORS ? count_reloads(metric, buffer)
        : metric == CHILD_LOAD_BYTES
            ? count_child_loads(buffer)
            : measure_of(counters_total(counted_counters(), read_meter, &meter), NULL);
    measure.what = trial_keep(g_strdup_printf("%s in %s", meter.what, buffer->name));
    return measure;
}

/* ---- Instructions ---- */

bool counts_match(const SiteCounts *counts, const char *pattern)
{
    for (uint32_t i = 0; i < counts->object_count; i++)
        if (pattern_matches(pattern, counts->site, counts->objects[i].space))
            return true;
    return pattern_matches(pattern, counts->site, PTX_GENERIC);
}

static uint64_t threads_matching(const SiteCounts *counts, const void *pattern)
{
    return counts_match(counts, pattern) ? counts->executions.threads : 0;
}

static uint64_t warps_matching(const SiteCounts *counts, const void *pattern)
{
    return counts_match(counts, pattern) ? counts->executions.warps : 0;
}

Measure executed(const char *pattern)
{
    return measure_of(counters_total(counted_counters(), threads_matching, pattern),
                      trial_keep(g_strdup_printf("%s instructions", pattern_in_words(pattern))));
}

Measure executed_by_warps(const char *pattern)
{
    return measure_of(
        counters_total(counted_counters(), warps_matching, pattern),
        trial_keep(g_strdup_printf("%s warp instructions", pattern_in_words(pattern))));
}

Measure compiled(const char *prefixes)
{
    g_auto(GStrv) texts = built_ptx(current_trial()->judging->built, NULL);
    g_autofree char *ptx = g_strjoinv("\n", texts), *code = text_replace(ptx, "//.*", "");
    g_autofree char *escaped = text_replace(prefixes, "\\.", "\\\\.");
    g_autofree char *pattern = g_strdup_printf("(?<=[\\s;{])(?:%s)", escaped);
    g_auto(GStrv) parts = g_regex_split_simple(pattern, code, G_REGEX_RAW, 0);
    return (Measure){MAX(g_strv_length(parts), 1) - 1,
                     .what = trial_keep(g_strdup_printf("%s instructions in the PTX",
                                                        pattern_in_words(prefixes)))};
}

/* ---- Limits ---- */

Measure per(Measure measure, double divisor, const char *unit)
{
    measure.value = divisor == 0 ? 0 : measure.value / divisor;
    measure.what = trial_keep(g_strdup_printf("%s per %s", measure.what, unit));
    return measure;
}

void budget_free(void *data)
{
    Budget *budget = data;
    g_free(budget->what);
    g_free(budget->case_name);
    g_free(budget);
}

void hold_to(Measure measure, double limit, bool is_upper_limit, const char *detail,
             const char *advice)
{
    Trial *trial = current_trial();
    SourceLine at = {measure.file, measure.line};
    Budget *budget = g_new(Budget, 1);
    *budget = (Budget){g_strdup(measure.what),
                       measure.value,
                       limit,
                       is_upper_limit,
                       is_upper_limit ? measure.value <= limit : measure.value >= limit,
                       shown_line(trial->judging, at),
                       g_strdup(trial->name)};
    g_ptr_array_add(trial->judging->verdict->budgets, budget);
    if (budget->is_met)
        return;
    g_autofree char *value = text_figure(measure.value), *bound = text_figure(limit);
    complain(trial->judging, trial, (Complaint){"technique", at, detail, .advice = advice},
             "%s: %s, but %s %s", measure.what, value,
             is_upper_limit ? "the budget is" : "there must be at least", bound);
}

void at_most(Measure measure, double limit, const char *advice)
{
    hold_to(measure, limit, true, NULL, advice);
}

void at_least(Measure measure, double limit, const char *advice)
{
    hold_to(measure, limit, false, NULL, advice);
}

void technique(bool holds, const char *advice, const char *format, ...)
{
    if (holds)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Trial *trial = current_trial();
    complain(trial->judging, trial, (Complaint){"technique", .advice = advice}, "%s", message);
}
