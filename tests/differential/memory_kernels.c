#include "memory_kernels.h"

#include <stdbool.h>

enum { VALUES = 4, WIDEST = 16, SHARED_BYTES = MOST_BLOCK_THREADS * WIDEST, LOCAL_WORDS = 8 };
enum { OWN_PART_BYTES = MOST_THREADS * WIDEST, STATEMENTS = 12, DEEPEST = 2 };

typedef struct {
    GString *code;
    GRand *random;
    uint32_t labels, line, parts;
    bool may_err;
} Writer;

typedef struct {
    const char *type, *registers;
    uint32_t size;
} Shape;

#define EMIT(...) g_string_append_printf(writer->code, __VA_ARGS__)
#define ONE_OF(...) \
    ((const char *[]){__VA_ARGS__})[pick(writer, G_N_ELEMENTS(((const char *[]){__VA_ARGS__})))]

static uint32_t pick(Writer *writer, size_t count)
{
    return g_rand_int(writer->random) % (uint32_t)count;
}

static bool errs(Writer *writer)
{
    return writer->may_err && pick(writer, 12) == 0;
}

static const Shape *pick_shape(Writer *writer)
{
    static const Shape shapes[] = {
        {"u32", "%t", 4},  {"u32", "%t", 4},           {"u32", "%t", 4},
        {"s8", "%t", 1},   {"u16", "%t", 2},           {"u64", "%w", 8},
        {"f32", "%f0", 4}, {"v2.u32", "{%t, %v1}", 8}, {"v4.u32", "{%v2, %t, %v0, %v3}", 16},
    };
    return &shapes[pick(writer, G_N_ELEMENTS(shapes))];
}

/* Folds what a load may have set into the values. */
static void absorb(Writer *writer)
{
    uint32_t value = pick(writer, VALUES);
    EMIT("cvt.u32.u64 %%u, %%w; xor.b32 %%t, %%t, %%u; mad.lo.u32 %%v%u, %%v%u, 69069, %%t;\n",
         value, value);
}

/* Sets %x to an index from `from`, which it then keeps below a power of two. */
static void any_index(Writer *writer, const char *from, uint32_t limit)
{
    static const char *const operations[] = {"add.u32", "xor.b32", "mul.lo.u32", "shr.u32",
                                             "sub.u32"};
    uint32_t choice = pick(writer, 8);
    uint32_t constant = pick(writer, 6);
    if (choice < G_N_ELEMENTS(operations))
        EMIT("%s %%x, %s, %u;\n", operations[choice], from, constant);
    else
        EMIT("mov.u32 %%x, %s;\n", choice == 5 ? from : choice == 6 ? "%v0" : "%pass");
    if (!errs(writer))
        EMIT("and.b32 %%x, %%x, %u;\n", limit - 1);
}

static void own_index(Writer *writer, const char *own)
{
    EMIT("%s %%x, %s, %u;\n", errs(writer) ? "shr.u32" : "mul.lo.u32", own, 1);
}

static void global_access(Writer *writer, bool stores, int array, const Shape *shape,
                          uint32_t offset)
{
    EMIT("mul.wide.%s %%a, %%x, %u; add.s64 %%a, %%array%d, %%a;\n", ONE_OF("s32", "u32"),
         shape->size, array);
    const char *space = ONE_OF(".global", ".global", "");
    if (stores)
        EMIT("st%s.%s [%%a+%u], %s;\n", space, shape->type, offset, shape->registers);
    else
        EMIT("ld%s.%s %s, [%%a+%u];\n", space, shape->type, shape->registers, offset);
}

static void shared_access(Writer *writer, bool stores, const Shape *shape)
{
    EMIT("mov.u32 %%u, tile; mad.lo.u32 %%u, %%x, %u, %%u;\n", shape->size);
    if (stores)
        EMIT("st.shared.%s [%%u], %s;\n", shape->type, shape->registers);
    else
        EMIT("ld.shared.%s %s, [%%u];\n", shape->type, shape->registers);
}

static void arithmetic(Writer *writer)
{
    uint32_t a = pick(writer, VALUES);
    uint32_t b = pick(writer, VALUES);
    EMIT("setp.lt.u32 %%p, %%v%u, %%v%u;\n%s", b, a, ONE_OF("", "", "@%p ", "@!%p "));
    EMIT("%s %%t, %%v%u, %%v%u;\n",
         ONE_OF("add.u32", "div.s32", "xor.b32", "mul.hi.u32", "shr.s32", "max.s32"), a, b);
    /* Random bits are often NaN, whose payload must not show. */
    EMIT("mov.b32 %%f1, %%v%u; fma.%s.f32 %%f1, %%f1, %%f0, %%f1;\n", a, ONE_OF("rn", "rm", "rp"));
    EMIT("%s.f32 %%f0, %%f1; mov.b32 %%u, %%f0; mov.b64 %%w, {%%u, %%v%u};\n",
         ONE_OF("neg", "sqrt.rn", "ex2.approx", "lg2.approx", "mov"), b);
    absorb(writer);
}

static void doubles(Writer *writer)
{
    EMIT("mov.b64 %%d0, {%%v0, %%v%u}; cvt.rn.f64.s32 %%d1, %%v2;\n", pick(writer, VALUES));
    EMIT("%s.rn.f64 %%d0, %%d1, %%d0; fma.rn.f64 %%d0, %%d0, %%d1, %%d0;\n",
         ONE_OF("add", "mul", "div"));
    EMIT("%s.f64 %%d0, %%d0; mov.b64 {%%u, %%t}, %%d0;\n", ONE_OF("neg", "abs", "abs", "sqrt.rn"));
    absorb(writer);
}

static void short_branch(Writer *writer)
{
    uint32_t past = writer->labels++;
    EMIT("setp.lt.u32 %%p, %s, %%v1; @%s%%p bra L%u;\n", errs(writer) ? "%half_set" : "%v0",
         ONE_OF("", "!"), past);
    EMIT("{ .reg .u32 %%own; mul.lo.u32 %%own, %%v2, %%v3; add.u32 %%v%u, %%own, %%v0; }\nL%u:\n",
         pick(writer, VALUES), past);
}

/* Odd lanes compute on a register that they never set, and use it only by mistake. */
static void garbage(Writer *writer)
{
    EMIT("mad.lo.u32 %%spoilt, %%spoilt, %%v%u, %%half_set;\n", pick(writer, VALUES));
    if (pick(writer, 2) == 0)
        return;
    EMIT("and.b32 %%u, %%thread, %d; setp.eq.u32 %%p, %%u, 0;\n", !errs(writer));
    EMIT("selp.b32 %%t, %%spoilt, 1, %%p;\n");
    absorb(writer);
}

static void use_global(Writer *writer)
{
    const Shape *shape = pick_shape(writer);
    uint32_t choice = pick(writer, 4);
    if (choice < 2) {
        any_index(writer, "%global", ARRAY_BYTES / 2 / WIDEST);
        global_access(writer, false, READ, shape,
                      (errs(writer) ? 1 : shape->size) * pick(writer, 40));
        absorb(writer);
        return;
    }
    uint32_t part = writer->parts++ % (ARRAY_BYTES / OWN_PART_BYTES - 1) * OWN_PART_BYTES +
                    pick(writer, 2) * WIDEST;
    own_index(writer, "%global");
    if (choice == 3) {
        global_access(writer, false, errs(writer) ? WRITTEN : REWRITTEN, shape, part);
        absorb(writer);
    }
    global_access(writer, true, choice == 3 ? REWRITTEN : WRITTEN, shape, part);
}

static void use_local(Writer *writer)
{
    any_index(writer, "%v1", LOCAL_WORDS);
    EMIT("mov.u64 %%a, stack; mad.wide.u32 %%a, %%x, 4, %%a;\n");
    EMIT("ld.local.u32 %%t, [%%a]; st.local.u32 [%%a], %%v%u;\n", pick(writer, VALUES));
    absorb(writer);
}

static void update(Writer *writer)
{
    any_index(writer, "%global", 64);
    EMIT("mad.wide.u32 %%a, %%x, 4, %%array%d;\n", UPDATED);
    if (pick(writer, 3)) {
        EMIT("cvt.rn.f32.u32 %%f1, %%v0; red.global.%s;\n",
             ONE_OF("add.f32 [%a], %f1", "max.u32 [%a], %v1"));
        return;
    }
    EMIT("atom.global.%s %%t, [%%a], %%v2;\n", ONE_OF("add.u32", "exch.b32"));
    absorb(writer);
}

static void barrier(Writer *writer)
{
    if (!errs(writer))
        EMIT("bar.sync 0;\n");
}

static void trade_through_shared(Writer *writer)
{
    const Shape *shape = pick_shape(writer);
    barrier(writer);
    own_index(writer, "%thread");
    shared_access(writer, true, shape);
    if (pick(writer, 3) == 0) {
        EMIT("%s\nxor.b32 %%x, %%thread, 1;\n", errs(writer) ? "" : "bar.warp.sync -1;");
        shared_access(writer, false, shape);
    }
    barrier(writer);
    uint32_t past = writer->labels++;
    uint32_t distance = pick(writer, 20);
    EMIT("setp.lt.u32 %%p, %%thread, %u; @%%p bra L%u; sub.u32 %%x, %%thread, %u;\n", distance,
         past, distance + errs(writer));
    shared_access(writer, false, shape);
    EMIT("L%u:\n", past);
    any_index(writer, "%thread", 32);
    shared_access(writer, false, shape);
    absorb(writer);
}

static void statements(Writer *writer, uint32_t count, uint32_t depth, bool are_all_here);

static void branch(Writer *writer, uint32_t depth)
{
    uint32_t other = writer->labels++;
    uint32_t end = writer->labels++;
    EMIT("and.b32 %%u, %s, %s; setp.eq.u32 %%p, %%u, 0;\n", ONE_OF("%v0", "%thread", "%global"),
         ONE_OF("1", "16", "96", "255"));
    EMIT("@%s%%p bra L%u;\n", ONE_OF("", "!"), other);
    statements(writer, 2, depth + 1, errs(writer));
    EMIT("bra L%u;\nL%u:\n", end, other);
    statements(writer, pick(writer, 2), depth + 1, false);
    EMIT("L%u:\n", end);
}

static void loop(Writer *writer, uint32_t depth, bool are_all_here)
{
    uint32_t top = writer->labels++;
    bool is_even = pick(writer, 2);
    EMIT("and.b32 %%left%u, %s, 3;\nL%u:\n", depth, is_even ? "2" : "%v3", top);
    statements(writer, 2, depth + 1, are_all_here && is_even);
    EMIT("add.u32 %%pass, %%pass, 1; sub.s32 %%left%u, %%left%u, 1;\n", depth, depth);
    EMIT("setp.ge.s32 %%p, %%left%u, 0; @%%p bra L%u;\n", depth, top);
}

static void statements(Writer *writer, uint32_t count, uint32_t depth, bool are_all_here)
{
    static void (*const simple[])(Writer *) = {arithmetic, doubles,    short_branch,
                                               use_global, use_global, use_global,
                                               garbage,    use_local,  update};
    for (uint32_t i = 0; i < count; i++) {
        EMIT(".loc 1 %u 1\n", ++writer->line);
        uint32_t choice = pick(writer, G_N_ELEMENTS(simple) + (depth < DEEPEST ? 4 : 2));
        if (choice < G_N_ELEMENTS(simple))
            simple[choice](writer);
        else if (choice < G_N_ELEMENTS(simple) + 2)
            (are_all_here ? trade_through_shared : arithmetic)(writer);
        else if (choice == G_N_ELEMENTS(simple) + 2)
            branch(writer, depth);
        else
            loop(writer, depth, are_all_here);
    }
}

char *memory_kernel(uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Writer *writer = &(Writer){g_string_new(NULL), random, .line = 1, .may_err = seed % 2};
    EMIT(".version 7.0\n.target sm_80\n.address_size 64\n.file 1 \"test.cu\"\n"
         ".visible .entry test(.param .u64 p0, .param .u64 p1, .param .u64 p2, .param .u64 p3) {\n"
         ".shared .align 16 .b8 tile[%d]; .local .align 4 .b8 stack[%d];\n"
         ".reg .pred %%p; .reg .u64 %%a, %%w, %%array<%d>; .reg .f32 %%f<2>; .reg .f64 %%d<2>;\n"
         ".reg .u32 %%t, %%u, %%x, %%v<%d>, %%left<%d>, %%pass, %%thread, %%global, %%half_set, "
         "%%spoilt;\n"
         ".loc 1 1 1\n",
         SHARED_BYTES, 4 * LOCAL_WORDS, ARRAYS, VALUES, DEEPEST);
    for (int i = 0; i < ARRAYS; i++)
        EMIT("ld.param.u64 %%array%d, [p%d];\n", i, i);
    EMIT("mov.u32 %%thread, %%tid.x; mov.u32 %%t, %%ctaid.x; mov.u32 %%u, %%ntid.x;\n"
         "mad.lo.u32 %%global, %%t, %%u, %%thread; mov.u32 %%pass, 0; mov.u32 %%spoilt, 0;\n"
         "mov.u64 %%w, 0; mov.f32 %%f0, 1.5; and.b32 %%u, %%thread, %u; setp.eq.u32 %%p, %%u, 0;\n"
         "%s mov.u32 %%half_set, 3;\n",
         1, ONE_OF("@%p", ""));
    for (int i = 0; i < VALUES; i++)
        EMIT("mad.lo.u32 %%v%d, %%global, %u, %d;\n", i, g_rand_int(random), i);
    for (int i = 0; i < LOCAL_WORDS - errs(writer); i++)
        EMIT("st.local.u32 [stack+%d], %%global;\n", 4 * i);
    statements(writer, STATEMENTS, 0, true);
    EMIT(".loc 1 %u 1\nmov.u32 %%x, %%global; mov.u32 %%t, %%v1;\n", ++writer->line);
    global_access(writer, true, WRITTEN, &(Shape){"v4.u32", "{%v0, %v1, %v2, %v3}", WIDEST},
                  ARRAY_BYTES - OWN_PART_BYTES);
    EMIT("ret;\n}\n");
    return g_string_free(writer->code, FALSE);
}
