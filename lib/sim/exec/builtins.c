/* The functions that the driver supplies to device code: printf, assert, malloc and free. */
#include "sim/bet/bet.h"
#include "sim/exec/access.h"
#include "sim/exec/handlers.h"
#include "sim/exec/heap.h"
#include "sim/exec/undefined.h"

#include <string.h>

enum { MAX_FIELD_WIDTH = 1 << 16, MAX_PRINTF_ARGUMENTS = 32 };

/* One lane reading memory on the driver's behalf, which observers do not count. */
typedef struct {
    Warp *warp;
    const Op *op;
    uint32_t lane;
    uint64_t arguments; /* the address of printf's next one */
    uint32_t argument_count;
} Reader;

static uint64_t read_number(const Reader *reader, uint64_t address, uint32_t size)
{
    uint64_t addresses[LANES] = {0};
    addresses[reader->lane] = address;
    AccessRequest request = {reader->op, SIM_LOAD,           PTX_GENERIC, addresses,
                             size,       1U << reader->lane, false};
    Place place;
    if (!request_next(reader->warp, &request, &place))
        return 0;
    Payload payload;
    payload.size = size;
    payload.undefined = 0;
    place_read(reader->warp, reader->op, &place, reader->lane, &payload);
    Taint taint;
    uint64_t value = payload_get(&payload, reader->lane, 0, size, &taint);
    if (taint.bits)
        undefined_report(reader->warp->worker, taint.origin, reader->op->site, "is printed here");
    return value;
}

static char *read_string(const Reader *reader, uint64_t address, size_t limit)
{
    GString *text = g_string_new(address ? "" : "(null)");
    for (char c; address && text->len < limit && (c = (char)read_number(reader, address++, 1));)
        g_string_append_c(text, c);
    return g_string_free(text, FALSE);
}

static uint64_t next_argument(Reader *reader, uint32_t size)
{
    if (!reader->arguments || reader->argument_count == MAX_PRINTF_ARGUMENTS)
        return 0;
    reader->argument_count++;
    reader->arguments = align_up(reader->arguments, size) + size;
    return read_number(reader, reader->arguments - size, size);
}

static int read_count(Reader *reader, const char **format)
{
    char *end = NULL;
    int64_t count = 0;
    if (**format == '*') {
        count = (int32_t)next_argument(reader, 4);
        ++*format;
    } else if (g_ascii_isdigit(**format)) {
        count = g_ascii_strtoll(*format, &end, 10);
        *format = end;
    }
    return (int)CLAMP(count, -MAX_FIELD_WIDTH, MAX_FIELD_WIDTH);
}

static void warn_of_format(const Reader *reader, const char *start, const char *end)
{
    if (!reader->warp->worker->sim->options.checks ||
        !warp_first_at(reader->warp, reader->op->site, FINDING_API_MISUSE))
        return;
    Finding *finding = finding_new(
        FINDING_API_MISUSE, reader->op->site->line,
        "Its only sizes are h, l and ll, and a precision must be written out. Print a size_t with "
        "%llu, cast to unsigned long long.",
        "a kernel's printf does not know %.*s", (int)(end - start), start);
    finding->is_warning = true;
    warp_report(reader->warp, 1U << reader->lane, finding);
}

/* Formats the conversion that starts at the %, and returns what follows it. */
static const char *convert(Reader *reader, const char *start, GString *out)
{
    const char *p = start + 1;
    p += strspn(p, "-+ #0");
    g_autoptr(GString) spec = g_string_new_len(start, p - start);
    int width = read_count(reader, &p);
    int precision = -1;
    bool is_unknown = p[0] == '.' && p[1] == '*';
    if (*p == '.') {
        p++;
        precision = read_count(reader, &p);
    }
    const char *length = p;
    p += strspn(p, "hlzjt");
    uint32_t bits = *length == 'h' ? (length[1] == 'h' ? 8 : 16) : length == p ? 32 : 64;
    is_unknown |= p > length && !strchr("hl", *length);
    if (is_unknown || bits == 8)
        warn_of_format(reader, start, p + (*p != '\0'));
    if (is_unknown) {
        next_argument(reader, 8);
        g_string_append_len(out, start, p - start);
        return p;
    }
    if (width)
        g_string_append_printf(spec, "%d", width);
    if (precision >= 0)
        g_string_append_printf(spec, ".%d", precision);

    if (*p && strchr("diouxX", *p)) {
        uint64_t value =
            extend_bits(next_argument(reader, MAX(bits / 8, 4)), bits, strchr("di", *p));
        g_string_append_printf(spec, "ll%c", *p);
        g_string_append_printf(out, spec->str, (unsigned long long)value);
    } else if (*p && strchr("eEfFgGaA", *p)) {
        union {
            uint64_t bits;
            double real;
        } value = {next_argument(reader, 8)};
        g_string_append_printf(out, g_string_append_c(spec, *p)->str, value.real);
    } else if (*p == 'c') {
        g_string_append_printf(out, g_string_append_c(spec, 'c')->str,
                               (int)next_argument(reader, 4));
    } else if (*p == 's' || *p == 'p') {
        uint64_t address = next_argument(reader, 8);
        g_autofree char *text = *p == 's' ? read_string(reader, address, (size_t)precision)
                                : address ? g_strdup_printf("0x%" PRIx64, address)
                                          : g_strdup("(nil)");
        g_string_append_printf(out, g_string_append_c(spec, 's')->str, text);
    } else if (*p == '%') {
        g_string_append_c(out, '%');
    } else {
        g_string_append_len(out, start, p - start);
        return p;
    }
    return p + 1;
}

static void print(const Warp *warp, const GString *text, bool is_error)
{
    const SimOptions *options = &warp->worker->sim->options;
    if (warp->worker->bet)
        turn_print(warp->worker, text);
    else if (options->print && !warp->worker->ended)
        options->print(text->str, text->len, is_error, options->data);
}

/* Formatting costs as much as many instructions, and an endless loop of it must end as soon. */
enum { PRINTF_COST = 200 };

static void run_printf(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    g_autoptr(GString) out = g_string_new(NULL);
    g_autofree char *format = NULL;
    uint64_t format_address = 0;
    FOR_LANES_IN (lane, lanes->active) {
        Reader reader = {warp, op, lane, operand_get(warp, op, 2, lane), 0};
        if (!format || format_address != operand_get(warp, op, 1, lane)) {
            format_address = operand_get(warp, op, 1, lane);
            g_free(format);
            format = read_string(&reader, format_address, SIZE_MAX);
        }
        for (const char *p = format; format_address && *p;) {
            if (*p == '%')
                p = convert(&reader, p, out);
            else
                g_string_append_c(out, *p++);
        }
        operand_set(warp, op, 0, lane, format_address ? reader.argument_count : UINT64_MAX);
        warp->worker->executed += PRINTF_COST;
    }
    print(warp, out, false);
}

static void run_assert_fail(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    SimDim block = warp->block->base.index;
    SimDim shape = warp->block->shape;
    g_autoptr(GString) out = g_string_new(NULL);
    FOR_LANES_IN (lane, lanes->active) {
        Reader reader = {warp, op, lane, 0, 0};
        g_autofree char *condition = read_string(&reader, operand_get(warp, op, 0, lane), SIZE_MAX);
        g_autofree char *file = read_string(&reader, operand_get(warp, op, 1, lane), SIZE_MAX);
        g_autofree char *function = read_string(&reader, operand_get(warp, op, 3, lane), SIZE_MAX);
        uint32_t thread = warp->base.index * LANES + lane;
        g_string_append_printf(out,
                               "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] "
                               "Assertion `%s` failed.\n",
                               file, (uint32_t)operand_get(warp, op, 2, lane), function, block.x,
                               block.y, block.z, thread % shape.x, thread / shape.x % shape.y,
                               thread / shape.x / shape.y, condition);
    }
    print(warp, out, true);
    warp_halt(warp, SIM_ASSERTED);
}

static void run_malloc(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    FOR_LANES_IN (lane, lanes->active)
        operand_set(warp, op, 0, lane, heap_allocate(warp, op, operand_get(warp, op, 1, lane)));
}

static void run_free(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    FOR_LANES_IN (lane, lanes->active)
        heap_free(warp, op, lane, operand_get(warp, op, 0, lane));
}

Handler builtin_handler(const char *name, uint32_t results, uint32_t arguments)
{
    static const struct {
        const char *name;
        uint32_t results, arguments;
        Handler handler;
    } builtins[] = {
        {"vprintf", 1, 2, run_printf},
        {"__assertfail", 0, 5, run_assert_fail},
        {"malloc", 1, 1, run_malloc},
        {"free", 0, 1, run_free},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(builtins); i++)
        if (strcmp(builtins[i].name, name) == 0 && builtins[i].results == results &&
            builtins[i].arguments == arguments)
            return builtins[i].handler;
    return NULL;
}
