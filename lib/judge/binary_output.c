/* Files that are not text. The expected file itself shows whether it is an image or holds floats,
 * in which rounding may differ; anything else must be the same bytes. */
#include "judge/output.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double typical_size(GArray *numbers)
{
    enum { FEWEST = 32 };
    double *values = (double *)(void *)numbers->data;
    guint negative = 0, positive = 0;
    for (guint i = 0; i < numbers->len; i++) {
        negative += values[i] < 0;
        positive += values[i] > 0;
        values[i] = fabs(values[i]);
    }
    if (numbers->len < FEWEST || MIN(negative, positive) < numbers->len / 10)
        return 0;
    g_array_sort(numbers, compare_doubles);
    return values[numbers->len / 2];
}

static double real_at(const uint8_t *bytes, size_t index, size_t width)
{
    float single;
    double real;
    memcpy(width == sizeof single ? (void *)&single : (void *)&real, bytes + index * width, width);
    return width == sizeof single ? single : real;
}

/* Integers and pixels, read as floats, are nearly all absurdly small or large. */
static bool is_plausible(double value)
{
    return fabs(value) > 1e-15 && fabs(value) < 1e15;
}

static bool holds_reals(const uint8_t *bytes, size_t size, size_t width)
{
    enum { HEADER_WORDS = 4 };
    size_t plausible = 0, absurd = 0;
    for (size_t i = 0; i < size / width && size % width == 0; i++) {
        double value = real_at(bytes, i, width);
        plausible += is_plausible(value);
        absurd += !is_plausible(value) && value != 0 && (i >= HEADER_WORDS || fabs(value) > 1e-30);
    }
    return plausible > 9 * absurd;
}

static char *reals_difference(const uint8_t *expected, const uint8_t *got, size_t count,
                              size_t width, double tolerance)
{
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(double));
    for (size_t i = 0; i < count; i += count / 4099 + 1) {
        double value = real_at(expected, i, width);
        if (is_plausible(value))
            g_array_append_val(numbers, value);
    }
    double typical = typical_size(numbers);
    for (size_t i = 0; i < count; i++) {
        double wanted = real_at(expected, i, width), value = real_at(got, i, width);
        bool is_integer = wanted != 0 && fabs(wanted) < 0x1p-126;
        double allowed = is_integer ? 0 : tolerance * MAX(fabs(wanted), typical);
        if (memcmp(expected + i * width, got + i * width, width) != 0 &&
            !(isfinite(wanted) && fabs(value - wanted) <= allowed))
            return g_strdup_printf("%s %zu is %.9g, but should be %.9g",
                                   width == sizeof(float) ? "float" : "double", i, value, wanted);
    }
    return NULL;
}

/* Where the pixels of a PGM or PPM of bytes begin, or 0. Appends its kind and its sizes. */
static size_t read_netpbm_header(const uint8_t *bytes, size_t size, GString *shape)
{
    enum { LONGEST_HEADER = 1000 };
    g_autofree char *start = g_strndup(size ? (const char *)bytes : "", MIN(size, LONGEST_HEADER));
    g_autoptr(GRegex) header =
        g_regex_new("^(P[56])(?:\\s|#.*\\n)++(\\d+)(?:\\s|#.*\\n)++(\\d+)(?:\\s|#.*\\n)++255\\s",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(header, start, 0, &match))
        return 0;
    g_autofree char *words = g_match_info_expand_references(match, "\\1 \\2 \\3", NULL);
    g_string_append(shape, words);
    int end;
    g_match_info_fetch_pos(match, 0, NULL, &end);
    return (size_t)end;
}

bool is_netpbm(GBytes *file)
{
    g_autoptr(GString) shape = g_string_new(NULL);
    return read_netpbm_header(g_bytes_get_data(file, NULL), g_bytes_get_size(file), shape) > 0;
}

/* A sample may have been rounded the other way. */
static char *bytes_difference(const uint8_t *expected, const uint8_t *got, size_t size, int allowed)
{
    for (size_t i = 0; i < size; i++)
        if (ABS(expected[i] - got[i]) > allowed)
            return g_strdup_printf("%s %zu is %u, but should be %u", allowed ? "sample" : "byte", i,
                                   got[i], expected[i]);
    return NULL;
}

char *binary_difference(GBytes *expected, GBytes *got, double tolerance)
{
    size_t size, got_size;
    const uint8_t *wanted = g_bytes_get_data(expected, &size),
                  *bytes = g_bytes_get_data(got, &got_size);
    g_autoptr(GString) shape = g_string_new(NULL), got_shape = g_string_new(NULL);
    size_t start = read_netpbm_header(wanted, size, shape);
    size_t got_start = start ? read_netpbm_header(bytes, got_size, got_shape) : 0;
    if (!g_string_equal(shape, got_shape))
        return g_strdup_printf("its header should say \"%s 255\"", shape->str);
    if (size - start != got_size - got_start)
        return g_strdup_printf("it has %zu bytes, but should have %zu", got_size,
                               size - start + got_start);
    if (start)
        return bytes_difference(wanted + start, bytes + got_start, size - start, tolerance > 0);
    for (size_t width = sizeof(float); width <= sizeof(double) && tolerance > 0; width *= 2)
        if (holds_reals(wanted, size, width))
            return reals_difference(wanted, bytes, size / width, width, tolerance);
    return bytes_difference(wanted, bytes, size, 0);
}
