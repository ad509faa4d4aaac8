/* A harness on a simulated device. One session runs all of a build's cases, as one program would,
 * so state that a call leaves behind is there for the next, just as it is on a GPU. */
#include "judge/linkage.h"
#include "judge/places.h"
#include "judge/trial.h"
#include "observers/races.h"

#include <signal.h>
#include <string.h>

enum {
    SMALL_MEMORY = 256 << 20,
    TRIAL_TRANSFERS = 64 << 20,
    OUTPUT_LIMIT = 1 << 20,
    HOST_CPU_SECONDS = 3,
    PROGRAM_CPU_SECONDS = 10, /* it reads its own data, and may check its own results */
    IDLE_SECONDS = 120,
};

/* Little of it is ever touched, in a case that is not small. */
#define LARGE_MEMORY (UINT64_C(40) << 30)

GStrv harness_command(const Judging *judging, const Built *built, bool is_for_gpu)
{
    const Places *at = places();
    /* Not by the runtime's name: a library that dlopen reaches through a filter cannot be unwound.
     */
    g_autofree char *runtime = is_for_gpu
                                   ? g_build_filename(at->cuda_libdir, at->cudart, NULL)
                                   : g_build_filename(at->standin_dir, "libstandin.so", NULL);
    g_autoptr(GPtrArray) command =
        words_new(at->harness, runtime, is_for_gpu ? "libcuda.so.1" : runtime, "./learner.so",
                  judging->exercise->entry, NULL);
    g_autoptr(GPtrArray) libraries = vendor_libraries_of(built->binary);
    /* Relocatable code asks for the runtime by name, and the toolkit may be on no search path. */
    words_append(libraries, WORDS(at->cudart));
    for (guint i = 0; i < libraries->len; i++) {
        g_autofree char *path = g_build_filename(is_for_gpu ? at->cuda_libdir : at->standin_dir,
                                                 libraries->pdata[i], NULL);
        words_append(command, WORDS(path));
    }
    return context_wrap(&judging->options->context, is_for_gpu ? PHASE_RUN_ON_GPU : PHASE_RUN,
                        built->folder, words_argv(command));
}

static bool is_cancelled(void *data)
{
    const Session *session = data;
    return context_cancelled(&session->judging->options->context) ||
           (session->kind.must_stop && session->kind.must_stop(session->kind.stop_data));
}

static SimTagging tagging_of(const SimSite *site, void *session)
{
    return ((Session *)session)->kind.tag(site);
}

/* ---- What went wrong ---- */

const GPtrArray *session_findings(const Session *session)
{
    return sim_findings(device_sim(session->device))->items;
}

static bool is_fair_refusal(const DeviceCall *call, G_GNUC_UNUSED const void *data)
{
    /* A size that has overflowed is far greater. */
    return call->kind == CALL_ALLOCATE && call->error && call->bytes < LARGE_MEMORY;
}

bool session_hit_limit(const Session *session)
{
    DeviceEnding how = device_end(session->device).how;
    /* A kernel can reach only so far into one allocation. */
    bool is_out_of_reach = how == DEVICE_UNSUPPORTED && session->kind.trial_budget;
    return how == DEVICE_HUNG || how == DEVICE_FLOODED || is_out_of_reach ||
           sim_skipped_transfer(device_sim(session->device)) ||
           host_find_call(session, is_fair_refusal, NULL);
}

void session_report_findings(Session *session, Trial *trial)
{
    const GPtrArray *findings = session_findings(session);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (!(trial->allowed_findings >> finding->kind & 1))
            complain_of_finding(session->judging, trial, finding);
    }
    const GPtrArray *warnings = sim_findings(device_sim(session->device))->warnings;
    for (guint i = 0; i < warnings->len && session->kind.has_checks; i++)
        warn_of_finding(session->judging, warnings->pdata[i]);
}

static void explain_ending(Session *session, Trial *trial)
{
    Judging *judging = session->judging;
    DeviceEnd end = device_end(session->device);
    g_autofree char *how = device_describe_end(session->device);
    session_report_findings(session, trial);
    /* A sandbox passes a signal on as a shell does. */
    if (judging->options->context.wrap && end.how == DEVICE_EXITED && end.status > 128 &&
        end.status < 128 + SIGRTMIN)
        end = (DeviceEnd){DEVICE_SIGNALLED, end.status - 128, end.at};
    switch (end.how) {
    case DEVICE_CANCELLED:
        judging->verdict->state = VERDICT_CANCELLED;
        break;
    case DEVICE_STALLED:
        judging_fault(judging, "the host code %s", how);
        break;
    case DEVICE_FLOODED:
        complain(judging, trial,
                 (Complaint){"output-flood", .advice = "Print less: from one thread, say."},
                 "the code printed more than %d bytes", OUTPUT_LIMIT);
        break;
    case DEVICE_EXITED:
        complain(judging, trial,
                 (Complaint){"exit", .advice = "The function must return to its caller."},
                 "the host code ended the program, with status %d", end.status);
        return;
    case DEVICE_SIGNALLED:
        if (end.status == SIGKILL)
            judging_fault(judging, "the host code was killed, perhaps for lack of memory");
        else if (!findings_has(sim_findings(device_sim(session->device)), FINDING_INVALID_POINTER))
            complain(judging, trial, (Complaint){"crash", .at = end.at},
                     "the host code crashed: %s", g_strsignal(end.status));
        return;
    case DEVICE_GARBLED:
    case DEVICE_RUNNING:
        complain(judging, trial, (Complaint){.reason = "crash"}, "the host code %s", how);
        return;
    case DEVICE_HUNG:
    case DEVICE_UNSUPPORTED:
        break;
    }
    judging->is_over = true;
}

/* A kernel died. If no finding says why, it trapped or failed an assertion. */
static void explain_dead_kernel(Session *session, Trial *trial)
{
    session_report_findings(session, trial);
    const GPtrArray *log = device_log(session->device);
    for (guint i = session->first_call; i < log->len; i++) {
        const DeviceCall *call = log->pdata[i];
        if (call->kind != CALL_LAUNCH || call->outcome == SIM_COMPLETED)
            continue;
        if (call->outcome == SIM_ASSERTED || call->outcome == SIM_TRAPPED || !trial->has_problem)
            complain(session->judging, trial, (Complaint){"crash", .at = call->at},
                     "the kernel launched here %s",
                     call->outcome == SIM_ASSERTED ? "failed an assertion" : "was stopped");
        return;
    }
}

static bool is_oversleeping(GBytes *message)
{
    g_autoptr(GBytes) notice = g_bytes_new_static(OVERSLEPT, strlen(OVERSLEPT));
    return message && g_bytes_equal(message, notice);
}

static void complain_of_sleep(Trial *trial)
{
    complain(trial->judging, trial,
             (Complaint){finding_kind_name(FINDING_HANG),
                         .advice = "To wait for the device, call cudaDeviceSynchronize()."},
             "the host code sleeps for more than %d seconds in one call", MOST_SLEEP_SECONDS);
    trial->judging->is_over = true;
}

void session_explain(Session *session, Trial *trial)
{
    if (session->is_full)
        complain(session->judging, trial,
                 (Complaint){"crash", .advice = "Call cudaFree for every cudaMalloc."},
                 "earlier calls have used up the device's memory");
    else if (session->has_overslept)
        complain_of_sleep(trial);
    else if (device_end(session->device).how != DEVICE_RUNNING)
        explain_ending(session, trial);
    else
        explain_dead_kernel(session, trial);
}

/* The harness's next message, or NULL if it has ended. */
static GBytes *converse(Session *session, const void *answer, size_t size)
{
    device_answer(session->device, answer, size);
    return device_serve(session->device);
}

/* ---- Opening and closing ---- */

static char *read_line(SourceLine line, void *data)
{
    Judging *judging = ((Session *)data)->judging;
    return read_shown_line(shown_line(judging, line), judging);
}

uint64_t session_budget(const Session *session)
{
    uint64_t own = session->kind.trial_budget;
    return own ? own : (uint64_t)session->judging->exercise->budget * 1000000;
}

static Device *new_device(Session *session, CaseScale scale)
{
    const SessionKind *kind = &session->kind;
    const Judging *judging = session->judging;
    bool only_times = kind->only_times;
    bool is_timed = kind->is_counted || scale != CASE_SMALL;
    return device_new(&(DeviceOptions){
        .sim =
            {/* Most suites were written for an A100's limits. */
             .gpu = &gpus[judging->exercise->needs_arch || only_times ? GPU_H100 : GPU_A100],
             .checks = session->kind.has_checks,
             .memory_limit = scale == CASE_SMALL ? SMALL_MEMORY : LARGE_MEMORY,
             .instruction_budget = session_budget(session),
             .transfer_budget = kind->trial_budget ? TRIAL_TRANSFERS : 0,
             .compiler = places()->host_compiler,
             .cache = judging->options->context.cache ? judging->options->context.cache
                                                      : places()->cache,
             .cancelled = is_cancelled,
             .tag = session->kind.tag ? tagging_of : NULL,
             .given_files = words_argv(judging->given),
             .data = session},
        .kernels = only_times ? KERNELS_ONLY_TIMED
                   : is_timed ? KERNELS_RUN_AND_TIMED
                              : KERNELS_ONLY_RUN,
        .timed_as = GPU_DEFAULT,
        .gpu_count = (uint32_t)(judging->gpus ? judging->gpus : judging->exercise->gpus),
        .executable = judging->built->binary,
        .standin_dir = places()->standin_dir,
        .idles_libraries = kind->idles_libraries,
        .ptxas_usage = judging->usages,
        .read_line = read_line,
        .library_dirs = places()->library_dirs,
        .substitute_ptx = (const char *const *)session->ptx,
        .link_substitutes =
            g_strv_contains((const char *const *)judging->exercise->flags, "-rdc=true"),
        .host_cpu_seconds = judging->exercise->is_program ? PROGRAM_CPU_SECONDS : HOST_CPU_SECONDS,
        .idle_seconds = IDLE_SECONDS,
        .capture_limit = judging->exercise->is_program ? 0 : OUTPUT_LIMIT,
        .keep_log = true,
        .counts_host_reads = true,
        .owner_judges_outcomes = true,
    });
}

static JudgedRun describe_run(const Session *session, const Trial *trial)
{
    return (JudgedRun){.case_name = trial->name,
                       .is_debug = session->kind.finds_races,
                       .is_counted = trial->counted == session,
                       .device = session->device,
                       .first_call = session->first_call,
                       .built = session->judging->built};
}

static void add_observers(Session *session, const Trial *trial)
{
    Sim *sim = device_sim(session->device);
    const SessionKind *kind = &session->kind;
    const Inspector *inspector = &session->judging->options->inspector;
    if (kind->observer)
        sim_observe(sim, kind->observer);
    if (kind->is_counted) {
        session->counters = counters_new(true);
        session->writers = writers_new();
        sim_observe(sim, counters_observer(session->counters));
        sim_observe(sim, writers_observer(session->writers));
    } else if (kind->finds_races) {
        session->races = races_new();
        sim_observe(sim, session->races);
    }
    JudgedRun run = describe_run(session, trial);
    if (inspector->began && (kind->is_counted || kind->finds_races))
        inspector->began(&run, inspector->data);
}

static bool start_harness(Session *session, Trial *trial)
{
    Judging *judging = session->judging;
    g_auto(GStrv) command = harness_command(judging, judging->built, false);
    g_autoptr(GError) error = NULL;
    DeviceChild child = {.argv = (const char *const *)command, .directory = judging->built->folder};
    if (!device_spawn(session->device, &child, &error)) {
        judging_stop(judging, error);
        return false;
    }
    g_autoptr(GBytes) greeting = device_serve(session->device);
    if (!greeting && device_end(session->device).how == DEVICE_CANCELLED) {
        explain_ending(session, trial);
    } else if (!greeting) {
        g_autofree char *how = device_describe_end(session->device);
        judging_fault(judging, "the test harness %s: %s", how,
                      device_host_output(session->device)->str);
    }
    g_autoptr(GBytes) failure = greeting ? converse(session, "", 0) : NULL;
    if (greeting && !failure)
        explain_ending(session, trial);
    return failure && check_loading(judging, failure);
}

Session *session_new(Judging *judging, Trial *trial, SessionKind kind, GStrv ptx)
{
    Session *session = g_new0(Session, 1);
    session->judging = judging;
    session->kind = kind;
    session->ptx = ptx;
    session->device = new_device(session, trial->scale);
    sim_set_schedule(device_sim(session->device), kind.schedule);
    add_observers(session, trial);
    return session;
}

Session *session_open(Judging *judging, Trial *trial, SessionKind kind)
{
    Session *session = session_new(judging, trial, kind, built_ptx(judging->built, kind.variant));
    if (start_harness(session, trial))
        return session;
    judging->is_over = true;
    session_close(session);
    return NULL;
}

void session_close(Session *session)
{
    if (!session)
        return;
    device_free(session->device);
    g_clear_pointer(&session->races, races_free);
    g_clear_pointer(&session->counters, counters_free);
    writers_free(session->writers);
    g_strfreev(session->ptx);
    g_free(session);
}

void sessions_close(Judging *judging)
{
    g_clear_pointer(&judging->debug, session_close);
    g_clear_pointer(&judging->optimised, session_close);
    for (int i = 0; i < OTHER_ORDERS; i++)
        g_clear_pointer(&judging->reordered[i], session_close);
}

/* ---- Calling ---- */

static SimObject *upload(Session *session, Buffer *buffer)
{
    Sim *sim = device_sim(session->device);
    g_autofree char *name = g_strdup_printf("'%s'", buffer->name);
    size_t size = buffer_size(buffer);
    uint8_t *backing = buffer->is_vast ? buffer_device_copy(buffer) : NULL;
    SimObject *object = sim_allocate_vast(sim, size, backing, backing && !buffer->repeating.period,
                                          g_intern_string(name));
    if (!object)
        return NULL;
    object->read_only = buffer->role == ROLE_INPUT;
    object->allows_check_then_set = buffer->allows_check_then_set;
    if (session->writers)
        writers_watch(session->writers, object, buffer->element_size);
    if (size == 0 || backing)
        return object;

    /* Poison is there to be seen, but stays undefined. */
    const uint8_t *contents = buffer_first_image(buffer) + GUARD_BYTES;
    if (object->read_only || buffer->initial)
        sim_write(sim, object, 0, contents, size);
    else
        memcpy(object->bytes, contents, size);
    return object;
}

static bool upload_all(Session *session, Trial *trial)
{
    for (guint i = 0; i < MAX_BUFFERS; i++) {
        if (session->objects[i] && !session->objects[i]->freed)
            sim_release(device_sim(session->device), session->objects[i], (SourceLine){0});
        session->objects[i] = NULL;
    }
    for (guint i = 0; i < trial->buffers->len; i++) {
        Buffer *buffer = trial->buffers->pdata[i];
        if (buffer->place == PLACE_DEVICE && !(session->objects[i] = upload(session, buffer)))
            return false;
    }
    return true;
}

GBytes *session_try(Session *session, Trial *trial)
{
    Device *device = session->device;
    session->is_full = !upload_all(session, trial);
    if (session->is_full)
        return NULL;
    g_autoptr(GByteArray) request = call_message(trial, session->objects);
    g_autoptr(GBytes) ready = converse(session, request->data, request->len);
    if (!ready)
        return NULL;

    /* What follows is the learner's alone. */
    session->first_call = session->end_call = device_log(device)->len;
    g_ptr_array_set_size(sim_findings(device_sim(device))->items, 0);
    g_string_truncate(device_host_output(device), 0);
    g_string_truncate(device_kernel_output(device), 0);
    model_reset(device_model(device));
    session->began_ns = device_host_time(device);
    if (session->counters)
        counters_reset(session->counters);
    g_autoptr(GBytes) reply = converse(session, "", 0);
    session->has_overslept = is_oversleeping(reply);
    if (!reply || session->has_overslept)
        return NULL;
    session->end_call = device_log(device)->len;
    session->unflushed = device_unflushed_output(device);

    int sticky_error = device_synchronize(device);
    bool is_usable = device_end(device).how == DEVICE_RUNNING && !sticky_error;
    return is_usable ? g_steal_pointer(&reply) : NULL;
}

GBytes *session_call(Session *session, Trial *trial)
{
    GBytes *reply = session_try(session, trial);
    if (!reply)
        session_explain(session, trial);
    return reply;
}

static const double *as_doubles(const Buffer *buffer, const uint8_t *array)
{
    double *values = trial_keep(g_new(double, buffer->count + 1));
    for (size_t i = 0; i < buffer->count; i++)
        values[i] = buffer_value(buffer, array, i);
    return values;
}

void session_inspect(Session *session, Trial *trial)
{
    const Inspector *inspector = &session->judging->options->inspector;
    if (!inspector->ended)
        return;
    JudgedBuffer shown[MAX_BUFFERS];
    for (guint i = 0; i < trial->buffers->len; i++) {
        const Buffer *buffer = trial->buffers->pdata[i];
        shown[i] = (JudgedBuffer){.name = buffer->name,
                                  .object = session->objects[i],
                                  .rank = buffer->rank,
                                  .count = buffer->count,
                                  .element_size = buffer->element_size,
                                  .is_output = buffer_is_output(buffer),
                                  .is_image = buffer->is_image,
                                  .status = buffer->status};
        memcpy(shown[i].extents, buffer->extents, sizeof buffer->extents);
        if (buffer->status) {
            shown[i].expected = as_doubles(buffer, buffer->data);
            shown[i].got = as_doubles(buffer, buffer->got);
        }
    }
    JudgedRun run = describe_run(session, trial);
    run.buffers = shown;
    run.buffer_count = trial->buffers->len;
    inspector->ended(&run, inspector->data);
}
