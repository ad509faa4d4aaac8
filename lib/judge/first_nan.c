/* A NaN spreads, so the line that stored it is seldom the one that made it. The case is run once
 * more, to find that. */
#include "judge/trial.h"

enum { MOST_OPERANDS = 24 }; /* of an mma */

typedef struct {
    SimObserver observer;
    SourceLine nan, infinity; /* where the first of each was made */
    SourceLine use;           /* the first of a NaN, which an input may have held */
    char *how;
} Search;

/* PTX_NO_TYPE unless it is arithmetic on floats. */
static PtxType type_computed(const PtxInstruction *instruction)
{
    PtxType type = instruction->types[0];
    bool is_real = type == PTX_F16 || type == PTX_F32 || type == PTX_F64;
    return is_real && g_strv_contains(WORDS("add", "sub", "mul", "fma", "mad", "div", "rcp", "sqrt",
                                            "rsqrt", "ex2", "lg2", "sin", "cos", "mma"),
                                      instruction->opcode)
               ? type
               : PTX_NO_TYPE;
}

static void examine_lane(Search *search, const SimStep *step, uint32_t lane, PtxType type)
{
    const Buffer reals = {.kind = ELEMENT_REAL, .element_size = ptx_type_bits(type) / 8};
    SimValue values[MOST_OPERANDS];
    bool makes_nan = false, makes_infinity = false, takes_infinity = false;
    for (uint32_t i = 0, count = sim_step_values(step, lane, values, MOST_OPERANDS); i < count;
         i++) {
        double value = buffer_value(&reals, (const uint8_t *)&values[i].bits, 0);
        if (!values[i].is_result && isnan(value)) {
            if (!search->use.file)
                search->use = step->site->line;
            return;
        }
        makes_nan |= isnan(value);
        makes_infinity |= values[i].is_result && isinf(value);
        takes_infinity |= !values[i].is_result && isinf(value);
    }
    /* One that is only passed on may be meant, as the start of a maximum is. */
    if (makes_infinity && !takes_infinity && !search->infinity.file)
        search->infinity = step->site->line;
    if (makes_nan) {
        const SimBlock *block = step->warp->block;
        g_autofree char *thread =
            sim_describe_thread(block->launch, block->number, step->warp->index * LANES + lane);
        search->nan = step->site->line;
        search->how = g_strdup_printf("by %s, in %s", step->site->instruction->opcode, thread);
    }
}

static void examine_step(SimObserver *self, const SimStep *step)
{
    Search *search = (Search *)self;
    PtxType type = search->how ? PTX_NO_TYPE : type_computed(step->site->instruction);
    FOR_LANES_IN (lane, type == PTX_NO_TYPE ? 0 : step->enabled)
        if (!search->how)
            examine_lane(search, step, lane, type);
}

static void append_place(GString *text, Judging *judging, SourceLine line, const char *how)
{
    SourceLine at = shown_line(judging, line);
    g_autofree char *source = at.file ? read_shown_line(at, judging) : NULL;
    if (at.file && at.file != judging->shown_as)
        g_string_append_printf(text, "in %s ", at.file);
    g_string_append_printf(text, "on line %u%s%s: %s\n", at.line, how ? ", " : "", how ? how : "",
                           source ? g_strstrip(source) : "");
}

const char *lines_of_first_nan(Trial *trial)
{
    Judging *judging = trial->judging;
    Search search = {.observer = {.step = examine_step}};
    const char *variant = trial->other ? trial->other->kind.variant : NULL;
    Session *session =
        session_open(judging, trial, (SessionKind){variant, .observer = &search.observer});
    if (session)
        g_bytes_unref(session_try(session, trial));
    session_close(session);

    GString *text = g_string_new(NULL);
    if (search.how && search.infinity.file) {
        g_string_append(text, "the first infinity was made ");
        append_place(text, judging, search.infinity, NULL);
    }
    if (search.how) {
        g_string_append(text, "the first NaN was made ");
        append_place(text, judging, search.nan, search.how);
    } else if (search.use.file) {
        g_string_append(text, "a NaN, perhaps from an input, was first used ");
        append_place(text, judging, search.use, NULL);
    }
    g_free(search.how);
    return trial_keep(g_string_free(text, false));
}
