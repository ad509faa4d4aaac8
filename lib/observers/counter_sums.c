/* Adds the counts of instructions up, by source line and in all. */
#include "observers/counters.h"

void executions_add(Executions *sum, const Executions *more)
{
    sum->warps += more->warps;
    sum->threads += more->threads;
    sum->waiting += more->waiting;
    sum->branches += more->branches;
    sum->divergent += more->divergent;
    sum->barriers += more->barriers;
    sum->overlapped += more->overlapped;
}

Traffic site_traffic(const SiteCounts *counts, PtxSpace space, AccessKinds kinds,
                     const SimObject *object)
{
    Traffic sum = {0};
    for (uint32_t i = 0; i < counts->object_count; i++) {
        const ObjectTraffic *part = &counts->objects[i];
        if (part->space == space && (kinds & 1U << part->kind) &&
            (!object || (object->space == space && object->id == part->object_id)))
            traffic_add(&sum, &part->traffic);
    }
    return sum;
}

void summary_add(Summary *summary, const SiteCounts *counts)
{
    executions_add(&summary->executions, &counts->executions);
    for (uint32_t i = 0; i < counts->object_count; i++) {
        const ObjectTraffic *part = &counts->objects[i];
        Traffic *sums = part->kind == SIM_UPDATE ? summary->atomics : summary->loads_and_stores;
        traffic_add(&sums[part->space], &part->traffic);
    }
}

Traffic summary_traffic(const Summary *summary, PtxSpace space)
{
    Traffic sum = summary->loads_and_stores[space];
    traffic_add(&sum, &summary->atomics[space]);
    return sum;
}

Summary kernel_summary(const KernelCounts *kernel)
{
    Summary summary = {0};
    for (uint32_t i = 0; i < kernel->site_count; i++)
        summary_add(&summary, &kernel->sites[i]);
    return summary;
}

static int compare_lines(SourceLine a, SourceLine b)
{
    return a.file == b.file ? (a.line > b.line) - (a.line < b.line) : g_strcmp0(a.file, b.file);
}

static gint compare_sites(gconstpointer first, gconstpointer second)
{
    const SiteCounts *const *a = first;
    const SiteCounts *const *b = second;
    return compare_lines((*a)->site->line, (*b)->site->line);
}

/* The instructions of some kernels that were counted, in the order of their lines. */
static GPtrArray *sites_by_line(const KernelCounts *const *kernels, size_t count)
{
    GPtrArray *sites = g_ptr_array_new();
    for (size_t k = 0; k < count; k++)
        for (uint32_t i = 0; i < kernels[k]->site_count; i++)
            if (kernels[k]->sites[i].site)
                g_ptr_array_add(sites, &kernels[k]->sites[i]);
    g_ptr_array_sort(sites, compare_sites);
    return sites;
}

static bool starts_line(const GPtrArray *sites, guint index)
{
    return index == 0 || compare_sites(&sites->pdata[index - 1], &sites->pdata[index]) != 0;
}

GArray *kernel_lines(const KernelCounts *kernel)
{
    GArray *lines = g_array_new(false, false, sizeof(Summary));
    g_autoptr(GPtrArray) sites = sites_by_line(&kernel, 1);
    for (guint i = 0; i < sites->len; i++) {
        const SiteCounts *counts = sites->pdata[i];
        if (starts_line(sites, i)) {
            Summary line = {.line = counts->site->line};
            g_array_append_val(lines, line);
        }
        summary_add(&g_array_index(lines, Summary, lines->len - 1), counts);
    }
    return lines;
}

CounterTotal counters_total(const Counters *counters, SiteMeasure measure, const void *data)
{
    const GPtrArray *kernels = counters_kernels(counters);
    g_autoptr(GPtrArray) sites =
        sites_by_line((const KernelCounts *const *)kernels->pdata, kernels->len);
    CounterTotal total = {0};
    uint64_t on_line = 0;
    uint64_t most = 0;
    for (guint i = 0; i < sites->len; i++) {
        const SiteCounts *counts = sites->pdata[i];
        uint64_t value = measure(counts, data);
        total.value += value;
        on_line = value + (starts_line(sites, i) ? 0 : on_line);
        if (on_line > most && counts->site->line.line) {
            most = on_line;
            total.top = counts->site->line;
        }
    }
    return total;
}
