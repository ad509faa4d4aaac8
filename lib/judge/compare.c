/* Judges what a run left behind: outputs against the oracle's, and all else against what it was. */
#include "judge/trial.h"

#include <stdlib.h>
#include <string.h>

/* ---- What suites say ---- */

void within(void *output, double absolute, double relative)
{
    buffer_of(output)->tolerance = (WsTolerance){absolute, relative};
}

double *tolerances(void *output)
{
    Buffer *buffer = buffer_of(output);
    if (buffer->is_vast)
        trial_abuse("%s is too long for tolerances of its own; use within", buffer->name);
    if (!buffer->tolerances)
        buffer->tolerances = g_new0(double, buffer->count + 1);
    return buffer->tolerances;
}

/* One more rounding is the oracle's own, to float. */
double sum_tolerance(double terms, double magnitude)
{
    return ws_sum_error_bound((size_t)ceil(terms) + 1, magnitude);
}

void only_first(void *output, size_t count)
{
    Buffer *buffer = buffer_of(output);
    buffer->compared = MIN(count, buffer->count);
}

void any_order(void *output)
{
    buffer_of(output)->any_order = true;
}

void compare_with(void *output, void (*check)(void *output, void *data), void *data)
{
    Buffer *buffer = buffer_of(output);
    buffer->check = check;
    buffer->check_data = data;
}

const void *received(const void *output)
{
    const Buffer *buffer = buffer_of(output);
    if (!buffer->got)
        trial_abuse("nothing has been received in %s yet", buffer->name);
    return buffer->got;
}

void reject(const void *output, size_t index, const char *format, ...)
{
    Buffer *buffer = buffer_of(output);
    if (!buffer->status)
        trial_abuse("%s is rejected outside a comparison", buffer->name);
    if (index < buffer->count && buffer->status[index] != ELEMENT_UNWRITTEN)
        buffer->status[index] = ELEMENT_WRONG;
    if (buffer->rejection)
        return;
    va_list arguments;
    va_start(arguments, format);
    buffer->rejection = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    buffer->rejected_at = index;
}

bool on_real_gpu(void)
{
    return current_trial()->judging->gpu != NULL;
}

void expect_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(current_trial()->lines, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

/* ---- Words ---- */

/* "c[2][17]" */
static const char *element_name(const Buffer *buffer, size_t index)
{
    GString *name = g_string_new(buffer->name);
    for (size_t i = 0, stride = buffer->count; i < buffer->rank; i++) {
        if (buffer->role == ROLE_RETURN || !stride)
            break;
        stride /= buffer->extents[i];
        g_string_append_printf(name, "[%zu]", index / stride);
        index %= stride;
    }
    return trial_keep(g_string_free(name, false));
}

static const char *element_text(const Buffer *buffer, const uint8_t *array, size_t index)
{
    size_t size = buffer->element_size;
    GString *text = g_string_new(NULL);
    uint64_t bits = 0;
    memcpy(&bits, array + index * size, MIN(size, sizeof bits));
    if (buffer->kind == ELEMENT_REAL)
        g_string_printf(text, "%.*g", size == 8 ? 17 : 9, buffer_value(buffer, array, index));
    else if (buffer->kind == ELEMENT_SIGNED && size < 8)
        g_string_printf(text, "%.0f", buffer_value(buffer, array, index));
    else if (buffer->kind == ELEMENT_SIGNED)
        g_string_printf(text, "%lld", (long long)bits);
    else if (buffer->kind == ELEMENT_UNSIGNED && bits > 999999) /* a count, or a pattern of bits */
        g_string_printf(text, "%llu (0x%llx)", (unsigned long long)bits, (unsigned long long)bits);
    else if (buffer->kind == ELEMENT_UNSIGNED)
        g_string_printf(text, "%llu", (unsigned long long)bits);
    else
        for (size_t i = 0; i < MIN(size, 32); i++)
            g_string_append_printf(text, i % 4 || !i ? "%02x" : " %02x", array[index * size + i]);
    return trial_keep(g_string_free(text, false));
}

static const char *line_of_writer(const Buffer *buffer, const Writers *writers, size_t offset,
                                  SourceLine *at)
{
    g_autofree char *thread =
        writers && buffer->object ? writers_describe(writers, buffer->object, offset, at) : NULL;
    return trial_keep(thread ? g_strdup_printf("written by %s\n", thread) : g_strdup(""));
}

/* ---- Outputs ---- */

static double allowed_error(const Buffer *buffer, size_t index)
{
    return buffer->tolerance.absolute + (buffer->tolerances ? buffer->tolerances[index] : 0) +
           buffer->tolerance.relative * fabs(buffer_value(buffer, buffer->data, index));
}

static bool is_close(const Buffer *buffer, size_t got_at, size_t expected_at)
{
    size_t size = buffer->element_size;
    bool is_same =
        memcmp(buffer->got + got_at * size, buffer->data + expected_at * size, size) == 0;
    double got = buffer_value(buffer, buffer->got, got_at);
    if (is_same)
        return !isnan(got);
    double allowed = allowed_error(buffer, expected_at);
    if (buffer->kind != ELEMENT_REAL && allowed == 0)
        return false;
    if (allowed == UNSTABLE)
        return !isnan(got);
    return ws_close(got, buffer_value(buffer, buffer->data, expected_at),
                    (WsTolerance){allowed, 0});
}

/* Off the simulator only the poison can tell, and a small integer may hold that by right. */
static bool is_unwritten(const Buffer *buffer, size_t index)
{
    if (buffer->role != ROLE_OUTPUT)
        return false;
    if (buffer->unwritten && buffer->unwritten[index])
        return true;
    size_t offset = GUARD_BYTES + index * buffer->element_size;
    bool is_poison =
        memcmp(buffer->image + offset, buffer->first_image + offset, buffer->element_size) == 0;
    return is_poison && !buffer->unwritten &&
           (buffer->kind == ELEMENT_REAL || buffer->element_size >= 4);
}

typedef struct {
    const Buffer *buffer;
    const uint8_t *array;
} Sorting;

static int compare_elements(const void *left, const void *right, void *data)
{
    const Sorting *by = data;
    size_t i = *(const size_t *)left, j = *(const size_t *)right, size = by->buffer->element_size;
    double a = buffer_value(by->buffer, by->array, i), b = buffer_value(by->buffer, by->array, j);
    if (isnan(a) || isnan(b))
        return !!isnan(a) - !!isnan(b);
    return a != b ? (a > b) - (a < b) : memcmp(by->array + i * size, by->array + j * size, size);
}

static size_t *sorted_indices(const Buffer *buffer, const uint8_t *array)
{
    size_t *indices = trial_keep(g_new(size_t, buffer->compared + 1));
    for (size_t i = 0; i < buffer->compared; i++)
        indices[i] = i;
    qsort_r(indices, buffer->compared, sizeof *indices, compare_elements,
            &(Sorting){buffer, array});
    return indices;
}

/* Walks both sides in order, and rejects each element that finds no partner. */
static void compare_in_any_order(Buffer *buffer)
{
    const size_t *got = sorted_indices(buffer, buffer->got);
    const size_t *expected = sorted_indices(buffer, buffer->data);
    for (size_t i = 0, j = 0; i < buffer->compared; i++) {
        double value = buffer_value(buffer, buffer->got, got[i]);
        while (j < buffer->compared && !is_close(buffer, got[i], expected[j]) &&
               buffer_value(buffer, buffer->data, expected[j]) < value)
            j++;
        if (j < buffer->compared && is_close(buffer, got[i], expected[j]))
            j++;
        else
            reject(buffer->data, got[i], "%s does not belong in the output, or is there too often",
                   element_text(buffer, buffer->got, got[i]));
    }
}

static void mark_elements(Buffer *buffer)
{
    g_clear_pointer(&buffer->rejection, g_free);
    g_free(buffer->status);
    buffer->status = memset(g_malloc(buffer->count + 1), ELEMENT_IGNORED, buffer->count);
    bool is_by_element = !buffer->check && !buffer->any_order;
    /* The usual outcome of a large case, found many times faster. */
    if (buffer->kind != ELEMENT_REAL && !buffer->unwritten &&
        memcmp(buffer->got, buffer->data, buffer->compared * buffer->element_size) == 0) {
        memset(buffer->status, ELEMENT_RIGHT, buffer->compared);
        return;
    }
    for (size_t i = 0; i < buffer->compared; i++)
        buffer->status[i] = is_unwritten(buffer, i)                    ? ELEMENT_UNWRITTEN
                            : is_by_element && !is_close(buffer, i, i) ? ELEMENT_WRONG
                                                                       : ELEMENT_RIGHT;
}

/* How many elements have the status, and the first of them. */
static size_t count_status(const Buffer *buffer, ElementStatus status, size_t *first)
{
    size_t count = 0;
    for (size_t i = buffer->count; i-- > 0;) {
        if (buffer->status[i] == status) {
            count++;
            *first = i;
        }
    }
    return count;
}

static const char reach_all[] =
    "Do the grid and the kernel's index arithmetic reach every element?";

static void complain_of_unwritten(Trial *trial, const Buffer *buffer, size_t index, size_t count)
{
    const char *on_host = "A result reaches host memory by a copy, and only once it has finished.";
    const char *none = "Is the kernel launched, and does it store its result?";
    g_autofree char *detail = g_strdup_printf("%zu of the %zu elements of %s were never written",
                                              count, buffer->compared, buffer->name);
    const char *advice = buffer->place != PLACE_DEVICE ? on_host
                         : count == buffer->compared   ? none
                                                       : reach_all;
    complain(trial->judging, trial, (Complaint){"unwritten", .detail = detail, .advice = advice},
             "nobody wrote %s", element_name(buffer, index));
}

static const char *line_of_error(const Buffer *buffer, size_t index)
{
    double allowed = allowed_error(buffer, index);
    double error =
        fabs(buffer_value(buffer, buffer->got, index) - buffer_value(buffer, buffer->data, index));
    if (allowed == 0 || !isfinite(error))
        return "";
    return trial_keep(
        g_strdup_printf("its error is %.2g, and the allowed error is %.2g\n", error, allowed));
}

static void complain_of_value(Trial *trial, const Buffer *buffer, const Writers *writers,
                              size_t index, size_t count)
{
    Complaint complaint = {.reason = "wrong-value"};
    g_autoptr(GString) detail = g_string_new(NULL);
    bool is_element = index < buffer->count;
    if (is_element)
        g_string_append(
            detail, line_of_writer(buffer, writers, index * buffer->element_size, &complaint.at));
    if (!detail->len && writers && buffer->object && buffer->role == ROLE_IN_OUT)
        g_string_append(detail, "no thread wrote it\n");
    if (!buffer->rejection)
        g_string_append(detail, line_of_error(buffer, index));
    /* Only the first wrong value is shown, so only that is worth another run. */
    if (is_element && writers && isnan(buffer_value(buffer, buffer->got, index)) &&
        !trial->judging->verdict->problems->len) {
        g_string_append(detail, lines_of_first_nan(trial));
        complaint.topic = "nan";
    }
    if (buffer->compared > 1 && count)
        g_string_append_printf(detail, "%zu of the %zu elements of %s %s wrong\n", count,
                               buffer->compared, buffer->name, count == 1 ? "is" : "are");
    complaint.detail = detail->str;

    const char *name = is_element ? element_name(buffer, index) : buffer->name;
    if (buffer->rejection)
        complain(trial->judging, trial, complaint, "%s: %s", name, buffer->rejection);
    else
        complain(trial->judging, trial, complaint, "%s is %s, but should be %s", name,
                 element_text(buffer, buffer->got, index),
                 element_text(buffer, buffer->data, index));
}

static bool compare_output(Trial *trial, Buffer *buffer)
{
    size_t first = 0, unwritten = count_status(buffer, ELEMENT_UNWRITTEN, &first);
    if (unwritten) {
        complain_of_unwritten(trial, buffer, first, unwritten);
        return false;
    }
    if (buffer->check)
        buffer->check(buffer->data, buffer->check_data);
    else if (buffer->any_order)
        compare_in_any_order(buffer);
    return true;
}

bool compare_element(Trial *trial, const Buffer *buffer, const uint8_t *array, size_t index,
                     SourceLine at)
{
    g_autofree uint8_t *expected = g_malloc(buffer->element_size);
    buffer_expected_element(buffer, index, expected);
    Buffer one = *buffer;
    one.data = expected;
    one.got = array + index * buffer->element_size;
    one.tolerances = buffer->tolerances ? buffer->tolerances + index : NULL;
    if (is_close(&one, 0, 0))
        return true;
    if (buffer->is_vast && buffer->role == ROLE_OUTPUT && buffer_holds_poison(buffer, array, index))
        complain(trial->judging, trial, (Complaint){"unwritten", .advice = reach_all},
                 "nobody wrote %s", element_name(buffer, index));
    else
        complain(trial->judging, trial,
                 (Complaint){"wrong-value", at, .detail = line_of_error(&one, 0)},
                 "%s is %s, but should be %s", element_name(buffer, index),
                 element_text(&one, one.got, 0), element_text(&one, expected, 0));
    return false;
}

static bool compare_probes(Trial *trial, const Buffer *buffer)
{
    for (size_t i = 0; buffer_is_output(buffer) && buffer->compared && i < PROBES; i++)
        if (!compare_element(trial, buffer, buffer->device_copy, buffer_probe(buffer, i),
                             (SourceLine){0}))
            return false;
    return true;
}

/* ---- What must not change ---- */

static bool is_unchanged(const Buffer *buffer, size_t offset, size_t size)
{
    return memcmp(buffer->image + offset, buffer->first_image + offset, size) == 0;
}

static bool compare_unchanged(Trial *trial, const Buffer *buffer, const Writers *writers)
{
    size_t size = buffer_size(buffer);
    bool is_clean_before = is_unchanged(buffer, 0, GUARD_BYTES);
    if (!is_clean_before || !is_unchanged(buffer, GUARD_BYTES + size, GUARD_BYTES)) {
        complain(trial->judging, trial,
                 (Complaint){"out-of-bounds", .advice = "Check each index, and each copy's size."},
                 "memory %s %s was overwritten", is_clean_before ? "after" : "before",
                 buffer->name);
        return false;
    }
    if (buffer->role != ROLE_INPUT || is_unchanged(buffer, GUARD_BYTES, size))
        return true;

    size_t offset = ws_compare_exact(buffer->got, buffer->data, size, 1).first;
    Complaint complaint = {"input-changed",
                           .advice =
                               "Inputs belong to the caller, who expects them back as they were."};
    complaint.detail = line_of_writer(buffer, writers, offset, &complaint.at);
    complain(trial->judging, trial, complaint, "%s, an input, was overwritten",
             element_name(buffer, offset / buffer->element_size));
    return false;
}

bool compare_buffers(Trial *trial, const Writers *writers)
{
    bool is_right = true;
    g_autoptr(GPtrArray) buffers = g_ptr_array_new();
    for (guint i = 0; i < trial->buffers->len; i++) {
        Buffer *buffer = trial->buffers->pdata[i];
        if (buffer->is_vast)
            is_right &= compare_probes(trial, buffer);
        else
            g_ptr_array_add(buffers, buffer);
    }
    /* In three rounds, since one output's check may read or reject another. */
    for (guint i = 0; i < buffers->len; i++) {
        Buffer *buffer = buffers->pdata[i];
        buffer->got = buffer->image + GUARD_BYTES;
        if (buffer_is_output(buffer))
            mark_elements(buffer);
        is_right &= compare_unchanged(trial, buffer, writers);
    }
    for (guint i = 0; i < buffers->len; i++)
        if (buffer_is_output(buffers->pdata[i]))
            is_right &= compare_output(trial, buffers->pdata[i]);
    for (guint i = 0; i < buffers->len; i++) {
        const Buffer *buffer = buffers->pdata[i];
        size_t first = 0, wrong = buffer->status ? count_status(buffer, ELEMENT_WRONG, &first) : 0;
        if (wrong || buffer->rejection) {
            complain_of_value(trial, buffer, writers,
                              buffer->rejection ? buffer->rejected_at : first, wrong);
            is_right = false;
        }
    }
    return is_right;
}

/* ---- Printed lines ---- */

bool compare_lines(Trial *trial, const char *printed, bool allows_others)
{
    if (trial->lines->len == 0)
        return true;
    g_autoptr(GPtrArray) missing = words_new(NULL, NULL);
    words_append(missing, words_argv(trial->lines));
    g_auto(GStrv) lines = g_strsplit(printed, "\n", -1);
    const char *extra = NULL;
    for (char **line = lines; *line && (**line || line[1]); line++) {
        guint at;
        if (g_ptr_array_find_with_equal_func(missing, g_strchomp(*line), g_str_equal, &at))
            g_ptr_array_remove_index(missing, at);
        else if (!extra && !allows_others)
            extra = *line;
    }
    if (!missing->len && !extra)
        return true;

    Complaint complaint = {"wrong-text", .advice = "Lines may come in any order, but each must be "
                                                   "printed once, by a kernel, and end in \\n."};
    g_autofree char *escaped = extra ? g_strescape(extra, "\"") : NULL;
    g_autofree char *detail =
        extra ? g_strdup_printf("a kernel printed \"%.200s\"", escaped) : NULL;
    if (missing->len) {
        complaint.detail = detail;
        complain(trial->judging, trial, complaint, "no kernel printed \"%s\"",
                 (char *)missing->pdata[0]);
    } else {
        complain(trial->judging, trial, complaint, "%s, which is one line too many", detail);
    }
    return false;
}
