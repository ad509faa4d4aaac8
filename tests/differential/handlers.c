/* What a recording of whole warps cannot show: that a handler leaves inactive lanes alone, that a
 * destination may be a source too, and that what is not understood is refused. */
#include "../unit/unit.h"
#include "cases.h"
#include "sim/isa/isa.h"

#include <string.h>

enum { REGISTER_BYTES = LANES * sizeof(uint64_t) };

typedef struct {
    Lanes lanes;
    _Alignas(64) uint64_t registers[ISA_MAX_OPERANDS][LANES];
} File;

static uint32_t offset_of(uint32_t index)
{
    return (uint32_t)offsetof(File, registers) + index * REGISTER_BYTES;
}

static bool is_wide(const IsaForm *form, uint32_t index)
{
    return ptx_type_bits(form->types[index]) > 32;
}

static uint64_t lane_of(File *file, const IsaForm *form, const uint32_t *at, uint32_t index,
                        int lane)
{
    return is_wide(form, index) ? lanes64(&file->lanes, at[index])[lane]
                                : lanes32(&file->lanes, at[index])[lane];
}

static void fill(File *file, const IsaForm *form, GRand *random)
{
    for (uint32_t i = 0; i < form->operand_count; i++) {
        uint32_t *words = lanes32(&file->lanes, offset_of(i));
        for (int word = 0; word < 2 * LANES; word++)
            words[word] = g_rand_int(random) & (form->types[i] == PTX_PRED ? 1 : UINT32_MAX);
    }
}

static void run(File *file, const IsaForm *form, const uint32_t *at, LaneMask active)
{
    file->lanes.active = active;
    for (int lane = 0; lane < LANES; lane++) {
        file->lanes.on64[lane] = -(uint64_t)(active >> lane & 1);
        file->lanes.on32[lane] = (uint32_t)file->lanes.on64[lane];
    }
    form->handler(&file->lanes, &(Operands){at, form->mode});
}

/* Runs some lanes, with the first destination in the given operand's register. */
static bool agrees_in_place(const File *before, File *whole, const IsaForm *form,
                            const uint32_t *at, uint32_t shared, LaneMask active)
{
    File part = *before, old = *before;
    uint32_t moved[ISA_MAX_OPERANDS];

    memcpy(moved, at, sizeof moved);
    moved[0] = at[shared];
    run(&part, form, moved, active);
    for (uint32_t i = 0; i < form->destination_count; i++)
        for (int lane = 0; lane < LANES; lane++)
            if (lane_of(&part, form, moved, i, lane) != (active >> lane & 1
                                                             ? lane_of(whole, form, at, i, lane)
                                                             : lane_of(&old, form, moved, i, lane)))
                return false;
    return true;
}

static void check_form(const PtxInstruction *instruction, const IsaForm *form, GRand *random)
{
    File before = {0};
    uint32_t at[ISA_MAX_OPERANDS];

    for (uint32_t i = 0; i < ISA_MAX_OPERANDS; i++)
        at[i] = offset_of(i);
    fill(&before, form, random);
    File whole = before;
    run(&whole, form, at, ALL_LANES);
    for (uint32_t i = 0; i < form->operand_count; i++) {
        LaneMask active = form->flags & ISA_WARP_WIDE ? ALL_LANES : g_rand_int(random);
        bool may_share =
            i == 0 || (i >= form->destination_count && is_wide(form, i) == is_wide(form, 0));
        if (may_share && !agrees_in_place(&before, &whole, form, at, i, active))
            ck_abort_msg("%s, writing over operand %u", instruction->text, i);
    }
}

static PtxModule *parse(const char *text)
{
    g_autoptr(GError) error = NULL;
    PtxModule *module = ptx_parse(text, strlen(text), NULL, &error);

    if (!module)
        ck_abort_msg("%s", error->message);
    return module;
}

START_TEST(handlers_blend_and_work_in_place)
{
    g_autofree char *path =
        g_build_filename(g_getenv("top_srcdir"), "tests/differential/forms.txt", NULL);
    g_autoptr(GPtrArray) cases = cases_load(path);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned checked = 0;

    for (guint i = 0; i < cases->len; i++) {
        const Case *test = cases->pdata[i];
        g_autoptr(GString) text = g_string_new(MODULE_HEAD);
        case_append_kernel(test, "test", text);
        PtxModule *module = parse(text->str);
        const PtxFunction *kernel = module->functions[0];
        for (uint32_t pc = 0; pc < kernel->instruction_count; pc++) {
            const PtxInstruction *instruction = &kernel->instructions[pc];
            IsaForm form;
            for (VectorLevel level = 0; level <= vector_level(); level++) {
                if (strstr(test->name, instruction->mnemonic) &&
                    isa_select(instruction, level, &form)) {
                    check_form(instruction, &form, random);
                    checked++;
                }
            }
        }
        ptx_module_free(module);
    }
    ck_assert_uint_gt(checked, cases->len / 2);
}
END_TEST

START_TEST(refuses_what_it_does_not_understand)
{
    PtxModule *module = parse(
        MODULE_HEAD
        ".entry test() { .reg .b32 r; .reg .b64 d; .reg .pred p;\n"
        "add.unheard_of.s32 r, r, r;\n"
        "add.rn.rz.f32 r, r, r;\n"
        "add.relu.f32 r, r, r;\n"
        "add.ftz.f64 d, d, d;\n"
        "add.s32 r, r;\n"
        "add.s32 r, r, r, r;\n"
        "add.s32.s32 r, r, r;\n"
        "add.s32 r, [d], r;\n"
        "add.sat.s16x2 r, r, r;\n"
        "mul.s32 r, r, r;\n"
        "mul.wide.s64 d, d, d;\n"
        "sin.f32 r, r;\n"
        "min.f32 r, r, r, r;\n"
        "setp.lt.gt.s32 p, r, r;\n"
        "setp.lt.and.s32 p, r, r;\n"
        "mov.b64 d, {r, r, r};\n"
        "cvt.rs.f16x2.f32 r, r, r, r;\n"
        "vmad.s32.s32.s32 r, r, r, r;\n"
        "vadd.u32.u32.u32.sat r, r, r;\n"
        "vadd.u32.u32.u32 r.h1, r, r, r;\n"
        "vote.sync.all.pred p, p, r;\n"
        "mma.sp.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {r,r}, {r,r}, {r}, {r,r}, r, 0;\n"
        "mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {r,r}, {r,r}, {r,r}, {r,r};\n"
        "mma.sync.aligned.row.col.f16.f16.f16.f16 {r,r}, {r,r,r,r}, {r,r}, {r,r};\n"
        "}");
    const PtxFunction *kernel = module->functions[0];

    for (uint32_t pc = 0; pc < kernel->instruction_count; pc++) {
        IsaForm form;
        ck_assert_msg(!isa_select(&kernel->instructions[pc], vector_level(), &form), "accepts %s",
                      kernel->instructions[pc].text);
    }
    ptx_module_free(module);
}
END_TEST

UNIT_SUITE("handlers", handlers_blend_and_work_in_place, refuses_what_it_does_not_understand)
