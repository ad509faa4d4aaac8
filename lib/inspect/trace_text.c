/* Each source line is followed by the instructions that the thread ran for it, and each of those by
 * what it did:
 *     add.cu:5  c[i] = a[i] + b[i];
 *         ld.global.f32 %f1, [%rd6];              %f1 = 0.25 from a[5] */
#include "inspect/trace_text.h"

#include "judge/suite.h"

#include <inttypes.h>

enum { EFFECT_COLUMN = 46, MAX_LAUNCHES_NAMED = 5 };

/* A 32-bit address looks like any other number, so it is followed from the array's name. */
typedef struct {
    const PtxVariable *array;
    uint32_t start;
} SharedPointer;

typedef struct {
    GString *text;
    Naming naming;
    bool shows_ptx;
    LaneMask own;
    SourceLine line;             /* the last that was shown */
    GHashTable *shared_pointers; /* PtxRegister -> SharedPointer */
} Writer;

/* ---- Values ---- */

/* The fewest digits that tell a float from its neighbours. */
static void append_real(GString *text, double value, bool is_double)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    for (int precision = 6; precision <= 17; precision++) {
        g_snprintf(digits, sizeof digits, "%.*g", precision, value);
        double back = g_ascii_strtod(digits, NULL);
        if (is_double ? back == value : (float)back == (float)value)
            break;
    }
    g_string_append_printf(text, "%s%s", digits, strpbrk(digits, ".en") ? "" : ".0");
}

static bool append_if_real(GString *text, PtxType type, uint64_t bits)
{
    union {
        uint64_t bits;
        double f64;
        float f32;
    } value = {type == PTX_BF16 ? bits << 16 : bits};
    if (type == PTX_F16)
        append_real(text, half_value((Half){(uint16_t)bits}), false);
    else if (type == PTX_F32 || type == PTX_BF16 || type == PTX_TF32)
        append_real(text, value.f32, false);
    else if (type == PTX_F64)
        append_real(text, value.f64, true);
    else
        return false;
    return true;
}

static void append_address(GString *text, const char *name, int64_t offset)
{
    g_string_append(text, name);
    if (offset)
        g_string_append_printf(text, " %c %" PRId64 " bytes", offset < 0 ? '-' : '+', ABS(offset));
}

static bool append_if_pointer(const Writer *writer, GString *text, uint64_t address)
{
    const SimObject *object = sim_object_near(device_sim(writer->naming.run->device), address);
    if (!object)
        return false;
    ArrayShape array = name_array(&writer->naming, object, NULL);
    int64_t offset = (int64_t)(address - object->address);
    if (offset > 0 && array.element_size > 1) {
        g_autofree char *element = name_element(&array, (size_t)offset);
        g_string_append_printf(text, "&%s", element);
    } else {
        append_address(text, array.name, offset);
    }
    return true;
}

/* PTX's integers have no sign of their own, so a large unsigned one is shown both ways. */
static void append_value(const Writer *writer, GString *text, PtxType type, uint32_t width,
                         uint64_t bits)
{
    uint32_t unused = 64 - MIN(width, 64);
    bits = bits << unused >> unused;
    int64_t with_sign = (int64_t)(bits << unused) >> unused;
    bool is_bits = (type >= PTX_B8 && type <= PTX_B128) || ptx_type_is_float(type);
    if (width == 1)
        g_string_append(text, bits ? "true" : "false");
    else if (append_if_real(text, type, bits) ||
             (width == 64 && append_if_pointer(writer, text, bits)))
        return;
    else if (is_bits && bits > 9)
        g_string_append_printf(text, "0x%" PRIx64 " (%" PRId64 ")", bits, with_sign);
    else if (ptx_type_is_signed(type) || with_sign >= 0)
        g_string_append_printf(text, "%" PRId64, with_sign);
    else
        g_string_append_printf(text, "%" PRIu64 " (%" PRId64 ")", bits, with_sign);
}

/* ---- Steps ---- */

static const SharedPointer *follow_shared_pointer(const Writer *writer, const SimSite *site,
                                                  const SimValue *result)
{
    const PtxInstruction *instruction = site->instruction;
    bool moves = g_strv_contains(WORDS("mov", "add", "mad"), instruction->opcode);
    SharedPointer found = {0};
    for (uint32_t i = 1; moves && i < instruction->operand_count; i++) {
        const PtxOperand *source = &instruction->operands[i];
        const SharedPointer *known =
            source->kind == PTX_REGISTER
                ? g_hash_table_lookup(writer->shared_pointers,
                                      &site->function->registers[source->index])
                : NULL;
        if (known)
            found = *known;
        else if (source->kind == PTX_VARIABLE && source->variable->space == PTX_SHARED)
            found = (SharedPointer){source->variable, (uint32_t)(result->bits - source->offset)};
    }
    SharedPointer *kept = found.array ? g_memdup2(&found, sizeof found) : NULL;
    g_hash_table_insert(writer->shared_pointers, (void *)result->reg, kept);
    return kept;
}

static void append_result(const Writer *writer, GString *text, const TraceStep *step,
                          const SimValue *value)
{
    const PtxRegister *reg = value->reg;
    const SharedPointer *pointer = follow_shared_pointer(writer, step->site, value);
    if (!writer->shows_ptx && !reg->source_name)
        return;
    g_string_append_printf(text, "%s%s", text->len ? ", " : "",
                           writer->shows_ptx ? reg->name : reg->source_name);
    if (writer->shows_ptx && reg->source_name)
        g_string_append_printf(text, " (%s)", reg->source_name);
    g_string_append(text, " = ");
    PtxType type = ptx_type_is_float(reg->type) ? reg->type : step->site->instruction->types[0];
    if (value->is_undefined)
        g_string_append(text, "undefined");
    else if (pointer)
        append_address(text, pointer->array->source_name, (int32_t)(value->bits - pointer->start));
    else
        append_value(writer, text, type, ptx_type_bits(reg->type), value->bits);
}

static void append_stored(const Writer *writer, GString *text, const TraceStep *step)
{
    PtxType type = step->site->instruction->types[0];
    uint32_t width = CLAMP(ptx_type_bits(type), 8, 64);
    if (step->reads_undefined) {
        g_string_append(text, "undefined");
        return;
    }
    for (uint32_t at = 0; at < MIN(step->access.size, TRACE_MAX_STORED); at += width / 8) {
        uint64_t bits = 0;
        memcpy(&bits, step->access.stored + at, width / 8);
        g_string_append(text, at ? ", " : "");
        append_value(writer, text, type, width, bits);
    }
}

static void append_access(const Writer *writer, GString *text, const TraceStep *step)
{
    const TraceAccess *access = &step->access;
    ArrayShape array = name_array(&writer->naming, &access->object, step->site);
    g_autofree char *element = name_element(&array, access->offset);
    bool is_scalar = array.rank == 1 && array.extents[0] == 1;
    const char *name = is_scalar ? array.name : element;
    if (access->kind == SIM_STORE && step->site->kind == SITE_STORE) {
        g_string_append_printf(text, "%s = ", name);
        append_stored(writer, text, step);
    } else if (access->kind == SIM_STORE) {
        g_string_append_printf(text, "writes %s", name);
    } else if (access->kind == SIM_UPDATE) {
        g_string_append_printf(text, "%supdates %s", text->len ? "; " : "", name);
    } else if (text->len) {
        g_string_append_printf(text, " from %s", name);
    } else if (step->result_count == 1 && !step->results[0].is_undefined) {
        g_string_append_printf(text, "%s is ", name);
        append_value(writer, text, step->site->instruction->types[0],
                     ptx_type_bits(step->results[0].reg->type), step->results[0].bits);
    } else {
        g_string_append_printf(text, "%s %s", name,
                               step->result_count == 1 ? "is undefined" : "is read");
    }
}

static void append_branch(const Writer *writer, GString *text, const TraceStep *step)
{
    bool is_taken = step->enabled & writer->own;
    LaneMask others = is_taken ? step->lanes & ~step->enabled : step->enabled;
    if (writer->shows_ptx)
        g_string_append(text, is_taken ? "taken" : "not taken");
    if (others)
        g_string_append_printf(text, "%s%d of %d lanes go the other way", text->len ? "; " : "",
                               __builtin_popcount(others), __builtin_popcount(step->lanes));
}

static GString *effect_of(const Writer *writer, const TraceStep *step)
{
    GString *text = g_string_new(NULL);
    const PtxInstruction *instruction = step->site->instruction;
    if (instruction->guard && g_str_equal(instruction->opcode, "bra"))
        append_branch(writer, text, step);
    else if (!(step->enabled & writer->own) && writer->shows_ptx)
        g_string_append(text, "skipped");
    for (uint32_t i = 0; i < step->result_count; i++)
        append_result(writer, text, step, &step->results[i]);
    if (step->access.object.size)
        append_access(writer, text, step);
    return text;
}

static void write_source_line(Writer *writer, SourceLine line)
{
    if (!line.line || (line.line == writer->line.line && line.file == writer->line.file))
        return;
    writer->line = line;
    g_autofree char *file = name_file(&writer->naming, line.file);
    g_autofree char *source = name_source_line(&writer->naming, line);
    g_string_append_printf(writer->text, "%s:%u  %s\n", file, line.line,
                           source ? g_strstrip(source) : "");
}

static void write_step(Writer *writer, const TraceStep *step)
{
    GString *text = writer->text;
    if (step->waited)
        g_string_append_printf(text,
                               "    (waits while other lanes run %" PRIu64 " instruction%s)\n",
                               step->waited, step->waited == 1 ? "" : "s");
    /* The optimiser gives a pointer's conversion the line of some unrelated statement. */
    if (step->site->kind != SITE_CAST)
        write_source_line(writer, step->site->line);
    g_autoptr(GString) effect = effect_of(writer, step);
    if (!writer->shows_ptx) {
        if (effect->len)
            g_string_append_printf(text, "    %s\n", effect->str);
        return;
    }
    g_autofree char *instruction = name_instruction(step->site);
    size_t start = text->len;
    g_string_append_printf(text, "%s %s", step->site->flags & SITE_INLINE_PTX ? "asm" : "   ",
                           instruction);
    int room = EFFECT_COLUMN - (int)(text->len - start);
    if (effect->len)
        g_string_append_printf(text, "%*s%s", MAX(room, 2), "", effect->str);
    g_string_append_c(text, '\n');
}

/* ---- Launches ---- */

static void append_launch(GString *text, const TraceLaunch *record)
{
    const SimLaunch *launch = &record->launch;
    g_autofree char *grid = name_index(launch->grid, launch->grid);
    g_autofree char *block = name_index(launch->block, launch->block);
    g_string_append_printf(text, "launch %u: %s<<<%s, %s>>>", record->number,
                           sim_kernel_function(launch->kernel)->source_name, grid, block);
}

static void write_launch(Writer *writer, const TraceLaunch *record)
{
    g_autofree char *thread = sim_describe_thread(&record->launch, record->block, record->thread);
    g_string_append(writer->text, writer->text->len ? "\n" : "");
    append_launch(writer->text, record);
    g_string_append_printf(writer->text, "\n%s: lane %u of warp %u\n\n", thread,
                           record->thread % LANES, record->thread / LANES);
    writer->naming.launch = &record->launch;
    writer->own = 1U << record->thread % LANES;
    writer->line = (SourceLine){0};
    for (guint i = 0; i < record->steps->len; i++)
        write_step(writer, &g_array_index(record->steps, TraceStep, i));
    if (!record->steps->len)
        g_string_append(writer->text, "The launch ended before this thread ran.\n");
}

static void explain_absence(const Tracer *tracer, GError **error)
{
    const GArray *launches = tracer_launches(tracer);
    uint32_t count = tracer_launch_count(tracer);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < MIN(launches->len, MAX_LAUNCHES_NAMED); i++) {
        g_string_append(text, "\n  ");
        append_launch(text, &g_array_index(launches, TraceLaunch, i));
    }
    if (count == 0)
        setup_error(error, "no kernel was launched, so there is no thread to trace");
    else if (launches->len == 0)
        setup_error(error, "no launch fits --launch and --kernel; there %s %u",
                    count == 1 ? "was" : "were", count);
    else
        setup_error(error, "no launch has that block and thread, counting from 0:%s", text->str);
}

char *trace_format(const Tracer *tracer, const Naming *naming, bool shows_ptx, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GHashTable) shared_pointers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Writer writer = {.text = text,
                     .naming = *naming,
                     .shows_ptx = shows_ptx,
                     .shared_pointers = shared_pointers};
    const GArray *launches = tracer_launches(tracer);
    uint64_t dropped = 0;
    for (guint i = 0; i < launches->len; i++) {
        const TraceLaunch *record = &g_array_index(launches, TraceLaunch, i);
        if (record->has_thread && (record->steps->len || !record->dropped))
            write_launch(&writer, record);
        dropped += record->dropped;
    }
    if (!text->len) {
        explain_absence(tracer, error);
        return NULL;
    }
    if (dropped)
        g_string_append_printf(
            text, "\n%" PRIu64 " more instructions ran; see --limit, --launch and --kernel.\n",
            dropped);
    return g_string_free(g_steal_pointer(&text), false);
}
