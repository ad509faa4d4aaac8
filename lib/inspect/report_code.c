/* A report's kernels: their source lines with what each cost, their PTX, and the run's totals. */
#include "inspect/report_parts.h"
#include "ptx/ptxas.h"

enum {
    MAX_KERNELS = 12,
    CONTEXT_LINES = 4, /* shown on each side of one that ran */
    /* These are shared out among the kernels. */
    MAX_LINES = 1500,
    MAX_INSTRUCTIONS = 3000,
    MAX_SAMPLES = 1000,
};

json_t *report_take_text(char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    g_free(text);
    return json_string(valid);
}

json_t *report_line(const Naming *naming, SourceLine line)
{
    char *source = line.line ? name_source_line(naming, line) : g_strdup("(not from any one line)");
    return json_pack("{so si so}", "file", report_take_text(name_file(naming, line.file)), "line",
                     (int)line.line, "source", report_take_text(source));
}

json_int_t report_line_index(const Naming *naming, const json_t *lines, SourceLine line)
{
    g_autofree char *file = name_file(naming, line.file);
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *entry = json_array_get(lines, i);
        if (json_integer_value(json_object_get(entry, "line")) == line.line &&
            g_str_equal(json_string_value(json_object_get(entry, "file")), file))
            return (json_int_t)i;
    }
    return -1;
}

/* ---- Source ---- */

static json_t *line_with_cost(const Naming *naming, const Summary *summary)
{
    json_t *line = report_line(naming, summary->line);
    report_set_count(line, "warps", summary->executions.warps);
    report_set_count(line, "threads", summary->executions.threads);
    report_set_count(line, "divergent", summary->executions.divergent);
    report_set_count(line, "atomics",
                     summary->atomics[PTX_GLOBAL].lanes + summary->atomics[PTX_SHARED].lanes);
    for (PtxSpace space = PTX_GLOBAL; space < PTX_PARAM; space++) {
        Traffic traffic = summary_traffic(summary, space);
        json_t *entry = json_object();
        if (traffic.requests) {
            report_set_count(entry, "requests", traffic.requests);
            report_set_count(entry, "bytes", traffic.bytes);
            report_set_count(entry, "cost", traffic.cost);
            report_set_count(entry, "ideal", traffic.ideal);
        }
        json_object_set_new(line, ptx_space_name(space), entry);
    }
    return line;
}

static void add_context(const Naming *naming, json_t *lines, const char *file, int64_t first,
                        int64_t last)
{
    for (int64_t number = MAX(first, 1); number <= last; number++) {
        SourceLine line = {file, (uint32_t)number};
        g_autofree char *source = name_source_line(naming, line);
        if (source)
            json_array_append_new(lines, report_line(naming, line));
    }
}

/* The lines that ran and their neighbours. A short gap between two is filled. */
static json_t *source_lines(const Naming *naming, const GArray *summaries, size_t most)
{
    json_t *lines = json_array();
    int64_t shown = 0;
    for (guint i = 0; i < summaries->len && json_array_size(lines) < most; i++) {
        const Summary *summary = &g_array_index(summaries, Summary, i);
        const char *file = summary->line.file;
        int64_t number = summary->line.line;
        bool ends_file = i + 1 == summaries->len || summary[1].line.file != file;
        int64_t next = ends_file ? 0 : summary[1].line.line;
        bool is_near = next && next - number <= 4 * CONTEXT_LINES;
        /* A line that is not indented begins or ends a function. */
        g_autofree char *source = name_source_line(naming, summary->line);
        int64_t reach = source && !g_ascii_isspace(*source) ? 0 : CONTEXT_LINES;
        int64_t last = is_near ? next - 1 : number + reach / 2;

        add_context(naming, lines, file, MAX(shown + 1, number - reach), number - 1);
        json_array_append_new(lines, line_with_cost(naming, summary));
        if (number)
            add_context(naming, lines, file, number + 1, last);
        shown = ends_file || !number ? 0 : last;
    }
    return lines;
}

/* ---- PTX ---- */

/* PtxInstruction -> the name by which a branch reaches it. */
static GHashTable *labels_of(const KernelCounts *kernel)
{
    GHashTable *labels = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < kernel->site_count; i++) {
        const SimSite *site = sim_kernel_site(kernel->kernel, i);
        const PtxOperand *target = site->instruction->operands;
        if (site->instruction->operand_count == 1 && target->kind == PTX_LABEL)
            g_hash_table_insert(labels, (void *)(site->function->instructions + target->index),
                                (char *)target->name);
    }
    return labels;
}

/* A kernel that is too long is shown without the instructions that never ran. */
static json_t *ptx_listing(const Naming *naming, const KernelCounts *kernel, const json_t *lines,
                           size_t most)
{
    g_autoptr(GHashTable) labels = labels_of(kernel);
    json_t *listing = json_array();
    for (uint32_t i = 0; i < kernel->site_count && json_array_size(listing) < most; i++) {
        const SimSite *site = sim_kernel_site(kernel->kernel, i);
        uint64_t warps = kernel->sites[i].executions.warps;
        bool is_entry = i == 0 && kernel->site_count > 1 && /* stands for the kernel's start */
                        sim_kernel_site(kernel->kernel, 1)->instruction == site->instruction;
        if (!warps && (is_entry || kernel->site_count > most))
            continue;
        json_t *entry =
            json_pack("{so sI sI ss*}", "text", report_take_text(name_instruction(site)), "line",
                      report_line_index(naming, lines, site->line), "warps", (json_int_t)warps,
                      "label", g_hash_table_lookup(labels, site->instruction));
        if (site->flags & SITE_INLINE_PTX)
            json_object_set_new(entry, "is_asm", json_true());
        json_array_append_new(listing, entry);
    }
    return listing;
}

/* ---- Kernels ---- */

static json_t *kernel_json(const Naming *naming, const KernelCounts *kernel, const Sampler *sampler,
                           GHashTable *usages, uint32_t sharers)
{
    const PtxFunction *function = sim_kernel_function(kernel->kernel);
    g_autoptr(GArray) summaries = kernel_lines(kernel);
    json_t *lines = source_lines(naming, summaries, MAX_LINES / sharers);
    json_t *entry = json_pack(
        "{so so so so}", "name", report_take_text(g_strndup(function->source_name, 150)), "lines",
        lines, "ptx", ptx_listing(naming, kernel, lines, MAX_INSTRUCTIONS / sharers), "accesses",
        report_accesses(naming, sampler_groups(sampler, kernel->kernel), lines,
                        MAX_SAMPLES / sharers));
    if (kernel->site_count > MAX_INSTRUCTIONS / sharers)
        report_set_count(entry, "instruction_count", kernel->site_count);
    json_t *time = report_kernel_time(naming, kernel->kernel);
    if (time)
        json_object_set_new(entry, "time", time);
    report_set_count(entry, "launches", kernel->launches);
    report_set_count(entry, "blocks", kernel->grid_blocks);
    report_set_count(entry, "block_threads", kernel->block_threads);
    report_set_count(entry, "shared_bytes", kernel->shared_bytes);
    const PtxasUsage *usage = g_hash_table_lookup(usages, function->name);
    if (usage) {
        report_set_count(entry, "registers", usage->registers);
        report_set_count(entry, "stack_bytes", usage->stack_bytes);
        report_set_count(entry, "spill_bytes", usage->spill_store_bytes);
    }
    return entry;
}

static gint compare_costs(gconstpointer first, gconstpointer second)
{
    uint64_t a = kernel_summary(*(const KernelCounts *const *)first).executions.warps;
    uint64_t b = kernel_summary(*(const KernelCounts *const *)second).executions.warps;
    return (a < b) - (a > b);
}

json_t *report_kernels(const Naming *naming, const Counters *counters, const Sampler *sampler)
{
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    g_ptr_array_extend(kernels, (GPtrArray *)counters_kernels(counters), NULL, NULL);
    g_ptr_array_sort(kernels, compare_costs);
    const JudgedRun *run = naming->run;
    bool has_log = !run->is_debug && run->built && run->built->ptxas;
    g_autoptr(GHashTable) usages = ptxas_read_usage(has_log ? run->built->ptxas : "");
    json_t *entries = json_array();
    uint32_t count = MIN(kernels->len, MAX_KERNELS);
    for (uint32_t i = 0; i < count; i++)
        json_array_append_new(entries,
                              kernel_json(naming, kernels->pdata[i], sampler, usages, count));
    return entries;
}

/* ---- Totals ---- */

json_t *report_totals(const Counters *counters)
{
    const GPtrArray *kernels = counters_kernels(counters);
    Summary sum = {0};
    uint64_t launches = 0;
    for (guint i = 0; i < kernels->len; i++) {
        const KernelCounts *kernel = kernels->pdata[i];
        launches += kernel->launches;
        for (uint32_t j = 0; j < kernel->site_count; j++)
            summary_add(&sum, &kernel->sites[j]);
    }
    Traffic global = summary_traffic(&sum, PTX_GLOBAL);
    Traffic shared = summary_traffic(&sum, PTX_SHARED);
    json_t *totals = json_object();
    report_set_count(totals, "launches", launches);
    report_set_count(totals, "warp instructions", sum.executions.warps);
    report_set_count(totals, "divergent branches", sum.executions.divergent);
    report_set_count(totals, "barriers, by warps", sum.executions.barriers);
    report_set_count(totals, "global requests", global.requests);
    report_set_count(totals, "global sectors", global.cost);
    report_set_count(totals, "global atomics", sum.atomics[PTX_GLOBAL].lanes);
    report_set_count(totals, "shared wavefronts", shared.cost);
    report_set_count(totals, "bank conflicts", shared.cost - shared.ideal);
    report_set_count(totals, "shared atomics", sum.atomics[PTX_SHARED].lanes);
    report_set_count(totals, "constant passes", summary_traffic(&sum, PTX_CONST).cost);
    report_set_count(totals, "local bytes", summary_traffic(&sum, PTX_LOCAL).bytes);
    return totals;
}
