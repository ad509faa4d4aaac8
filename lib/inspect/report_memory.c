/* A report's recorded accesses, and its maps and pictures of an exercise's outputs. */
#include "inspect/report_parts.h"

#include <math.h>

enum {
    MAX_OUTPUTS = 6,
    MAX_MAP_SIDE = 192,
    MAX_VALUES = 1024, /* of one output: all if it is this small, or else its first faults */
    MAX_PICTURE_SIDE = 192,
};

json_t *report_sizes(const size_t *sizes, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_integer((json_int_t)sizes[i]));
    return array;
}

/* ---- Accesses ---- */

/* Most accesses have one stride, and are written as just that. */
static void set_offsets(json_t *entry, const Sample *sample)
{
    json_int_t stride = (json_int_t)sample->offsets[1] - sample->offsets[0];
    bool is_regular = (sample->lanes & 3) == 3;
    json_t *offsets = json_array();
    FOR_LANES_IN (lane, sample->lanes) {
        json_array_append_new(offsets, json_integer(sample->offsets[lane]));
        is_regular &= sample->offsets[lane] == sample->offsets[0] + lane * stride;
    }
    if (is_regular) {
        report_set_count(entry, "first", sample->offsets[0]);
        json_object_set_new(entry, "stride", json_integer(stride));
    } else {
        json_object_set(entry, "offsets", offsets);
    }
    json_decref(offsets);
}

static json_t *sample_json(const Sample *sample)
{
    size_t block_size[] = {sample->block_size.x, sample->block_size.y, sample->block_size.z};
    json_t *entry =
        json_pack("{so so}", "block", report_take_text(name_index(sample->block, sample->grid)),
                  "block_size", report_sizes(block_size, 3));
    report_set_count(entry, "launch", sample->launch);
    report_set_count(entry, "warp", sample->warp);
    report_set_count(entry, "lanes", sample->lanes);
    report_set_count(entry, "size", sample->size);
    report_set_count(entry, "group_size", sample->group_size);
    report_set_count(entry, "cost", sample->cost.actual);
    report_set_count(entry, "ideal", sample->cost.ideal);
    set_offsets(entry, sample);
    return entry;
}

static json_t *group_json(const Naming *naming, const SampleGroup *group, const json_t *lines,
                          uint32_t most)
{
    static const char *const verbs[] = {
        [SIM_LOAD] = "reads", [SIM_STORE] = "writes", [SIM_UPDATE] = "updates"};
    Naming in_launch = *naming;
    in_launch.launch = &group->launch;
    ArrayShape array = name_array(&in_launch, &group->object, group->site);
    g_autoptr(GArray) chosen = sample_group_choose(group, most);
    json_t *samples = json_array();
    for (guint i = 0; i < chosen->len; i++)
        json_array_append_new(samples, sample_json(&g_array_index(chosen, Sample, i)));
    json_t *entry = json_pack(
        "{ss ss ss sI so so}", "name", array.name, "space", ptx_space_name(group->object.space),
        "verb", verbs[group->kind], "line", report_line_index(naming, lines, group->site->line),
        "extents", report_sizes(array.extents, array.rank), "samples", samples);
    report_set_count(entry, "element_size", array.element_size);
    report_set_count(entry, "skew", group->object.address % (BANKS * BANK_BYTES));
    report_set_count(entry, "requests", group->requests);
    report_set_count(entry, "cost", group->cost);
    report_set_count(entry, "ideal", group->ideal);
    return entry;
}

json_t *report_accesses(const Naming *naming, const GPtrArray *groups, const json_t *lines,
                        uint32_t sample_count)
{
    json_t *entries = json_array();
    guint count = groups ? MIN(groups->len, sample_count / 4) : 0;
    for (guint i = 0; i < count; i++)
        json_array_append_new(
            entries, group_json(naming, groups->pdata[i], lines, sample_count / count - 2));
    return entries;
}

/* ---- Outputs ---- */

static size_t divide_up(size_t a, size_t b)
{
    return (a + b - 1) / b;
}

/* Rows follow the array's own, and a flat array's are a whole number of warps. */
static size_t map_width(const JudgedBuffer *buffer)
{
    size_t last = buffer->extents[buffer->rank - 1];
    if (buffer->rank > 1 && last > 4)
        return last;
    if (buffer->rank > 2)
        return last * buffer->extents[buffer->rank - 2];
    size_t width = LANES * (buffer->rank > 1 ? last : 1);
    while (width * width < 2 * buffer->count)
        width *= 2;
    return MIN(width, buffer->count);
}

/* A digit for each square of elements: the worst status in it. */
static void set_map(json_t *entry, const JudgedBuffer *buffer)
{
    static const int badness[] = {
        [ELEMENT_IGNORED] = 0, [ELEMENT_RIGHT] = 1, [ELEMENT_UNWRITTEN] = 2, [ELEMENT_WRONG] = 3};
    size_t width = map_width(buffer);
    size_t height = divide_up(buffer->count, width);
    size_t step = divide_up(MAX(width / 3, height), MAX_MAP_SIDE);
    step = MAX(step, 1);
    while (divide_up(width, step) * divide_up(height, step) > MAX_MAP_SIDE * MAX_MAP_SIDE)
        step++;
    size_t columns = divide_up(width, step);
    size_t rows = divide_up(height, step);
    char *cells = g_strnfill(columns * rows, '-');
    size_t counts[G_N_ELEMENTS(badness)] = {0};
    for (size_t i = 0; i < buffer->count; i++) {
        uint8_t status = buffer->status[i];
        char *cell = &cells[i / width / step * columns + i % width / step];
        if (*cell == '-' || badness[status] > badness[*cell - '0'])
            *cell = (char)('0' + status);
        counts[status]++;
    }
    json_object_set_new(entry, "cells", report_take_text(cells));
    json_object_set_new(entry, "counts", report_sizes(counts, G_N_ELEMENTS(counts)));
    report_set_count(entry, "width", width);
    report_set_count(entry, "step", step);
    report_set_count(entry, "columns", columns);
    report_set_count(entry, "rows", rows);
}

/* As text, since JSON has no NaN. */
static json_t *value_json(double value)
{
    return json_sprintf(value == floor(value) && fabs(value) < 0x1p53 ? "%.0f" : "%.7g", value);
}

/* index -> [expected, got] */
static json_t *values_json(const JudgedBuffer *buffer)
{
    json_t *values = json_object();
    for (size_t i = 0; i < buffer->count && json_object_size(values) < MAX_VALUES; i++) {
        bool is_unwritten = buffer->status[i] == ELEMENT_UNWRITTEN;
        bool is_fault = is_unwritten || buffer->status[i] == ELEMENT_WRONG;
        bool is_same = buffer->expected[i] == buffer->got[i];
        if (buffer->status[i] == ELEMENT_IGNORED || (!is_fault && buffer->count > MAX_VALUES) ||
            (is_fault && is_same))
            continue;
        g_autofree char *index = g_strdup_printf("%zu", i);
        json_object_set_new(values, index,
                            json_pack("[o o*]", value_json(buffer->expected[i]),
                                      is_unwritten ? NULL : value_json(buffer->got[i])));
    }
    return values;
}

typedef struct {
    size_t width, height, channels, step;
    double low, high;
} Picture;

static json_t *pixels_json(const JudgedBuffer *buffer, const Picture *picture, const double *values)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    for (size_t y = 0; y < picture->height; y += picture->step) {
        for (size_t x = 0; x < picture->width; x += picture->step) {
            for (size_t channel = 0; channel < picture->channels; channel++) {
                size_t i = (y * picture->width + x) * picture->channels + channel;
                bool is_blank = values == buffer->got && buffer->status[i] == ELEMENT_UNWRITTEN;
                double level = (values[i] - picture->low) / (picture->high - picture->low);
                guint8 byte = is_blank || !(level > 0) ? 0 : (guint8)lround(255 * MIN(level, 1));
                g_byte_array_append(bytes, &byte, 1);
            }
        }
    }
    return report_take_text(g_base64_encode(bytes->data, bytes->len));
}

/* Both pictures are scaled to the range of the expected one. */
static json_t *image_json(const JudgedBuffer *buffer)
{
    Picture picture = {.height = buffer->extents[0],
                       .width = buffer->extents[1],
                       .channels = buffer->rank == 3 ? buffer->extents[2] : 1};
    picture.step = divide_up(MAX(picture.width, picture.height), MAX_PICTURE_SIDE);
    for (size_t i = 0; i < buffer->count; i++) {
        picture.low = fmin(picture.low, buffer->expected[i]);
        picture.high = fmax(picture.high, buffer->expected[i]);
    }
    json_t *image = json_pack("{so so}", "got", pixels_json(buffer, &picture, buffer->got),
                              "expected", pixels_json(buffer, &picture, buffer->expected));
    report_set_count(image, "width", divide_up(picture.width, picture.step));
    report_set_count(image, "height", divide_up(picture.height, picture.step));
    report_set_count(image, "channels", picture.channels);
    return image;
}

json_t *report_outputs(const JudgedRun *run)
{
    json_t *outputs = json_array();
    for (size_t i = 0; i < run->buffer_count && json_array_size(outputs) < MAX_OUTPUTS; i++) {
        const JudgedBuffer *buffer = &run->buffers[i];
        if (!buffer->is_output || !buffer->status || !buffer->count)
            continue;
        json_t *entry =
            json_pack("{ss so so}", "name", buffer->name, "extents",
                      report_sizes(buffer->extents, buffer->rank), "values", values_json(buffer));
        set_map(entry, buffer);
        if (buffer->is_image && buffer->rank > 1)
            json_object_set_new(entry, "image", image_json(buffer));
        json_array_append_new(outputs, entry);
    }
    return outputs;
}
