/* Each kernel's table has only the columns in which it has something to show. */
#include "inspect/profile.h"

#include "base/text.h"
#include "clock/explain.h"
#include "ptx/ptxas.h"

#include <inttypes.h>

enum { PAGE_WIDTH = 80, MIN_SOURCE_WIDTH = 24, LABEL_WIDTH = 18, COSTLY_LINES = 3 };

typedef enum {
    INSTRUCTIONS,
    ACTIVE,
    DIVERGED,
    SECTORS,
    WAVEFRONTS,
    CONFLICTS,
    PASSES,
    LOCAL,
    ATOMICS,
    COLUMNS,
} Column;

static const struct {
    const char *top, *bottom;
} headings[COLUMNS] = {
    [INSTRUCTIONS] = {"warp", "instr"},    [ACTIVE] = {"active", "lanes"},
    [DIVERGED] = {"diverged", "branches"}, [SECTORS] = {"sectors", "/request"},
    [WAVEFRONTS] = {"shared", "wavefr"},   [CONFLICTS] = {"bank", "confl"},
    [PASSES] = {"const", "passes"},        [LOCAL] = {"local", "bytes"},
    [ATOMICS] = {"", "atomics"},
};

typedef struct {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
} Cell;

static Cell count_cell(uint64_t count)
{
    Cell cell = {""};
    if (count)
        g_snprintf(cell.text, sizeof cell.text, "%" PRIu64, count);
    return cell;
}

static Cell ratio_cell(uint64_t total, uint64_t count)
{
    Cell cell = {""};
    if (count)
        g_ascii_formatd(cell.text, sizeof cell.text, "%.1f", (double)total / (double)count);
    return cell;
}

static Cell cell_of(const Summary *summary, Column column)
{
    Traffic global = summary_traffic(summary, PTX_GLOBAL);
    Traffic shared = summary_traffic(summary, PTX_SHARED);
    Traffic constant = summary_traffic(summary, PTX_CONST);
    switch (column) {
    case INSTRUCTIONS:
        return count_cell(summary->executions.warps);
    case ACTIVE:
        return ratio_cell(summary->executions.threads, summary->executions.warps);
    case DIVERGED:
        return count_cell(summary->executions.divergent);
    case SECTORS:
        return ratio_cell(global.cost, global.requests);
    case WAVEFRONTS:
        return count_cell(shared.cost);
    case CONFLICTS:
        return count_cell(shared.cost - shared.ideal);
    case PASSES:
        return count_cell(constant.cost);
    case LOCAL:
        return count_cell(summary_traffic(summary, PTX_LOCAL).bytes);
    default:
        return count_cell(summary->atomics[PTX_GLOBAL].lanes + summary->atomics[PTX_SHARED].lanes);
    }
}

/* ---- A kernel's totals ---- */

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static Traffic kernel_traffic(const KernelCounts *kernel, PtxSpace space, AccessKinds kinds)
{
    Traffic sum = {0};
    for (uint32_t i = 0; i < kernel->site_count; i++) {
        Traffic traffic = site_traffic(&kernel->sites[i], space, kinds, NULL);
        traffic_add(&sum, &traffic);
    }
    return sum;
}

static void append_traffic(GString *text, const KernelCounts *kernel, PtxSpace space,
                           SimAccessKind kind)
{
    static const char *const units[] = {[PTX_GLOBAL] = "sector",
                                        [PTX_SHARED] = "wavefront",
                                        [PTX_CONST] = "pass",
                                        [PTX_LOCAL] = "sector"};
    static const char *const kinds[] = {
        [SIM_LOAD] = "loads", [SIM_STORE] = "stores", [SIM_UPDATE] = "atomics"};
    Traffic traffic = kernel_traffic(kernel, space, 1U << kind);
    if (!traffic.requests)
        return;
    g_autofree char *label = g_strdup_printf("%s %s", ptx_space_name(space), kinds[kind]);
    g_string_append_printf(text, "  %-15s %" PRIu64 " request%s, %" PRIu64 " %s%s%s", label,
                           traffic.requests, plural(traffic.requests), traffic.cost, units[space],
                           space == PTX_CONST && traffic.cost != 1 ? "e" : "",
                           plural(traffic.cost));
    uint64_t waste = traffic.cost - traffic.ideal;
    if (space == PTX_SHARED)
        g_string_append_printf(text, ", %" PRIu64 " bank conflict%s", waste, plural(waste));
    else if (waste)
        g_string_append_printf(text, " (%" PRIu64 " at best)", traffic.ideal);
    if (traffic.collisions)
        g_string_append_printf(text, ", %" PRIu64 " collision%s", traffic.collisions,
                               plural(traffic.collisions));
    g_string_append_c(text, '\n');
}

static void append_totals(GString *text, const KernelCounts *kernel, const Executions *executions,
                          GHashTable *usages)
{
    const PtxFunction *function = sim_kernel_function(kernel->kernel);
    const PtxasUsage *usage = usages ? g_hash_table_lookup(usages, function->name) : NULL;
    if (usage)
        g_string_append_printf(text,
                               "  ptxas, sm_%-5u %u registers, %u bytes of stack\n"
                               "  spills          %u bytes stored, %u bytes loaded\n",
                               usage->target, usage->registers, usage->stack_bytes,
                               usage->spill_store_bytes, usage->spill_load_bytes);
    if (kernel->shared_bytes)
        g_string_append_printf(text, "  shared memory   %" PRIu64 " bytes per block\n",
                               kernel->shared_bytes);
    g_string_append_printf(text, "  instructions    %" PRIu64 " by warps, %" PRIu64 " by threads\n",
                           executions->warps, executions->threads);
    if (executions->branches)
        g_string_append_printf(text,
                               "  branches        %" PRIu64 ", of which %" PRIu64 " diverged\n",
                               executions->branches, executions->divergent);
    if (executions->barriers)
        g_string_append_printf(text, "  barriers        %" PRIu64 " by warps\n",
                               executions->barriers);
    for (PtxSpace space = PTX_GLOBAL; space < PTX_PARAM; space++)
        for (SimAccessKind kind = SIM_LOAD; kind <= SIM_UPDATE; kind++)
            append_traffic(text, kernel, space, kind);
}

/* ---- Its lines ---- */

/* 0 for a column with nothing in it. */
static int column_width(const GArray *lines, Column column)
{
    size_t width = 0;
    for (guint i = 0; i < lines->len; i++) {
        Cell cell = cell_of(&g_array_index(lines, Summary, i), column);
        width = MAX(width, strlen(cell.text));
    }
    size_t heading = MAX(strlen(headings[column].top), strlen(headings[column].bottom));
    return width ? (int)MAX(width, heading) : 0;
}

/* Returns how many characters of the page are left. */
static int append_row(GString *text, const char *first, const char *const cells[COLUMNS],
                      const int widths[COLUMNS])
{
    size_t start = text->len;
    g_string_append_printf(text, "%6s", first);
    for (int column = 0; column < COLUMNS; column++)
        if (widths[column])
            g_string_append_printf(text, " %*s", widths[column], cells[column]);
    return PAGE_WIDTH - (int)(text->len - start);
}

static void append_headings(GString *text, SourceLine line, const int widths[COLUMNS])
{
    const char *tops[COLUMNS];
    const char *bottoms[COLUMNS];
    for (int column = 0; column < COLUMNS; column++) {
        tops[column] = headings[column].top;
        bottoms[column] = headings[column].bottom;
    }
    g_string_append_c(text, '\n');
    append_row(text, "", tops, widths);
    g_string_append_c(text, '\n');
    append_row(text, "line", bottoms, widths);
    g_autofree char *name = line.file ? g_filename_display_basename(line.file) : NULL;
    g_string_append_printf(text, "  %s\n", name ? name : "(no source)");
}

static void append_source(GString *text, SourceLine line, int room)
{
    g_autofree char *raw = line.line ? finding_read_line(line, NULL) : NULL;
    const char *missing = line.line ? "" : "(not from any one line)";
    g_autofree char *source = g_utf8_make_valid(raw ? g_strstrip(raw) : missing, -1);
    room = MAX(room - 2, MIN_SOURCE_WIDTH);
    if (g_utf8_strlen(source, -1) > room)
        memcpy(g_utf8_offset_to_pointer(source, room - 3), "...", sizeof "...");
    g_string_append_printf(text, "  %s\n", source);
}

static void append_lines(GString *text, const GArray *lines)
{
    int widths[COLUMNS];
    for (Column column = 0; column < COLUMNS; column++)
        widths[column] = column_width(lines, column);
    for (guint i = 0; i < lines->len; i++) {
        const Summary *summary = &g_array_index(lines, Summary, i);
        if (i == 0 || summary[-1].line.file != summary->line.file)
            append_headings(text, summary->line, widths);
        Cell cells[COLUMNS];
        const char *texts[COLUMNS];
        for (Column column = 0; column < COLUMNS; column++) {
            cells[column] = cell_of(summary, column);
            texts[column] = cells[column].text;
        }
        Cell number = count_cell(summary->line.line);
        append_source(text, summary->line, append_row(text, number.text, texts, widths));
    }
}

/* ---- Its time ---- */

/* Takes the words. */
static void append_fact(GString *text, const char *label, char *words)
{
    g_autofree char *lead = g_strdup_printf("  %-*s", LABEL_WIDTH - 2, label);
    text_wrap(text, lead, LABEL_WIDTH, words);
    g_free(words);
}

static void append_time(GString *text, const Gpu *gpu, const KernelTime *time)
{
    g_autofree char *each = time_in_words(time->ns / (double)time->launches);
    g_autofree char *all = time_in_words(time->ns);
    append_fact(text, "time",
                time->launches > 1 ? g_strdup_printf("%s, or %s a launch", all, each)
                                   : g_strdup(all));
    append_fact(text, "bound by", explain_bound(gpu, time));
    append_fact(text, "occupancy", explain_occupancy(gpu, time));
    append_fact(text, "roofline", explain_roofline(kernel_roofline(gpu, time)));
    g_autoptr(GArray) lines = costliest_lines(time, COSTLY_LINES);
    for (guint i = 0; i < lines->len; i++) {
        const CostlyLine *line = &g_array_index(lines, CostlyLine, i);
        g_autofree char *file =
            g_filename_display_basename(line->line.file ? line->line.file : "?");
        append_fact(text, i ? "" : "costliest lines",
                    g_strdup_printf("%.0f%% %s:%u: %s", 100 * line->share, file, line->line.line,
                                    line->why));
    }
}

static void append_counts(GString *text, const Counters *counters, const SimKernel *wanted,
                          GHashTable *usages)
{
    const GPtrArray *kernels = counters_kernels(counters);
    for (guint i = 0; i < kernels->len; i++) {
        const KernelCounts *kernel = kernels->pdata[i];
        if (sim_kernel_function(kernel->kernel) != sim_kernel_function(wanted))
            continue;
        g_autoptr(GArray) lines = kernel_lines(kernel);
        Summary total = kernel_summary(kernel);
        if (kernel->is_estimate)
            append_fact(text, "counts", g_strdup("estimated from a sample of its blocks"));
        append_totals(text, kernel, &total.executions, usages);
        append_lines(text, lines);
    }
}

char *profile_format(const Counters *counters, GHashTable *usages, Model *model)
{
    const GPtrArray *kernels = model_kernels(model);
    GString *text = g_string_new(kernels->len ? "" : "No kernel was launched.\n");
    for (guint i = 0; i < kernels->len; i++) {
        const KernelTime *time = model_kernel_time(model, kernels->pdata[i]);
        g_string_append_printf(text, "\nkernel %s: %" PRIu64 " launch%s, %" PRIu64 " thread%s\n",
                               sim_kernel_function(time->kernel)->source_name, time->launches,
                               time->launches == 1 ? "" : "es", time->all_threads,
                               plural(time->all_threads));
        append_time(text, model_gpu(model), time);
        append_counts(text, counters, time->kernel, usages);
    }
    g_autofree char *caveat = model_caveat(model_gpu(model));
    if (kernels->len)
        text_wrap(g_string_append_c(text, '\n'), "", 0, caveat);
    return g_string_free(text, false);
}
