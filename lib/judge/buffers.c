/* A suite's arrays: making them, describing them, and laying them out for the learner. */
#include "judge/trial.h"

#include <string.h>

/* Poison is a NaN as a half, a float and a double, and an unlikely integer. */
enum { POISON = 0xff, OTHER_POISON = 0xfe, GUARD = 0xcb };

/* ---- Elements ---- */

double half_value(Half half)
{
    int exponent = half.bits >> 10 & 31, fraction = half.bits & 1023;
    double magnitude = exponent == 31  ? (fraction ? NAN : INFINITY)
                       : exponent == 0 ? ldexp(fraction, -24)
                                       : ldexp(1024 + fraction, exponent - 25);
    return half.bits >> 15 ? -magnitude : magnitude;
}

Half half_nearest(double value)
{
    uint16_t sign = signbit(value) ? 0x8000 : 0;
    if (!(fabs(value) < 65520))
        return (Half){sign | (isnan(value) ? 0x7e00 : 0x7c00)};
    /* A fraction that rounds up to the next power of two carries into the exponent. */
    int exponent = fabs(value) < 0x1p-14 ? -14 : ilogb(value);
    int steps = (int)nearbyint(ldexp(fabs(value), 10 - exponent));
    return (Half){(uint16_t)(sign | (((exponent + 14) << 10) + steps))};
}

typedef union {
    uint64_t bits;
    Half half;
    float single;
    double real;
} Element;

double buffer_value(const Buffer *buffer, const uint8_t *array, size_t index)
{
    size_t size = buffer->element_size;
    if (buffer->kind == ELEMENT_BYTES)
        return 0;
    Element element = {0};
    memcpy(&element, array + index * size, size);
    if (buffer->kind == ELEMENT_REAL)
        return size == 2 ? half_value(element.half) : size == 4 ? element.single : element.real;
    unsigned unused = 64 - 8 * size;
    return buffer->kind == ELEMENT_SIGNED ? (double)((int64_t)(element.bits << unused) >> unused)
                                          : (double)element.bits;
}

void fill_random(void *array, double low, double high)
{
    Buffer *buffer = buffer_of(array);
    size_t size = buffer->element_size;
    if (buffer->kind == ELEMENT_BYTES)
        trial_abuse("%s holds structs, which have no range", buffer->name);
    for (size_t i = 0; i < buffer->count; i++) {
        Element element;
        if (buffer->kind != ELEMENT_REAL)
            element.bits = (uint64_t)(int64_t)floor(random_real(low, high + 1));
        else if (size == 2)
            element.half = half_nearest(random_real(low, high));
        else if (size == 4)
            element.single = (float)random_real(low, high);
        else
            element.real = random_real(low, high);
        memcpy(buffer->data + i * size, &element, size);
    }
}

/* ---- Making buffers ---- */

Buffer *buffer_add(Trial *trial, BufferRole role, ElementKind kind, size_t element_size,
                   const char *name, const int64_t *extents, size_t rank)
{
    if (rank > 3 || trial->buffers->len == MAX_BUFFERS)
        trial_abuse("%s: a case has at most %d buffers of 3 extents", name, MAX_BUFFERS);
    double bytes = (double)element_size;
    for (size_t i = 0; i < rank; i++)
        if (extents[i] < 0 || (bytes *= (double)extents[i]) > MAX_MESSAGE / 2.0)
            trial_abuse("%s must have from 0 to %d bytes", name, MAX_MESSAGE / 2);

    Buffer *buffer = g_new0(Buffer, 1);
    *buffer = (Buffer){.name = g_strdup(name), .role = role, .kind = kind, .rank = rank};
    buffer->element_size = element_size;
    buffer->place = role == ROLE_RETURN ? PLACE_HOST : PLACE_DEVICE;
    buffer->count = 1;
    for (size_t i = 0; i < rank; i++)
        buffer->count *= buffer->extents[i] = (size_t)extents[i];
    buffer->compared = buffer->count;
    /* One to spare, so that even an empty array's end belongs to no other. */
    buffer->data = g_malloc0_n(buffer->count + 1, element_size);
    g_ptr_array_add(trial->buffers, buffer);
    return buffer;
}

void *suite_buffer(BufferRole role, ElementKind kind, size_t element_size, const char *name,
                   const int64_t *extents, size_t rank)
{
    Trial *trial = current_trial();
    Buffer *buffer = buffer_add(trial, role, kind, element_size, name, extents, rank);
    if (role != ROLE_INPUT)
        return buffer->data;
    if (kind == ELEMENT_REAL)
        fill_random(buffer->data, -1, 1);
    else if (kind == ELEMENT_SIGNED && element_size == sizeof(int))
        fill_random(buffer->data, -1000, 1000);
    else
        ws_fill_bytes(&trial->random, buffer->data, buffer->count * element_size);
    return buffer->data;
}

void buffer_free(void *data)
{
    Buffer *b = data;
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
static void poison(uint8_t *elements, const uint8_t *expected, size_t count, size_t size)
{
    memset(elements, POISON, count * size);
    for (size_t at = 0; at < count * size; at += size) {
        elements[at] = OTHER_POISON;
        elements[at + size / 2] ^= size > 2 ? 0x0a : 0;
        if (expected[at] == OTHER_POISON && memcmp(elements + at, expected + at, size) == 0)
            elements[at] ^= 0x80;
    }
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
        poison(elements, buffer->data, buffer->count, buffer->element_size);
    return buffer->first_image;
}
