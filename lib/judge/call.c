/* CALL: turns a suite's arguments into a request, and has each build answer it. The optimiser both
 * hides mistakes and invents them, so safety is judged on the -G build and all else on the
 * optimised one. */
#include "judge/parts.h"

#include <string.h>

/* ---- Arguments ---- */

SuiteArgument suite_int32(int64_t value)
{
    return (SuiteArgument){ARGUMENT_INT32, .integer = (uint32_t)value};
}

SuiteArgument suite_int64(int64_t value)
{
    return suite_uint64((uint64_t)value);
}

SuiteArgument suite_uint64(uint64_t value)
{
    return (SuiteArgument){ARGUMENT_INT64, .integer = value};
}

SuiteArgument suite_float(float value)
{
    return (SuiteArgument){ARGUMENT_FLOAT, .real = value};
}

SuiteArgument suite_double(double value)
{
    return (SuiteArgument){ARGUMENT_DOUBLE, .real = value};
}

SuiteArgument suite_pointer(const void *value)
{
    return value ? (SuiteArgument){ARGUMENT_POINTER, .pointer = value} : suite_uint64(0);
}

SuiteArgument suite_string(const char *value)
{
    const GPtrArray *buffers = current_trial()->buffers;
    for (guint i = 0; i < buffers->len; i++)
        if (((const Buffer *)buffers->pdata[i])->data == (const uint8_t *)value)
            return suite_pointer(value);
    return value ? (SuiteArgument){ARGUMENT_STRING, .pointer = value} : suite_uint64(0);
}

void host_may_read(size_t bytes)
{
    current_trial()->may_read = bytes;
}

void host_may_send(size_t bytes)
{
    current_trial()->may_send = bytes;
}

void allow_finding(const char *kind)
{
    FindingKind found = 0;
    while (found < FINDING_KINDS && !g_str_equal(finding_kind_name(found), kind))
        found++;
    if (found == FINDING_KINDS)
        trial_abuse("there is no finding called %s", kind);
    current_trial()->allowed_findings |= 1U << found;
}

void simulate_arch(int arch)
{
    current_trial()->arch = arch == 80 ? 0 : arch;
}

void simulate_gpus(int count)
{
    if (count < 1 || count > MAX_GPUS)
        trial_abuse("a machine has 1 to %d GPUs", MAX_GPUS);
    current_trial()->gpus = count;
}

static const void *copy_string(Trial *trial, const char *text)
{
    int64_t size = (int64_t)strlen(text) + 1;
    Buffer *buffer = buffer_add(trial, ROLE_INPUT, ELEMENT_UNSIGNED, 1, "the string", &size, 1);
    buffer->is_string = true;
    return on_host(memcpy(buffer->data, text, (size_t)size));
}

static void add_argument(Trial *trial, const SuiteArgument *given)
{
    uint32_t n = trial->request.argument_count++;
    WireType *type = &trial->request.arguments[n].type;
    WireValue *value = &trial->request.arguments[n].value;
    if (given->kind == ARGUMENT_INT32 || given->kind == ARGUMENT_INT64) {
        *type = given->kind == ARGUMENT_INT32 ? WIRE_INT32 : WIRE_INT64;
        value->int64 = given->integer;
    } else if (given->kind == ARGUMENT_FLOAT) {
        *type = WIRE_FLOAT;
        value->single = (float)given->real;
    } else if (given->kind == ARGUMENT_DOUBLE) {
        *type = WIRE_DOUBLE;
        value->real = given->real;
    } else {
        const uint8_t *pointer =
            given->kind == ARGUMENT_STRING ? copy_string(trial, given->pointer) : given->pointer;
        Buffer *buffer = buffer_of(pointer);
        *type = WIRE_POINTER;
        value->int64 = (uint64_t)(pointer - buffer->data);
        g_ptr_array_find(trial->buffers, buffer, &trial->request.arguments[n].buffer);
    }
}

/* ---- Messages ---- */

GByteArray *call_message(Trial *trial, SimObject *const *objects)
{
    HarnessRequest *request = &trial->request;
    GByteArray *message = g_byte_array_set_size(g_byte_array_new(), sizeof *request);
    request->buffer_count = trial->buffers->len;
    for (guint i = 0; i < trial->buffers->len; i++) {
        Buffer *buffer = trial->buffers->pdata[i];
        const SimObject *object = objects ? objects[i] : NULL;
        request->buffers[i].place = object ? PLACE_SIMULATOR : buffer->place;
        request->buffers[i].address = object ? object->address : 0;
        request->buffers[i].size = buffer_image_size(buffer);
        if (!object)
            g_byte_array_append(message, buffer_first_image(buffer), buffer_image_size(buffer));
        bool is_wide = buffer->element_size == 8;
        if (buffer->role == ROLE_RETURN && buffer->kind == ELEMENT_REAL)
            request->returns = is_wide ? WIRE_DOUBLE : WIRE_FLOAT;
        else if (buffer->role == ROLE_RETURN)
            request->returns = is_wide ? WIRE_INT64 : WIRE_INT32;
    }
    memcpy(message->data, request, sizeof *request);
    return message;
}

bool call_take_reply(Trial *trial, SimObject *const *objects, GBytes *reply)
{
    size_t size, at = sizeof(Reply);
    const uint8_t *bytes = g_bytes_get_data(reply, &size);
    for (guint i = 0; i < trial->buffers->len && at <= size; i++) {
        Buffer *buffer = trial->buffers->pdata[i];
        buffer->object = objects ? objects[i] : NULL;
        if (buffer->is_vast)
            continue;
        buffer->image = g_realloc(buffer->image, buffer_image_size(buffer));
        memcpy(buffer->image, buffer_first_image(buffer), buffer_image_size(buffer));
        if (buffer->object && buffer->object->size)
            memcpy(buffer->image + GUARD_BYTES, buffer->object->bytes, buffer->object->size);
        if (!buffer->object && (at += buffer_image_size(buffer)) <= size)
            memcpy(buffer->image, bytes + at - buffer_image_size(buffer),
                   buffer_image_size(buffer));
        if (buffer->role == ROLE_RETURN)
            memcpy(buffer->image + GUARD_BYTES, bytes + offsetof(Reply, returned),
                   MIN(buffer->element_size, sizeof(WireValue)));
    }
    if (at != size)
        complain(trial->judging, trial, (Complaint){.reason = "crash"},
                 "the host code overwrote memory that is not its own");
    return at == size;
}

/* ---- The simulator's runs ---- */

/* Only a run with checks knows which bytes nobody wrote, or came from undefined values. */
static void examine_outputs(Trial *trial, Session *session)
{
    Sim *sim = device_sim(session->device);
    for (guint i = 0; i < trial->buffers->len; i++) {
        Buffer *buffer = trial->buffers->pdata[i];
        const SimObject *object = session->objects[i];
        if (!object || !buffer_is_output(buffer) || buffer->is_vast)
            continue;
        sim_check_result(sim, object, 0, buffer->compared * buffer->element_size);
        g_free(buffer->unwritten);
        buffer->unwritten = g_new0(bool, buffer->count + 1);
        for (size_t j = 0; j < buffer->count; j++)
            buffer->unwritten[j] =
                sim_byte_state(sim, object, j * buffer->element_size) == SIM_BYTE_UNWRITTEN;
    }
}

static bool compare_text(Trial *trial, const Session *session)
{
    if (!compare_lines(trial, device_kernel_output(session->device)->str, false))
        return false;
    if (trial->lines->len == 0 || session->unflushed == 0)
        return true;
    complain(trial->judging, trial,
             (Complaint){"wrong-text", .advice = "A launch returns at once. Call "
                                                 "cudaDeviceSynchronize() to wait for the kernel."},
             "the function returns before the kernel's lines have been printed");
    return false;
}

static void keep_printed(Trial *trial, const Session *session)
{
    g_autofree char *text = g_strconcat(device_host_output(session->device)->str,
                                        device_kernel_output(session->device)->str, NULL);
    note_printed(trial, text);
}

bool call_judge(Trial *trial, Session *session, GBytes *reply)
{
    const SessionKind *kind = &session->kind;
    bool has_ended = reply != NULL;
    if (has_ended && kind->has_checks) {
        examine_outputs(trial, session);
        session_report_findings(session, trial);
    }
    if (has_ended && kind->gives_values &&
        (has_ended = call_take_reply(trial, session->objects, reply))) {
        host_check_calls(trial, session, g_bytes_get_data(reply, NULL));
        trial->is_right = compare_buffers(trial, session->writers);
        trial->is_right &= compare_text(trial, session);
        trial->is_right &= host_kept_out(trial, session);
        trial->is_right &= libraries_kept_out(trial, session);
        if (kind->is_counted) {
            trial->counted = session;
            figures_add_case(trial);
        }
    }
    if (!has_ended || kind->gives_values)
        keep_printed(trial, session);
    return has_ended;
}

bool call_conclude(Trial *trial, Session **slot, GBytes *reply)
{
    bool has_ended = call_judge(trial, *slot, reply);
    if ((*slot)->kind.is_counted || (*slot)->kind.finds_races)
        session_inspect(*slot, trial);
    if (!has_ended)
        g_clear_pointer(slot, session_close);
    return has_ended;
}

bool call_simulate(Trial *trial, Session **slot, SessionKind kind)
{
    if (!*slot && !(*slot = session_open(trial->judging, trial, kind)))
        return false;
    g_autoptr(GBytes) reply = session_call(*slot, trial);
    return call_conclude(trial, slot, reply);
}

static bool run_small(Trial *trial)
{
    Judging *judging = trial->judging;
    SessionKind counting = {.is_counted = true, .gives_values = true};
    if (trial->arch) {
        counting.variant = trial_keep(g_strdup_printf("%d", trial->arch));
        counting.has_checks = true;
        if (!g_strv_contains((const char *const *)judging->exercise->other_archs, counting.variant))
            trial_abuse("%s is not among the exercise's other_archs", counting.variant);
        return call_simulate(trial, &trial->other, counting);
    }
    return run_checked(trial) && call_simulate(trial, &judging->optimised, counting) &&
           run_in_other_orders(trial);
}

/* Whether the buffers fit in a message: on the simulator, those in device memory need not. */
static bool fits_message(const Trial *trial, bool with_device_buffers)
{
    size_t total = sizeof(HarnessRequest);
    for (guint i = 0; i < trial->buffers->len; i++) {
        const Buffer *buffer = trial->buffers->pdata[i];
        if (with_device_buffers || buffer->place != PLACE_DEVICE)
            total += buffer_image_size(buffer);
    }
    return total <= MAX_MESSAGE;
}

static bool run_on_backend(Trial *trial)
{
    GpuSession *gpu = trial->judging->gpu;
    if (gpu && (trial->arch || trial->scale == CASE_SAMPLED || !fits_message(trial, true)))
        return trial->is_right = true;
    if (gpu)
        return gpu_session_call(gpu, trial);
    if (trial->gpus != trial->judging->gpus)
        sessions_close(trial->judging);
    trial->judging->gpus = trial->gpus;
    if (trial->judging->options->only_times)
        return run_for_times(trial);
    return trial->scale == CASE_SMALL   ? run_small(trial)
           : trial->scale == CASE_LARGE ? run_large(trial)
                                        : run_sampled(trial);
}

void suite_call(const SuiteArgument *arguments)
{
    Trial *trial = current_trial();
    Judging *judging = trial->judging;
    if (trial->has_called)
        trial_abuse("a case makes only one CALL");
    trial->has_called = true;
    for (; arguments->kind != ARGUMENT_END; arguments++)
        add_argument(trial, arguments);
    /* An estimate compares nothing, and at a benchmark's size the values could take minutes. */
    for (guint i = 0; i < trial->buffers->len && !judging->options->only_times; i++)
        buffer_fill_expected(trial->buffers->pdata[i]);
    if (!fits_message(trial, trial->scale == CASE_SMALL))
        trial_abuse("the case \"%s\" has more than %d bytes of data", trial->name, MAX_MESSAGE);

    if (!run_on_backend(trial)) {
        judging->is_partial |= trial->scale == CASE_SMALL;
        trial_leave(trial);
    }
    /* Technique was judged on the simulator, if that could run the exercise. */
    if (judging->gpu && !judging->exercise->needs_real_gpu)
        trial_leave(trial);
}
