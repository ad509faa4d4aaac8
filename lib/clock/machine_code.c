#include "clock/machine_code.h"

#include "clock/opcodes.h"

#include <string.h>

enum {
    LONGEST_PREDICATED = 7, /* instructions that a branch may skip and still become a predicate */
    LONGEST_UNROLLED = 48,
    MERGE_REACH = 256,
    SPECIAL_REGISTER_LATENCY = 25,
    BRANCH_CYCLES = 14,
};

/* Register banks clash, and ptxas adds moves of its own. */
static const float ISSUE_OVERHEAD = 1.06f;

typedef struct {
    uint32_t writes, reads;
    const Machine *writer, *reader; /* the last of each */
    Dependence depends_on;
    bool is_only_added, is_only_address;
} RegisterFacts;

typedef struct {
    MachineCode *code;
    const GpuSpeeds *speeds;
    RegisterFacts *registers;
    bool *is_target; /* by site: a branch leads here */
} Analysis;

static const PtxInstruction *instruction_of(const Machine *machine)
{
    return machine->site->instruction;
}

static bool is(const Machine *machine, const char *opcode)
{
    return g_str_equal(instruction_of(machine)->opcode, opcode);
}

static bool has(const Machine *machine, const char *modifier)
{
    return ptx_has_modifier(instruction_of(machine), modifier);
}

static const PtxOperand *last_operand(const Machine *machine)
{
    static const PtxOperand none = {.kind = PTX_SINK};
    const PtxInstruction *instruction = instruction_of(machine);
    return instruction->operand_count ? &instruction->operands[instruction->operand_count - 1]
                                      : &none;
}

static const PtxOperand *address_of(const Machine *machine)
{
    const PtxInstruction *instruction = instruction_of(machine);
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (instruction->operands[i].kind == PTX_ADDRESS && instruction->operands[i].item_count)
            return &instruction->operands[i];
    return NULL;
}

static bool reads_special(const Machine *machine, const char *prefix)
{
    const PtxOperand *source = last_operand(machine);
    return source->kind == PTX_SPECIAL && g_str_has_prefix(source->name, prefix);
}

/* ---- Roles and registers ---- */

static Role role_of(const Machine *machine)
{
    if (reads_special(machine, "%clock") || reads_special(machine, "%globaltimer"))
        return ROLE_READS_CLOCK;
    if (is(machine, "nanosleep"))
        return ROLE_SLEEPS;
    if (has(machine, "commit_group") && is(machine, "cp"))
        return ROLE_COMMITS_COPIES;
    if (is(machine, "cp") ? has(machine, "wait_group") || has(machine, "wait_all")
                          : has(machine, "try_wait") || has(machine, "test_wait"))
        return ROLE_AWAITS_COPIES;
    if (is(machine, "cp"))
        return ROLE_COPIES;
    if (is(machine, "bra") || is(machine, "brx"))
        return ROLE_BRANCHES;
    if (machine->site->kind == SITE_BARRIER)
        return has(machine, "arrive") ? ROLE_COMPUTES : ROLE_BARRIER;
    if (machine->site->kind == SITE_FENCE)
        return has(machine, "gl") || has(machine, "gpu") || has(machine, "sys") ? ROLE_FENCE
                                                                                : ROLE_COMPUTES;
    if (machine->site->kind == SITE_UPDATE)
        return ROLE_UPDATES;
    if (!address_of(machine) || has(machine, "param"))
        return ROLE_COMPUTES;
    return instruction_of(machine)->operands->kind == PTX_ADDRESS ? ROLE_STORES : ROLE_LOADS;
}

typedef struct {
    Analysis *analysis;
    Machine *machine;
    uint32_t base, sources, results;
} Walk;

static void note_register(Walk *walk, uint32_t id, bool is_result, bool is_address)
{
    Machine *machine = walk->machine;
    RegisterFacts *facts = &walk->analysis->registers[id];
    if (is_result) {
        facts->writes++;
        facts->writer = machine;
        machine->result_words++;
        machine->results[MIN(walk->results, MOST_RESULTS - 1)] = id;
        walk->results++;
        return;
    }
    bool is_first = facts->reads++ == 0;
    facts->reader = machine;
    facts->is_only_address = is_address && (is_first || facts->is_only_address);
    facts->is_only_added =
        (is(machine, "add") || is(machine, "sub")) && (is_first || facts->is_only_added);
    machine->sources[MIN(walk->sources, MOST_SOURCES - 1)] = id;
    walk->sources++;
}

/* Of a matrix fragment's many registers, the first stands for all. */
static void note_operand(Walk *walk, const PtxOperand *operand, bool is_result, bool is_address)
{
    if (operand->kind == PTX_REGISTER)
        note_register(walk, walk->base + operand->index, is_result, is_address);
    bool is_fragment = walk->machine->site->kind == SITE_MATRIX && !is_result;
    for (uint32_t i = 0; i < (is_fragment ? MIN(operand->item_count, 1) : operand->item_count); i++)
        note_operand(walk, &operand->items[i], is_result, operand->kind == PTX_ADDRESS);
}

static void number_registers(Analysis *analysis)
{
    MachineCode *code = analysis->code;
    g_autoptr(GHashTable) bases = g_hash_table_new(NULL, NULL);
    code->register_count = NO_REGISTER + 1;
    for (uint32_t i = 0; i < code->site_count; i++) {
        const PtxFunction *function = code->sites[i].site->function;
        if (g_hash_table_contains(bases, function))
            continue;
        g_hash_table_insert(bases, (void *)function, GUINT_TO_POINTER(code->register_count));
        code->register_count += function->register_count;
    }
    analysis->registers = g_new0(RegisterFacts, code->register_count);
    for (Machine *machine = code->sites; machine < code->sites + code->site_count; machine++) {
        const PtxInstruction *instruction = instruction_of(machine);
        Walk walk = {analysis, machine,
                     GPOINTER_TO_UINT(g_hash_table_lookup(bases, machine->site->function)), 0, 0};
        bool has_result = machine->role != ROLE_SLEEPS && machine->role != ROLE_BRANCHES &&
                          (machine->role != ROLE_BARRIER || has(machine, "red"));
        for (uint32_t k = 0; k < instruction->operand_count; k++)
            note_operand(&walk, &instruction->operands[k],
                         k == 0 && has_result && instruction->operands->kind != PTX_ADDRESS, false);
        if (instruction->guard)
            note_operand(&walk, instruction->guard, false, false);
    }
}

static Dependence own_dependence(const Machine *machine)
{
    if (machine->role == ROLE_UPDATES)
        return ON_LANE | ON_MEMORY | ON_ATOMIC;
    if (reads_special(machine, "%ctaid"))
        return reads_special(machine, "%ctaid.x") ? ON_BLOCK_X : ON_BLOCK_YZ;
    if (has(machine, "param") && !machine->site->function->is_kernel)
        return ON_LANE | ON_BLOCK_X | ON_BLOCK_YZ;
    bool varies = machine->site->kind == SITE_MATRIX || is(machine, "shfl") ||
                  has(machine, "local") || reads_special(machine, "%tid") ||
                  reads_special(machine, "%lane");
    return (varies ? ON_LANE : 0) | (machine->role == ROLE_LOADS ? ON_MEMORY : 0);
}

/* Returns whether it has learnt anything. */
static bool pass_facts_on(Analysis *analysis, const Machine *machine)
{
    Dependence all = own_dependence(machine), news = 0;
    for (uint32_t i = 0; i < MOST_SOURCES; i++)
        all |= analysis->registers[machine->sources[i]].depends_on;
    for (uint32_t i = 0; i < MOST_RESULTS && machine->results[i]; i++) {
        RegisterFacts *result = &analysis->registers[machine->results[i]];
        news |= all & ~result->depends_on;
        result->depends_on |= all;
    }
    if (machine->role == ROLE_BRANCHES || address_of(machine))
        analysis->code->depends_on_data |=
            !!(analysis->registers[machine->sources[0]].depends_on & ON_MEMORY);
    return news;
}

static void find_facts(Analysis *analysis)
{
    for (bool is_news = true; is_news;) {
        is_news = false;
        for (uint32_t i = 0; i < analysis->code->site_count; i++)
            is_news |= pass_facts_on(analysis, &analysis->code->sites[i]);
    }
}

/* ---- Branches ---- */

/* NULL if an inlined call lies between. */
static Machine *target_of(const Analysis *analysis, const Machine *branch)
{
    const PtxOperand *label = last_operand(branch);
    if (!is(branch, "bra") || label->kind != PTX_LABEL)
        return NULL;
    const PtxInstruction *target = branch->site->function->instructions + label->index;
    size_t index = (size_t)(branch->site->index + (target - instruction_of(branch)));
    MachineCode *code = analysis->code;
    return index < code->site_count && instruction_of(&code->sites[index]) == target
               ? &code->sites[index]
               : NULL;
}

static bool becomes_predicate(const Machine *branch, const Machine *target)
{
    float skipped = 0;
    for (const Machine *machine = branch + 1; machine < target; machine++) {
        skipped += opcode_expansion(instruction_of(machine)).issue;
        if (machine->role == ROLE_BARRIER || skipped > LONGEST_PREDICATED ||
            machine->site->loop != branch->site->loop)
            return false;
    }
    return target > branch;
}

/* nvcc unrolls a simple counted loop four times, and then ptxas does the same. */
static bool is_unrolled_again(const Machine *branch, const Machine *target)
{
    bool counts_in_fours = false;
    if (target > branch || branch - target > LONGEST_UNROLLED)
        return false;
    for (const Machine *machine = target; machine < branch; machine++) {
        const PtxOperand *step = last_operand(machine);
        if (is(machine, "bra"))
            return false;
        counts_in_fours |= is(machine, "add") && step->kind == PTX_INTEGER &&
                           instruction_of(machine)->types[0] == PTX_S32 &&
                           ABS((int32_t)step->bits) == UNROLLING;
    }
    return counts_in_fours;
}

/* ---- Fusing and merging ---- */

static bool is_logic(const Machine *machine)
{
    return is(machine, "and") || is(machine, "or") || is(machine, "xor") || is(machine, "not");
}

/* Whether the instructions that use its result take over its work. */
static bool is_absorbed(const Analysis *analysis, const Machine *machine)
{
    const RegisterFacts *result = &analysis->registers[machine->results[0]];
    if (!machine->results[0] || result->writes != 1 || !result->reads)
        return false;
    bool by_constant = last_operand(machine)->kind == PTX_INTEGER;
    if (is(machine, "add") && by_constant && result->is_only_address)
        return true;
    if (result->is_only_added && by_constant && (is(machine, "shl") || has(machine, "wide")))
        return true;
    if (result->reads != 1 || result->reader->site->loop != machine->site->loop)
        return false;
    /* One instruction adds, or combines the bits of, three sources: so every second one goes. */
    for (uint32_t i = 0; i < 2; i++) {
        const Machine *before = analysis->registers[machine->sources[i]].writer;
        if (before && before < machine && !before->cycles[USE_ISSUE] && !is(before, "mov"))
            return false;
    }
    if (is(machine, "mul"))
        return result->is_only_added &&
               (machine->is_float ? !has(machine, "rn") : has(machine, "wide"));
    if (is(machine, "add") || is(machine, "sub"))
        return result->is_only_added && !machine->is_float;
    return is_logic(machine) && is_logic(result->reader);
}

static bool is_plain_shared_access(const Machine *machine)
{
    const PtxInstruction *instruction = instruction_of(machine);
    return (is(machine, "ld") || is(machine, "st")) && has(machine, "shared") &&
           !instruction->modifiers[1] && !instruction->guard && address_of(machine) &&
           ptx_type_bits(instruction->types[0]) >= 32;
}

static bool share_a_base(const Machine *a, const Machine *b)
{
    const PtxOperand *left = address_of(a)->items, *right = address_of(b)->items;
    return left->kind == right->kind && left->index == right->index &&
           left->variable == right->variable;
}

static bool merge_neighbours(const Analysis *analysis, Machine *first, uint32_t bytes)
{
    MachineCode *code = analysis->code;
    uint32_t size = ptx_type_bits(instruction_of(first)->types[0]) / 8, found = 0;
    int64_t start = address_of(first)->offset & -(int64_t)bytes;
    Machine *parts[4] = {0};
    const Machine *end = MIN(first + MERGE_REACH, code->sites + code->site_count);
    for (Machine *next = first; size < bytes && next < end; next++) {
        if (next > first && (analysis->is_target[next->site->index] || next->role > ROLE_UPDATES ||
                             (next->role != first->role && has(next, "shared"))))
            break;
        if (next->role != first->role || next->merged_into || !is_plain_shared_access(next) ||
            !share_a_base(first, next) || ptx_type_bits(instruction_of(next)->types[0]) != size * 8)
            continue;
        uint64_t part = (uint64_t)(address_of(next)->offset - start) / size;
        if (part < bytes / size && !parts[part]) {
            parts[part] = next;
            found++;
        }
    }
    if (size >= bytes || found < bytes / size)
        return false;
    for (uint32_t i = 0; i < found; i++)
        parts[i]->merged_into = first->site->index;
    first->merged_bytes = bytes;
    first->merged_offset = (uint32_t)(address_of(first)->offset - start);
    return true;
}

/* ---- Costs ---- */

static void scale(Expansion *expansion, float factor)
{
    expansion->issue *= factor;
    expansion->alu *= factor;
    expansion->multiplier *= factor;
}

static bool divides_by_invariant(const Analysis *analysis, const Machine *machine)
{
    if (!(is(machine, "div") || is(machine, "rem")) || machine->is_float ||
        ptx_type_bits(instruction_of(machine)->types[0]) > 32)
        return false;
    const Machine *writer = analysis->registers[machine->sources[1]].writer;
    return !writer || (machine->site->loop && !sim_loop_holds(machine->site->loop, writer->site));
}

static Expansion expansion_of(const Analysis *analysis, const Machine *machine)
{
    Expansion expansion = divides_by_invariant(analysis, machine)
                              ? division_by_invariant(instruction_of(machine))
                              : opcode_expansion(instruction_of(machine));
    const RegisterFacts *result = &analysis->registers[machine->results[0]];
    if (is_absorbed(analysis, machine))
        return (Expansion){.flops = expansion.flops};
    if (has(machine, "param"))
        return (Expansion){.issue = machine->site->function->is_kernel ? 0.75f : 0};
    if (reads_special(machine, "%"))
        return (Expansion){1, .latency = SPECIAL_REGISTER_LATENCY};
    if (is(machine, "add") && instruction_of(machine)->types[0] == PTX_S64 &&
        last_operand(machine)->kind != PTX_INTEGER)
        return (Expansion){1, .multiplier = 1, .latency = 6};
    /* A double that is a literal has to be put in two registers first. */
    for (uint32_t i = 0; expansion.fp64 && i < instruction_of(machine)->operand_count; i++) {
        const PtxOperand *operand = &instruction_of(machine)->operands[i];
        const Machine *writer =
            analysis->registers[machine->sources[MIN(i, MOST_SOURCES - 1)]].writer;
        operand = writer && is(writer, "mov") ? last_operand(writer) : operand;
        expansion.issue += operand->kind == PTX_FLOAT64 && (uint32_t)operand->bits ? 1.5f : 0;
    }
    /* What is the same in all lanes has a pipe of its own. */
    if (machine->results[0] && !(result->depends_on & ON_LANE) && !machine->is_float)
        expansion.alu = expansion.multiplier = 0;
    return expansion;
}

static void set_cycles(Machine *machine, Expansion expansion, const GpuSpeeds *speeds)
{
    float *cycles = machine->cycles;
    cycles[USE_ISSUE] = expansion.issue * ISSUE_OVERHEAD / GPU_SM_PARTITIONS;
    cycles[USE_FP32] = (float)(LANES * (expansion.fp32 / speeds->fp32_lanes +
                                        expansion.half / speeds->half_lanes));
    cycles[USE_FP64] = (float)(LANES * expansion.fp64 / speeds->fp64_lanes);
    cycles[USE_ALU] = (float)(LANES * expansion.alu / speeds->alu_lanes);
    cycles[USE_MULTIPLIER] = (float)(LANES * expansion.multiplier / speeds->multiplier_lanes);
    cycles[USE_SPECIAL] = (float)(LANES * expansion.special / speeds->special_lanes);
    machine->latency = expansion.latency;
    machine->flops = expansion.flops;
    machine->own_cycles = 0;
    for (Resource pipe = USE_ISSUE; pipe <= USE_TENSOR; pipe++)
        machine->own_cycles = MAX(machine->own_cycles, cycles[pipe] * GPU_SM_PARTITIONS);
}

static void cost_matrix_product(Machine *machine, const GpuSpeeds *speeds)
{
    enum { FLOPS_IN_AN_INSTRUCTION = 4096, TENSOR_LATENCY = 17 };
    const double SUSTAINED_SHARE = 0.8; /* of wgmma's peak. Fitted */
    double cost = 0, operations = matrix_operations(instruction_of(machine), &cost);
    if (!operations)
        return;
    bool is_group = is(machine, "wgmma");
    double rate = is_group ? SUSTAINED_SHARE * speeds->tensor_flops : speeds->mma_flops;
    double cycles = operations * cost / rate;
    machine->cycles[USE_TENSOR] = (float)cycles;
    machine->matrix_flops = (float)operations;
    machine->matrix_cost = (float)(operations * cost);
    double instructions = is_group ? 1 : operations * cost / FLOPS_IN_AN_INSTRUCTION;
    set_cycles(machine, (Expansion){.issue = (float)instructions}, speeds);
    machine->latency = is_group ? 0 : machine->own_cycles + TENSOR_LATENCY;
}

static void cost_branch(Analysis *analysis, Machine *branch)
{
    const Machine *target = target_of(analysis, branch);
    branch->latency = BRANCH_CYCLES;
    if (target && target > branch &&
        (!instruction_of(branch)->guard || becomes_predicate(branch, target))) {
        branch->role = ROLE_COMPUTES;
        set_cycles(branch, (Expansion){.issue = 0.5f}, analysis->speeds);
    } else if (target && is_unrolled_again(branch, target)) {
        branch->is_unrolled = true;
        for (Machine *machine = branch; machine >= target; machine--) {
            const RegisterFacts *result = &analysis->registers[machine->results[0]];
            bool counts = is(machine, "add") && last_operand(machine)->kind == PTX_INTEGER &&
                          result->writes > 1;
            if (machine != branch && result->reader != branch && !counts)
                continue;
            Expansion expansion = expansion_of(analysis, machine);
            scale(&expansion, 1.0f / UNROLLING);
            expansion.latency = machine->latency / (machine == branch ? 1 : UNROLLING);
            set_cycles(machine, expansion, analysis->speeds);
        }
    } else if (analysis->registers[branch->sources[0]].depends_on & ON_LANE && target > branch) {
        /* It also marks where the lanes meet again. */
        branch->cycles[USE_ISSUE] *= 3;
        branch->latency *= 2;
    }
}

static void cost_site(Analysis *analysis, Machine *machine)
{
    enum { SHUFFLE_LATENCY = 25, BARRIER_CYCLES = 2, TEXTURE_CYCLES = 8, TEXTURE_LATENCY = 80 };
    const GpuSpeeds *speeds = analysis->speeds;
    const PtxOperand *address = address_of(machine), *last = last_operand(machine);
    set_cycles(machine, expansion_of(analysis, machine), speeds);
    cost_matrix_product(machine, speeds);
    if (address && address->items->kind == PTX_REGISTER)
        machine->address_depends_on =
            analysis->registers[machine->sources[0]].depends_on |
            (machine->role == ROLE_COPIES ? analysis->registers[machine->sources[1]].depends_on
                                          : 0);
    machine->is_read_only = has(machine, "nc") || has(machine, "const") || is(machine, "tex");
    machine->fences = (has(machine, "release") || has(machine, "acq_rel")) && has(machine, "gpu");
    machine->retries = has(machine, "cas") && machine->site->loop;
    machine->adds_one = has(machine, "add") && last->kind == PTX_INTEGER && last->bits == 1;
    if (is(machine, "shfl")) {
        machine->cycles[USE_L1] = 1;
        machine->latency = SHUFFLE_LATENCY;
    } else if (machine->site->kind == SITE_TEXTURE) {
        machine->cycles[USE_L1] = TEXTURE_CYCLES;
        machine->latency = TEXTURE_LATENCY;
    } else if (machine->role == ROLE_BARRIER) {
        machine->cycles[USE_BARRIER] = BARRIER_CYCLES;
    } else if (machine->role == ROLE_AWAITS_COPIES) {
        machine->copies_left = has(machine, "wait_group") ? (uint32_t)last->bits : 0;
    } else if (machine->role == ROLE_BRANCHES) {
        cost_branch(analysis, machine);
    } else if (is_plain_shared_access(machine) && !machine->merged_into &&
               !merge_neighbours(analysis, machine, 16)) {
        merge_neighbours(analysis, machine, 8);
    }
}

MachineCode *machine_code_new(const SimKernel *kernel, const Gpu *gpu)
{
    MachineCode *code = g_new0(MachineCode, 1);
    code->site_count = sim_kernel_site_count(kernel);
    code->sites = g_new0(Machine, code->site_count);
    g_autofree bool *is_target = g_new0(bool, code->site_count);
    Analysis analysis = {.code = code, .speeds = &gpu->speeds, .is_target = is_target};
    for (uint32_t i = 0; i < code->site_count; i++) {
        Machine *machine = &code->sites[i];
        machine->site = sim_kernel_site(kernel, i);
        machine->role = role_of(machine);
        machine->is_float = ptx_type_is_float(instruction_of(machine)->types[0]);
        code->reads_clock |= machine->role == ROLE_READS_CLOCK;
    }
    number_registers(&analysis);
    find_facts(&analysis);
    for (uint32_t i = 0; i < code->site_count; i++) {
        const Machine *target = target_of(&analysis, &code->sites[i]);
        if (target)
            is_target[target->site->index] = true;
    }
    for (uint32_t i = 1; i < code->site_count; i++)
        cost_site(&analysis, &code->sites[i]);
    g_free(analysis.registers);
    return code;
}

void machine_code_free(MachineCode *code)
{
    if (!code)
        return;
    g_free(code->sites);
    g_free(code);
}
