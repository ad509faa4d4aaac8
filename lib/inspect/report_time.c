/* The report's modelled times: each kernel's, and the timeline of streams. */
#include "clock/explain.h"
#include "inspect/report_parts.h"

enum { COSTLY_LINES = 5, MOST_BARS = 600 };

static json_t *costly_lines(const Naming *naming, const KernelTime *time)
{
    json_t *entries = json_array();
    g_autoptr(GArray) lines = costliest_lines(time, COSTLY_LINES);
    for (guint i = 0; i < lines->len; i++) {
        const CostlyLine *line = &g_array_index(lines, CostlyLine, i);
        json_t *entry = report_line(naming, line->line);
        json_object_update_new(entry, json_pack("{sf ss}", "share", line->share, "why", line->why));
        json_array_append_new(entries, entry);
    }
    return entries;
}

static json_t *loads(const KernelTime *time)
{
    json_t *entries = json_array();
    for (Resource resource = 0; resource < RESOURCES; resource++)
        json_array_append_new(entries,
                              json_pack("{ss sf}", "name", resource_name(resource), "share",
                                        MIN(time->alone_ns[resource] / time->ns, 1)));
    return entries;
}

json_t *report_kernel_time(const Naming *naming, const SimKernel *kernel)
{
    Model *model = device_model(naming->run->device);
    const KernelTime *time = model_kernel_time(model, kernel);
    if (!time)
        return NULL;
    const Gpu *gpu = model_gpu(model);
    Roofline roofline = kernel_roofline(gpu, time);
    return json_pack("{sf so so so so so s{sf sf sf sf ss}}", "ns", time->ns, "bound",
                     report_take_text(explain_bound(gpu, time)), "occupancy",
                     report_take_text(explain_occupancy(gpu, time)), "rates",
                     report_take_text(explain_roofline(roofline)), "lines",
                     costly_lines(naming, time), "loads", loads(time), "roofline", "flops",
                     roofline.flops, "bytes", roofline.bytes, "peak_flops", roofline.peak_flops,
                     "peak_bytes", roofline.peak_bytes, "pipe", roofline.pipe);
}

static json_t *bar_of(const Naming *naming, const DeviceCall *call)
{
    bool is_launch = call->kind == CALL_LAUNCH;
    bool is_routine = call->kind == CALL_LIBRARY;
    const char *kind = is_launch || is_routine          ? "kernel"
                       : call->to.kind < MEMORY_MANAGED ? "to the host"
                       : call->kind == CALL_FILL || call->from.kind >= MEMORY_MANAGED
                           ? "within the GPU"
                           : "to the GPU";
    char *name = is_launch    ? g_strndup(sim_kernel_function(call->kernel)->source_name, 150)
                 : is_routine ? g_strdup(call->name)
                              : g_strdup_printf("%s of %zu bytes", call->name, call->bytes);
    g_autofree char *file = name_file(naming, call->at.file);
    return json_pack(
        "{ss so sI sI sI so}", "kind", kind, "name", report_take_text(name), "stream",
        (json_int_t)call->stream, "start", (json_int_t)call->start, "end", (json_int_t)call->end,
        "at",
        report_take_text(call->at.line ? g_strdup_printf("%s:%u", file, call->at.line) : NULL));
}

json_t *report_timeline(const Naming *naming, guint first_call)
{
    Device *device = naming->run->device;
    const GPtrArray *log = device_log(device);
    json_t *bars = json_array();
    json_int_t count = 0;
    for (guint i = first_call; i < log->len; i++) {
        const DeviceCall *call = log->pdata[i];
        bool is_work =
            call->kind == CALL_LAUNCH
                ? call->kernel != NULL
                : call->kind == CALL_COPY || call->kind == CALL_FILL || call->kind == CALL_LIBRARY;
        if (is_work && call->end > call->start && count++ < MOST_BARS)
            json_array_append_new(bars, bar_of(naming, call));
    }
    return json_pack("{so so sI}", "caveat",
                     report_take_text(model_caveat(model_gpu(device_model(device)))), "bars", bars,
                     "count", count);
}
