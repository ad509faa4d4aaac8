/* Seeded random kernels: nested branches, switches, loops and early exits that depend on the data,
 * with shuffles and votes inside them. At each depth a register holds the mask of the lanes that
 * are there, got by a ballot before they parted, so the result does not depend on the schedule. */
#include "cases.h"

enum { VALUES = 4, MAX_DEPTH = 4, SWITCH_WAYS = 3 };

typedef struct {
    GString *code;
    GRand *random;
    uint32_t labels;
} Writer;

#define EMIT(...) g_string_append_printf(writer->code, __VA_ARGS__)
#define ONE_OF(...) \
    ((const char *[]){__VA_ARGS__})[pick(writer, G_N_ELEMENTS(((const char *[]){__VA_ARGS__})))]

static uint32_t pick(Writer *writer, size_t count)
{
    return g_rand_int(writer->random) % (uint32_t)count;
}

static void block(Writer *writer, uint32_t depth);

/* Leaves %p true in all but about one lane in 2^bits. */
static void condition(Writer *writer, uint32_t bits)
{
    uint32_t value = pick(writer, VALUES), position = pick(writer, 28);

    EMIT("bfe.u32 %%t, %%out%u, %u, %u; setp.ne.u32 %%p, %%t, 0;\n", value, position, bits);
}

/* Folds %t into a value, in a way that loses nothing. */
static void absorb(Writer *writer)
{
    uint32_t value = pick(writer, VALUES), factor = g_rand_int(writer->random) | 1;

    EMIT("shf.l.wrap.b32 %%out%u, %%out%u, %%out%u, 7; mad.lo.u32 %%out%u, %%out%u, %u, %%t;\n",
         value, value, value, value, value, factor);
}

static void arithmetic(Writer *writer)
{
    const char *opcode = ONE_OF("add.u32", "sub.u32", "xor.b32", "mul.hi.u32", "min.s32", "or.b32");
    uint32_t a = pick(writer, VALUES), b = pick(writer, VALUES);

    condition(writer, 1);
    EMIT("%s%s %%t, %%out%u, %%out%u;\n", ONE_OF("", "@%p ", "@!%p "), opcode, a, b);
    absorb(writer);
}

static void shuffle(Writer *writer, uint32_t depth)
{
    uint32_t value = pick(writer, VALUES), distance = 1 + pick(writer, 31);

    /* A partner that is not here gives nothing. */
    EMIT("shfl.sync.bfly.b32 %%t, %%out%u, %u, 31, %%mask%u;\n", value, distance, depth);
    EMIT("mov.u32 %%u, %%laneid; xor.b32 %%u, %%u, %u; bfe.u32 %%u, %%mask%u, %%u, 1;\n", distance,
         depth);
    EMIT("setp.ne.u32 %%p, %%u, 0; selp.b32 %%t, %%t, 1, %%p;\n");
    absorb(writer);
}

static void exchange(Writer *writer, uint32_t depth)
{
    uint32_t value = pick(writer, VALUES);

    condition(writer, 2);
    switch (pick(writer, 5)) {
    case 0:
        EMIT("vote.sync.ballot.b32 %%t, %%p, %%mask%u;\n", depth);
        break;
    case 1:
        EMIT("vote.sync.%s.pred %%p, %%p, %%mask%u; selp.b32 %%t, 3, 5, %%p;\n",
             ONE_OF("all", "any", "uni"), depth);
        break;
    case 2:
        EMIT("match.any.sync.b32 %%t, %%t, %%mask%u;\n", depth);
        break;
    case 3:
        EMIT("redux.sync.%s %%t, %%out%u, %%mask%u;\n", ONE_OF("add.u32", "max.s32", "xor.b32"),
             value, depth);
        break;
    default:
        EMIT("bfind.u32 %%u, %%mask%u; shfl.sync.idx.b32 %%t, %%out%u, %%u, 31, %%mask%u;\n", depth,
             value, depth);
    }
    absorb(writer);
}

/* Some of the lanes that were here may have exited meanwhile. */
static void join(Writer *writer, uint32_t label, uint32_t depth)
{
    EMIT("join%u: vote.sync.ballot.b32 %%mask%u, %%yes, %%mask%u;\n", label, depth, depth);
}

static void branch(Writer *writer, uint32_t depth)
{
    uint32_t label = writer->labels++;

    condition(writer, 1 + pick(writer, 2));
    EMIT("vote.sync.ballot.b32 %%u, %%p, %%mask%u; xor.b32 %%t, %%u, %%mask%u;\n", depth, depth);
    EMIT("selp.b32 %%mask%u, %%u, %%t, %%p; @%%p bra else%u;\n", depth + 1, label);
    block(writer, depth + 1);
    EMIT("bra join%u;\nelse%u:\n", label, label);
    if (pick(writer, 3))
        block(writer, depth + 1);
    join(writer, label, depth);
}

static void jump_table(Writer *writer, uint32_t depth)
{
    uint32_t label = writer->labels++;

    EMIT("rem.u32 %%t, %%out%u, %d;\n", pick(writer, VALUES), SWITCH_WAYS);
    EMIT("match.any.sync.b32 %%mask%u, %%t, %%mask%u;\nways%u: .branchtargets", depth + 1, depth,
         label);
    for (int way = 0; way < SWITCH_WAYS; way++)
        EMIT("%s way%u_%d", way ? "," : "", label, way);
    EMIT(";\nbrx.idx %%t, ways%u;\n", label);
    for (int way = 0; way < SWITCH_WAYS; way++) {
        EMIT("way%u_%d:\n", label, way);
        block(writer, depth + 1);
        EMIT("bra join%u;\n", label);
    }
    join(writer, label, depth);
}

/* Lanes where %p is false go to the label. */
static void leave_unless(Writer *writer, const char *label, uint32_t number, uint32_t depth)
{
    EMIT("vote.sync.ballot.b32 %%mask%u, %%p, %%mask%u; @!%%p bra %s%u;\n", depth, depth, label,
         number);
}

static void loop(Writer *writer, uint32_t depth)
{
    uint32_t label = writer->labels++, inner = depth + 1;

    EMIT("bfe.u32 %%trips%u, %%out%u, 9, 2; mov.b32 %%mask%u, %%mask%u;\n", inner,
         pick(writer, VALUES), inner, depth);
    EMIT("loop%u: setp.ne.u32 %%p, %%trips%u, 0; sub.u32 %%trips%u, %%trips%u, 1;\n", label, inner,
         inner, inner);
    leave_unless(writer, "join", label, inner);
    block(writer, inner);
    if (pick(writer, 2)) {
        condition(writer, 2);
        leave_unless(writer, "join", label, inner);
        block(writer, inner);
    }
    EMIT("bra loop%u;\n", label);
    join(writer, label, depth);
}

/* Each thread reads what another left in shared memory, perhaps before it exited. */
static void barrier(Writer *writer)
{
    uint32_t value = pick(writer, VALUES), distance = pick(writer, BLOCK_THREADS);

    EMIT("st.shared.b32 [%%shared], %%out%u; barrier.sync 0;\n", value);
    EMIT("xor.b32 %%u, %%thread, %u; mov.u32 %%t, scratch; mad.lo.u32 %%u, %%u, 16, %%t;\n",
         distance);
    EMIT("ld.shared.b32 %%t, [%%u]; barrier.sync 0;\n");
    absorb(writer);
}

static void statement(Writer *writer, uint32_t depth)
{
    uint32_t choice = pick(writer, depth < MAX_DEPTH ? 16 - depth : 8);

    if (choice < 3) {
        arithmetic(writer);
    } else if (choice < 5) {
        shuffle(writer, depth);
    } else if (choice < 7) {
        exchange(writer, depth);
    } else if (choice == 7) {
        condition(writer, 5);
        leave_unless(writer, "done", 0, depth);
    } else if (choice < 10) {
        branch(writer, depth);
    } else if (choice < 12) {
        loop(writer, depth);
    } else if (choice < 13 || depth > 0) {
        jump_table(writer, depth);
    } else {
        barrier(writer);
    }
}

static void block(Writer *writer, uint32_t depth)
{
    for (uint32_t count = depth ? 1 + pick(writer, 2) : 8; count > 0; count--)
        statement(writer, depth);
}

Case *random_kernel(uint32_t seed)
{
    g_autofree char *name = g_strdup_printf("random kernel %u", seed);
    Case *test = case_new(name);
    Writer *writer = &(Writer){test->body, g_rand_new_with_seed(seed), 0};

    test->threads = 4 * BLOCK_THREADS;
    EMIT(".reg .b32 %%t, %%u, %%mask<%d>, %%trips<%d>; .reg .pred %%p, %%yes;\n", MAX_DEPTH + 1,
         MAX_DEPTH + 1);
    for (int i = 0; i < VALUES; i++) {
        uint32_t in = case_add_input(test, "b32"), out = case_add_output(test, "b32");
        EMIT("mad.lo.u32 %%out%u, %%in%u, 2654435761, 1234567891;\n", out, in);
    }
    EMIT("mov.b32 %%mask0, -1; mov.pred %%yes, 1; st.shared.b32 [%%shared], %%index;\n");
    block(writer, 0);
    EMIT("bra end;\ndone0:\n");
    for (int i = 0; i < VALUES; i++)
        EMIT("not.b32 %%t, %%out%d; st.global.b32 [%%to+%u], %%t;\n", i, i * test->threads * 8);
    EMIT("exit;\nend:\n");
    g_rand_free(writer->random);
    return test;
}
