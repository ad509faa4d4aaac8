/* A suite's arrays: making them, describing them, and laying them out for the learner. */
#include "judge/trial.h"

#include <errno.h>
#include <string.h>

/* Poison is a NaN as a real of any size, and an unlikely integer. */
enum { POISON = 0xff, OTHER_POISON = 0xfe, GUARD = 0xcb };

enum { LARGE_BYTES = 256 << 20, LONGEST_SHORT_BYTES = 4 << 20 };
enum { MOST_DRAWN = 131071 }; /* random values, which then repeat: a prime, like no tile's size */
#define VAST_BYTES (4000.0 * (1 << 20))

/* ---- Elements ---- */

typedef union {
    uint64_t bits;
    Fp8 fp8;
    Half half;
    Bfloat bfloat;
    float single;
    double real;
} Element;

static double real_value(const Buffer *buffer, Element element)
{
    if (buffer->element_size == 1)
        return fp8_value(element.fp8);
    if (buffer->element_size == 2)
        return buffer->is_bfloat ? bfloat_value(element.bfloat) : half_value(element.half);
    return buffer->element_size == 4 ? element.single : element.real;
}

double buffer_value(const Buffer *buffer, const uint8_t *array, size_t index)
{
    size_t size = buffer->element_size;
    if (buffer->kind == ELEMENT_BYTES)
        return 0;
    Element element = {0};
    memcpy(&element, array + index * size, size);
    if (buffer->kind == ELEMENT_REAL)
        return real_value(buffer, element);
    unsigned unused = 64 - 8 * size;
    return buffer->kind == ELEMENT_SIGNED ? (double)((int64_t)(element.bits << unused) >> unused)
                                          : (double)element.bits;
}

static void set_value(const Buffer *buffer, uint8_t *to, double value)
{
    Element element;
    if (buffer->kind != ELEMENT_REAL)
        element.bits = value < 0 ? (uint64_t)(int64_t)floor(value) : (uint64_t)value;
    else if (buffer->element_size == 1)
        element.fp8 = fp8_nearest(value);
    else if (buffer->is_bfloat)
        element.bfloat = bfloat_nearest(value);
    else if (buffer->element_size == 2)
        element.half = half_nearest(value);
    else if (buffer->element_size == 4)
        element.single = (float)value;
    else
        element.real = value;
    memcpy(to, &element, buffer->element_size);
}

size_t period(const void *input)
{
    const Buffer *buffer = buffer_of(input);
    size_t bytes = buffer->repeating.period;
    return bytes ? MIN(buffer->count, bytes / buffer->element_size) : buffer->count;
}

void fill_random(void *array, double low, double high)
{
    Buffer *buffer = buffer_of(array);
    if (buffer->kind == ELEMENT_BYTES)
        trial_abuse("%s holds structs, which have no range", buffer->name);
    high += buffer->kind != ELEMENT_REAL;
    size_t size = buffer->element_size, count = period(array), drawn = MIN(count, MOST_DRAWN);
    for (size_t i = 0; i < drawn; i++)
        set_value(buffer, buffer->data + i * size, random_real(low, high));
    for (size_t i = drawn; i < count; i += drawn)
        memcpy(buffer->data + i * size, buffer->data, MIN(drawn, count - i) * size);
}

void expect_each(void *output, double (*expected)(size_t index, const void *data), const void *data)
{
    Buffer *buffer = buffer_of(output);
    if (!buffer_is_output(buffer) || buffer->kind == ELEMENT_BYTES)
        trial_abuse("expect_each takes an output of numbers, which %s is not", buffer->name);
    buffer->expected = expected;
    buffer->expected_data = data;
}

void buffer_expected_element(const Buffer *buffer, size_t index, uint8_t *element)
{
    if (buffer->expected)
        set_value(buffer, element, buffer->expected(index, buffer->expected_data));
    else
        memcpy(element, buffer->data + index * buffer->element_size, buffer->element_size);
}

void buffer_fill_expected(Buffer *buffer)
{
    if (buffer->is_vast && buffer_is_output(buffer) && buffer->compared && !buffer->expected)
        trial_abuse("%s is too long for an oracle, and needs expect_each", buffer->name);
    if (buffer->is_vast && (buffer->check || buffer->any_order || buffer->place != PLACE_DEVICE))
        trial_abuse("%s is too long for the host's memory, compare_with or any_order",
                    buffer->name);
    if (buffer->is_vast || !buffer->expected)
        return;
    /* Apart, since the function may read the array as it was. */
    g_autofree uint8_t *all = g_malloc0(buffer_size(buffer) + 1);
    for (size_t i = 0; i < buffer->compared; i++)
        buffer_expected_element(buffer, i, all + i * buffer->element_size);
    memcpy(buffer->data, all, buffer_size(buffer));
    buffer->expected = NULL;
}

/* ---- Making buffers ---- */

static uint8_t *mapped(const Buffer *buffer, uint8_t *view)
{
    if (!view)
        trial_abuse("cannot map %s: %s", buffer->name, g_strerror(errno));
    return view;
}

Buffer *buffer_add(Trial *trial, BufferRole role, ElementKind kind, size_t element_size,
                   const char *name, const int64_t *extents, size_t rank)
{
    if (rank > 3 || trial->buffers->len == MAX_BUFFERS)
        trial_abuse("%s: a case has at most %d buffers of 3 extents", name, MAX_BUFFERS);
    double bytes = (double)element_size;
    const double most[] = {
        [CASE_SMALL] = MAX_MESSAGE / 2.0, [CASE_LARGE] = LARGE_BYTES, [CASE_SAMPLED] = VAST_BYTES};
    for (size_t i = 0; i < rank; i++)
        if (extents[i] < 0 || (bytes *= (double)extents[i]) > most[trial->scale])
            trial_abuse("%s must have from 0 to %.0f bytes", name, most[trial->scale]);

    Buffer *buffer = g_new0(Buffer, 1);
    *buffer = (Buffer){.name = g_strdup(name), .role = role, .rank = rank};
    buffer->is_bfloat = kind == ELEMENT_BFLOAT;
    buffer->kind = buffer->is_bfloat ? ELEMENT_REAL : kind;
    buffer->element_size = element_size;
    buffer->place = role == ROLE_RETURN ? PLACE_HOST : PLACE_DEVICE;
    buffer->count = 1;
    for (size_t i = 0; i < rank; i++)
        buffer->count *= buffer->extents[i] = (size_t)extents[i];
    buffer->compared = buffer->count;
    buffer->is_vast = trial->scale == CASE_SAMPLED && bytes > LONGEST_SHORT_BYTES;
    g_ptr_array_add(trial->buffers, buffer);
    if (buffer->is_vast) {
        buffer->repeating =
            repeating_new(buffer_size(buffer), role == ROLE_INPUT ? element_size : 0);
        buffer->data = mapped(buffer, repeating_original(&buffer->repeating));
    } else {
        /* One to spare, so that even an empty array's end belongs to no other. */
        buffer->data = g_malloc0_n(buffer->count + 1, element_size);
    }
    return buffer;
}

void *suite_buffer(BufferRole role, ElementKind kind, size_t element_size, const char *name,
                   const int64_t *extents, size_t rank)
{
    Trial *trial = current_trial();
    Buffer *buffer = buffer_add(trial, role, kind, element_size, name, extents, rank);
    if (role != ROLE_INPUT)
        return buffer->data;
    if (buffer->kind == ELEMENT_REAL)
        fill_random(buffer->data, -1, 1);
    else if (kind == ELEMENT_SIGNED && element_size == sizeof(int))
        fill_random(buffer->data, -1000, 1000);
    else
        ws_fill_bytes(&trial->random, buffer->data, period(buffer->data) * element_size);
    return buffer->data;
}

void buffer_free(void *data)
{
    Buffer *b = data;
    if (b->is_vast) {
        repeating_unmap(&b->repeating, g_steal_pointer(&b->data));
        repeating_unmap(&b->repeating, b->device_copy);
        repeating_clear(&b->repeating);
    }
    void *parts[] = {b->name,      b->data,   b->initial,   b->tolerances,  b->image,
                     b->unwritten, b->status, b->rejection, b->first_image, b};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_free(parts[i]);
}

Buffer *buffer_of(const void *pointer)
{
    const GPtrArray *buffers = current_trial()->buffers;
    for (guint i = 0; i < buffers->len; i++) {
        Buffer *buffer = buffers->pdata[i];
        if ((uintptr_t)pointer - (uintptr_t)buffer->data <= buffer_size(buffer))
            return buffer;
    }
    trial_abuse("a pointer is not from INPUT, OUTPUT or SCRATCH");
}

bool buffer_is_output(const Buffer *buffer)
{
    return buffer->role != ROLE_INPUT && buffer->role != ROLE_SCRATCH;
}

/* ---- Describing them ---- */

void *in_out(void *input)
{
    Buffer *buffer = buffer_of(input);
    size_t size = buffer_size(buffer);
    if (buffer->role != ROLE_INPUT)
        trial_abuse("in_out takes an INPUT, which %s is not", buffer->name);
    buffer->role = ROLE_IN_OUT;
    if (!buffer->is_vast)
        buffer->initial = memcpy(g_malloc(size + 1), buffer->data, size);
    return input;
}

void *on_host(void *array)
{
    buffer_of(array)->place = PLACE_HOST;
    return array;
}

void *on_pinned_host(void *array)
{
    buffer_of(array)->place = PLACE_PINNED;
    return array;
}

void show_as_image(void *array)
{
    buffer_of(array)->is_image = true;
}

void allow_check_then_set(void *array)
{
    buffer_of(array)->allows_check_then_set = true;
}

const char *module_ptx(void)
{
    Trial *trial = current_trial();
    GError *error = NULL;
    Built *built = build_given_module(trial->judging, &error);
    if (!built) {
        judging_stop(trial->judging, error);
        g_error_free(error);
        trial_leave(trial);
    }
    GStrv texts = built_ptx(built, NULL);
    built_free(built);
    return trial_keep(*(char **)trial_keep(texts));
}

/* ---- Images ---- */

size_t buffer_size(const Buffer *buffer)
{
    return buffer->count * buffer->element_size;
}

size_t buffer_image_size(const Buffer *buffer)
{
    return buffer_size(buffer) + 2 * GUARD_BYTES;
}

/* An element that is left alone must never happen to be right, or plausible. */
static void poison(const Buffer *buffer, uint8_t *elements, const uint8_t *expected, size_t count)
{
    size_t size = buffer->element_size;
    memset(elements, POISON, count * size);
    if (buffer->kind == ELEMENT_REAL && size == 1) /* it has no other NaN */
        return;
    for (size_t at = 0; at < count * size; at += size) {
        elements[at] = OTHER_POISON;
        elements[at + size / 2] ^= size > 2 ? 0x0a : 0;
        if (expected[at] == OTHER_POISON && memcmp(elements + at, expected + at, size) == 0)
            elements[at] ^= 0x80;
    }
}

size_t buffer_probe(const Buffer *buffer, size_t probe)
{
    /* The golden ratio's multiples are evenly spread, and in step with no tile. */
    double place = probe < 2 ? (double)probe : fmod((double)probe * 0.6180339887498949, 1);
    return (size_t)(place * (double)(buffer->compared - 1));
}

static void poison_element(const Buffer *buffer, size_t index, uint8_t *element)
{
    uint8_t expected[sizeof(Element)] = {0};
    if (buffer->kind != ELEMENT_REAL) /* no real is expected to be NaN, and some are costly */
        buffer_expected_element(buffer, index, expected);
    poison(buffer, element, expected, 1);
}

bool buffer_holds_poison(const Buffer *buffer, const uint8_t *array, size_t index)
{
    uint8_t element[sizeof(Element)];
    poison_element(buffer, index, element);
    return memcmp(array + index * buffer->element_size, element, buffer->element_size) == 0;
}

uint8_t *buffer_device_copy(Buffer *buffer)
{
    repeating_unmap(&buffer->repeating, g_steal_pointer(&buffer->device_copy));
    buffer->device_copy = mapped(buffer, repeating_copy(&buffer->repeating));
    for (size_t i = 0; buffer->role == ROLE_OUTPUT && buffer->compared && i < PROBES; i++) {
        size_t index = buffer_probe(buffer, i);
        poison_element(buffer, index, buffer->device_copy + index * buffer->element_size);
    }
    return buffer->device_copy;
}

const uint8_t *buffer_first_image(Buffer *buffer)
{
    if (buffer->first_image)
        return buffer->first_image;
    size_t total = buffer_image_size(buffer);
    buffer->first_image = memset(g_malloc(total), GUARD, total);
    uint8_t *elements = buffer->first_image + GUARD_BYTES;
    const uint8_t *contents = buffer->role == ROLE_INPUT ? buffer->data : buffer->initial;
    if (contents)
        memcpy(elements, contents, buffer_size(buffer));
    else
        poison(buffer, elements, buffer->data, buffer->count);
    return buffer->first_image;
}
