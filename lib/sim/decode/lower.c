/* Walks function bodies, and lowers control flow and arithmetic. */
#include "sim/decode/lower.h"

#include "sim/isa/isa.h"

#include <string.h>

static Label label_at(Lowering *lowering, uint32_t instruction)
{
    Label *label = &lowering->frame->labels[instruction];
    if (!*label)
        *label = label_new(lowering);
    return *label;
}

/* Takes over the instruction's guard. */
static void go_to(Lowering *lowering, uint32_t instruction)
{
    ValueId guard = lowering->guard;
    lowering->guard = 0;
    if (guard)
        emit_branch(lowering, guard, lowering->guard_negated, label_at(lowering, instruction));
    else
        emit_jump(lowering, label_at(lowering, instruction));
}

static bool lower_bra(Lowering *lowering, const PtxInstruction *instruction)
{
    if (instruction->operand_count != 1 || instruction->operands->kind != PTX_LABEL)
        return false;
    go_to(lowering, instruction->operands->index);
    return true;
}

static bool lower_ret(Lowering *lowering, const PtxInstruction *instruction)
{
    (void)instruction;
    go_to(lowering, lowering->frame->function->function->instruction_count);
    return true;
}

static bool lower_exit(Lowering *lowering, const PtxInstruction *instruction)
{
    emit_op(lowering, OP_EXIT, strcmp(instruction->opcode, "exit") == 0 ? run_exit : run_trap, 0,
            0);
    return true;
}

static bool lower_brx(Lowering *lowering, const PtxInstruction *instruction)
{
    const PtxOperand *list = operand_at(instruction, 1);
    if (!list || list->kind != PTX_LIST)
        return false;
    Switch *table = program_allocate(lowering->program, sizeof *table);
    table->count = list->item_count;
    table->labels = program_allocate(lowering->program, table->count * sizeof(Label));
    table->targets = program_allocate(lowering->program, table->count * sizeof(const Op *));
    for (uint32_t i = 0; i < table->count; i++) {
        if (list->items[i].kind != PTX_LABEL)
            return false;
        table->labels[i] = label_at(lowering, list->items[i].index);
    }
    lower_source(lowering, instruction->operands, PTX_U32);
    finish_op(lowering, OP_SWITCH, run_switch, 0)->data = table;
    return true;
}

static ValueId carry_flag(Lowering *lowering)
{
    return lowering->frame->registers[lowering->frame->function->function->register_count];
}

/* With -G, an address taken from %SP points to one variable and keeps to its bounds. */
static bool lower_stack_address(Lowering *lowering, const PtxInstruction *instruction)
{
    int64_t within = 0;
    const PtxOperand *operands = instruction->operands;
    const Object *object =
        strcmp(instruction->opcode, "add") == 0 && instruction->operand_count == 3 &&
                operands[2].kind == PTX_INTEGER
            ? stack_variable_at(lowering, &operands[1], (int64_t)operands[2].bits, &within)
            : NULL;
    if (!object || within)
        return false;
    ValueId address = local_address(lowering, object);
    emit_move(lowering, destination_value(lowering, operands, PTX_U64), address);
    return true;
}

bool lower_arithmetic(Lowering *lowering, const PtxInstruction *instruction)
{
    if (lower_stack_address(lowering, instruction) || lower_if_fused(lowering, instruction))
        return true;
    IsaForm form;
    if (!isa_select(instruction, lowering->level, &form))
        return false;
    const PtxOperand *flat[ISA_MAX_OPERANDS] = {0};
    uint32_t count = 0;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const PtxOperand *operand = &instruction->operands[i];
        bool is_group = operand->kind == PTX_VECTOR || operand->kind == PTX_PAIR;
        for (uint32_t k = 0; k < (is_group ? operand->item_count : 1) && count < ISA_MAX_OPERANDS;
             k++)
            flat[count++] = is_group ? &operand->items[k] : operand;
    }
    const PtxOperand **next = flat;
    for (uint32_t i = 0; i < form.operand_count; i++) {
        if (form.flags & ISA_WRITES_CARRY && i + 1 == form.destination_count)
            add_destination(lowering, carry_flag(lowering), 1);
        else if (form.flags & ISA_READS_CARRY && i + 1 == form.operand_count)
            add_source(lowering, carry_flag(lowering), 1);
        else if (i < form.destination_count)
            lower_destination(lowering, *next++, form.types[i]);
        else
            lower_source(lowering, *next++, form.types[i]);
    }
    OpKind kind = form.flags & ISA_WARP_WIDE ? OP_WARP_WIDE : OP_PURE;
    if (form.operand_count == 2 && strcmp(instruction->opcode, "mov") == 0 &&
        lowering->bits[0] == lowering->bits[1])
        kind = OP_MOVE;
    Op *op = finish_op(lowering, kind, form.handler, form.mode);
    op->expression = form.expression;
    op->flags |=
        (form.flags & ISA_BITWISE ? OP_BITWISE : 0) | (kind == OP_WARP_WIDE ? OP_ALL_LANES : 0);
    return true;
}

typedef struct {
    const char *opcode;
    LowerFunction lower;
    SiteKind kind;
    bool takes_guard; /* otherwise lanes that fail the guard branch round it */
} Lowerer;

static const Lowerer lowerers[] = {
    {"ld", lower_load, SITE_LOAD, true},
    {"st", lower_store, SITE_STORE, true},
    {"bra", lower_bra, SITE_JUMP, true},
    {"cvta", lower_cvta, SITE_CAST, true},
    {"ret", lower_ret, SITE_JUMP, true},
    {"ldu", lower_load, SITE_LOAD, true},
    {"atom", lower_atomic, SITE_UPDATE, true},
    {"red", lower_atomic, SITE_UPDATE, true},
    {"isspacep", lower_isspacep, SITE_OTHER, true},
    {"cp", lower_async_copy, SITE_COPY, true},
    {"prefetch", lower_hint, SITE_OTHER, true},
    {"prefetchu", lower_hint, SITE_OTHER, true},
    {"createpolicy", lower_hint, SITE_OTHER, true},
    {"applypriority", lower_hint, SITE_OTHER, true},
    {"pmevent", lower_hint, SITE_OTHER, true},
    {"membar", lower_fence, SITE_FENCE, true},
    {"fence", lower_fence, SITE_FENCE, true},
    {"nanosleep", lower_sleep, SITE_OTHER, true},
    {"mbarrier", lower_mbarrier, SITE_OTHER, true},
    {"activemask", lower_active_mask, SITE_OTHER, true},
    {"bar", lower_barrier, SITE_BARRIER, false},
    {"barrier", lower_barrier, SITE_BARRIER, false},
    {"shfl", lower_exchange, SITE_EXCHANGE, false},
    {"vote", lower_exchange, SITE_EXCHANGE, false},
    {"match", lower_exchange, SITE_EXCHANGE, false},
    {"redux", lower_exchange, SITE_EXCHANGE, false},
    {"call", lower_call, SITE_CALL, false},
    {"brx", lower_brx, SITE_OTHER, false},
    {"exit", lower_exit, SITE_JUMP, false},
    {"trap", lower_exit, SITE_OTHER, false},
    {"brkpt", lower_exit, SITE_OTHER, false},
    {"mma", lower_arithmetic, SITE_MATRIX, false},
    {"movmatrix", lower_arithmetic, SITE_MATRIX, false},
    {"wmma", lower_wmma, SITE_MATRIX, false},
    {"ldmatrix", lower_ldmatrix, SITE_MATRIX, false},
    {"stmatrix", lower_stmatrix, SITE_MATRIX, false},
    {"wgmma", lower_wgmma, SITE_MATRIX, false},
    {"tensormap", lower_tensor_map, SITE_OTHER, false},
    {"elect", lower_exchange, SITE_EXCHANGE, false},
    {"mapa", lower_mapa, SITE_OTHER, true},
    {"getctarank", lower_mapa, SITE_OTHER, true},
    {"setmaxnreg", lower_set_registers, SITE_OTHER, true},
    {"griddepcontrol", lower_hint, SITE_OTHER, true},
    {"tex", lower_texture, SITE_TEXTURE, true},
    {"tld4", lower_texture, SITE_TEXTURE, true},
    {"txq", lower_texture_query, SITE_TEXTURE, true},
    {"suq", lower_texture_query, SITE_TEXTURE, true},
    {"suld", lower_surface, SITE_TEXTURE, true},
    {"sust", lower_surface, SITE_TEXTURE, true},
    {"alloca", lower_alloca, SITE_OTHER, true},
    {"stacksave", lower_stack_mark, SITE_OTHER, true},
    {"stackrestore", lower_stack_mark, SITE_OTHER, true},
    {"fma", lower_arithmetic, SITE_FMA, true},
    {"selp", lower_arithmetic, SITE_SELECT, true},
    {NULL, lower_arithmetic, SITE_ARITHMETIC, true},
};

static bool is_given(const Lowering *lowering, const char *file)
{
    const char *const *given = lowering->draft->sim->options.given_files;
    for (; given && *given; given++)
        if (strcmp(basename(*given), basename(file)) == 0)
            return true;
    return false;
}

/* The innermost line that is in no given file, or failing that the location's own. */
static SourceLine line_outside_given(const Lowering *lowering, const PtxLocation *location)
{
    for (const PtxLocation *at = location; at; at = at->inlined_at)
        if (at->line && !at->in_library && !is_given(lowering, at->file))
            return (SourceLine){at->file, at->line};
    for (const Frame *frame = lowering->frame->caller; frame; frame = frame->caller)
        if (frame->line.file && !is_given(lowering, frame->line.file))
            return frame->line;
    return (SourceLine){location->file, location->line};
}

static SimSite *site_new(Lowering *lowering, const PtxInstruction *instruction, SiteKind kind)
{
    Frame *frame = lowering->frame;
    const PtxLocation *own = instruction->location;
    while (own && own->in_library)
        own = own->inlined_at;
    SourceLine line = own && own->line ? (SourceLine){own->file, own->line} : frame->line;
    /* What follows a functor that is inlined into a library's kernel is the library's again. */
    if (frame->line.file || (own && !own->inlined_at))
        frame->line = line;
    SimSite *site = g_new(SimSite, 1);
    *site = (SimSite){.index = lowering->program->sites->len,
                      .instruction = instruction,
                      .function = frame->function->function,
                      .line = line,
                      .kind = kind,
                      .flags = line.file ? 0 : SITE_LIBRARY};
    if (instruction->inline_asm && own && own == instruction->location) {
        site->flags |= SITE_INLINE_PTX;
        /* A barrier keeps its line, by which it is told from others. */
        if (own->line && kind != SITE_BARRIER)
            site->line = line_outside_given(lowering, own);
    }
    g_ptr_array_add(lowering->program->sites, site);
    return site;
}

static void emit_unsupported(Lowering *lowering, const PtxInstruction *instruction)
{
    char *what = lowering->missing ? g_strdup(lowering->missing)
                                   : g_strdup_printf("the instruction %s", instruction->mnemonic);
    g_ptr_array_add(lowering->program->owned, what);
    emit_op(lowering, OP_EFFECT, run_unsupported, 0, 0)->data = what;
}

static void mark_for_watchers(Lowering *lowering, const SimSite *site, uint32_t first)
{
    const SimOptions *options = &lowering->draft->sim->options;
    if (first == lowering->draft->ops->len)
        emit_op(lowering, OP_NOTHING, run_nothing, 0, 0);
    SimTagging tagging = options->tag ? options->tag(site, options->data) : SIM_FOLLOWS;
    uint32_t last = first;
    for (uint32_t i = first;
         i < lowering->draft->ops->len && draft_op(lowering->draft, i)->site == site; i++) {
        Op *op = draft_op(lowering->draft, last = i);
        if (tagging != SIM_FOLLOWS && op->kind != OP_JOIN)
            op->flags |= tagging == SIM_TAGS ? OP_TAGS : OP_TAGS | OP_UNTAGS;
    }
    draft_op(lowering->draft, last)->flags |= OP_STEPS;
}

static void lower_instruction(Lowering *lowering, const PtxInstruction *instruction)
{
    const Lowerer *lowerer = lowerers;
    while (lowerer->opcode && strcmp(lowerer->opcode, instruction->opcode) != 0)
        lowerer++;
    SimSite *site = lowering->site = site_new(lowering, instruction, lowerer->kind);

    if (lowering->frame->sum_sets)
        check_sums_in_flight(lowering, instruction);
    Label round = 0;
    if (instruction->guard) {
        PtxOperand predicate = *instruction->guard;
        predicate.negated = false;
        ValueId guard = source_value(lowering, &predicate, PTX_PRED);
        lowering->guard_negated = instruction->guard->negated;
        if (lowerer->takes_guard)
            lowering->guard = guard;
        else
            emit_branch(lowering, guard, !lowering->guard_negated, round = label_new(lowering));
    }
    uint32_t first = lowering->draft->ops->len;
    bool known = lowerer->lower(lowering, instruction);
    lowering->site = site;
    finish_results(lowering);
    if (!known || lowering->failed) {
        g_array_set_size(lowering->draft->ops, first);
        emit_unsupported(lowering, instruction);
    }
    lowering->count = lowering->destinations = lowering->guard = 0;
    lowering->failed = false;
    lowering->missing = NULL;
    if (lowering->draft->watched)
        mark_for_watchers(lowering, site, first);
    if (round)
        label_place(lowering, round);
}

/* Until a function's own first line, its instructions stand at the call, or at the top. */
SourceLine opening_line(const PtxFunction *function)
{
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const PtxLocation *location = function->instructions[i].location;
        if (location && !location->in_library && !location->inlined_at && location->line)
            return (SourceLine){location->file, location->line};
    }
    return (SourceLine){0};
}

void frame_open(Lowering *lowering, Frame *frame, const SimKernel *function)
{
    const Frame *caller = lowering->frame;
    const PtxFunction *body = function->function;
    *frame = (Frame){.caller = caller,
                     .function = function,
                     .line = caller ? caller->line : opening_line(body),
                     .registers = g_new0(ValueId, body->register_count + 1),
                     .labels = g_new0(Label, body->instruction_count + 1),
                     .params = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                     .objects = g_hash_table_new(NULL, NULL),
                     .end = caller ? caller->end : 0};
    frame->registers[body->register_count] = value_new(lowering, VALUE_REGISTER, false);
    /* ptxas fuses nothing under -G, and a tag must pass through each instruction. */
    if (!function->ptx->is_debug && !lowering->draft->sim->options.tag)
        frame->fusions = fusions_find(body);
    /* Under -G the sums go to the stack after each wgmma, and ptxas waits for them. */
    if (!function->ptx->is_debug)
        frame->sum_sets = sum_sets_find(lowering, body);
    lowering->frame = frame;
    if (!caller) {
        static const char *const none[] = {NULL};
        static const PtxInstruction entry = {
            .opcode = "", .modifiers = none, .mnemonic = "", .text = ""};
        lowering->site = site_new(lowering, body->instruction_count ? body->instructions : &entry,
                                  SITE_ARITHMETIC);
        /* A block of its own, which nothing jumps back to. */
        emit_op(lowering, OP_NOTHING, run_nothing, 0, 0);
    }
}

void frame_close(Lowering *lowering)
{
    Frame *frame = lowering->frame;
    lowering->frame = (Frame *)frame->caller;
    g_free(frame->registers);
    g_free(frame->labels);
    g_free(frame->sum_sets);
    fusions_free(frame->fusions, frame->function->function);
    g_hash_table_unref(frame->params);
    g_hash_table_unref(frame->objects);
}

void lower_body(Lowering *lowering)
{
    const Frame *frame = lowering->frame;
    const PtxFunction *function = frame->function->function;
    frame_place_locals(lowering);
    frame_start_alloca(lowering);
    spill_params(lowering);
    g_autofree uint32_t *starts = g_new(uint32_t, function->instruction_count + 1);
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        starts[i] = lowering->draft->ops->len;
        lower_instruction(lowering, &function->instructions[i]);
    }
    starts[function->instruction_count] = lowering->draft->ops->len;
    for (uint32_t i = 0; i <= function->instruction_count; i++)
        if (frame->labels[i])
            g_array_index(lowering->draft->labels, uint32_t, frame->labels[i]) = starts[i];
}

void lower_kernel(Draft *draft)
{
    Lowering lowering = {.draft = draft,
                         .program = draft->program,
                         .level = draft->sim->level,
                         .presets = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                                          (GDestroyNotify)g_bytes_unref, NULL),
                         .shared = g_hash_table_new(NULL, NULL)};
    /* Zero is neither a value nor a label. */
    value_new(&lowering, VALUE_TEMPORARY, false);
    label_new(&lowering);
    variables_begin(&lowering);

    Frame frame;
    frame_open(&lowering, &frame, draft->program->kernel);
    lower_body(&lowering);
    emit_op(&lowering, OP_EXIT, run_exit, 0, 0);
    frame_close(&lowering);

    lowering.in_routine = true;
    for (guint i = 0; i < draft->program->routines->len; i++)
        lower_routine(&lowering, draft->program->routines->pdata[i]);
    g_hash_table_unref(lowering.presets);
    g_hash_table_unref(lowering.shared);
}
