#include "device/transfer_kernels.h"

enum { THREADS = 256 };

/* Each thread moves one unit, of the size and type that fill this in. The grid's y is the row, and
 * its z the slice. */
#define TRANSFER_KERNEL                                                                           \
    ".visible .entry transfer_%1$d(.param .u64 to, .param .u64 to_pitch, .param .u64 to_slice,\n" \
    "    .param .u64 from, .param .u64 from_pitch, .param .u64 from_slice, .param .u64 width,\n"  \
    "    .param .u64 rows, .param .u64 slices, .param .u64 is_fill, .param .u64 byte)\n"          \
    "{\n"                                                                                         \
    "    .reg .b32 block, threads, index, value;\n"                                               \
    "    .reg .b64 x, y, z, given, at;\n"                                                         \
    "    .reg .pred p;\n"                                                                         \
    "    mov.u32 index, %%tid.x; cvt.u64.u32 x, index;\n"                                         \
    "    mov.u32 block, %%ctaid.x; mov.u32 threads, %%ntid.x;\n"                                  \
    "    mad.wide.u32 x, block, threads, x; mul.lo.u64 x, x, %1$d;\n"                             \
    "    ld.param.u64 given, [width]; setp.ge.u64 p, x, given;\n"                                 \
    "    @p bra DONE;\n"                                                                          \
    "    mov.u32 index, %%ctaid.y; cvt.u64.u32 y, index;\n"                                       \
    "    mov.u32 index, %%ctaid.z; cvt.u64.u32 z, index;\n"                                       \
    "    ld.param.u32 value, [byte]; mul.lo.u32 value, value, 0x01010101;\n"                      \
    "    ld.param.u64 given, [is_fill]; setp.ne.u64 p, given, 0;\n"                               \
    "    @p bra STORE;\n"                                                                         \
    "    ld.param.u64 at, [from]; add.u64 at, at, x;\n"                                           \
    "    ld.param.u64 given, [from_pitch]; mad.lo.u64 at, y, given, at;\n"                        \
    "    ld.param.u64 given, [from_slice]; mad.lo.u64 at, z, given, at;\n"                        \
    "    ld.global.u%2$d value, [at];\n"                                                          \
    "STORE:\n"                                                                                    \
    "    ld.param.u64 at, [to]; add.u64 at, at, x;\n"                                             \
    "    ld.param.u64 given, [to_pitch]; mad.lo.u64 at, y, given, at;\n"                          \
    "    ld.param.u64 given, [to_slice]; mad.lo.u64 at, z, given, at;\n"                          \
    "    st.global.u%2$d [at], value;\n"                                                          \
    "DONE:\n"                                                                                     \
    "    ret;\n"                                                                                  \
    "}\n"

SimModule *transfer_kernels_load(Sim *sim)
{
    g_autoptr(GString) text = g_string_new(".version 7.0\n.target sm_70\n.address_size 64\n");
    g_string_append_printf(text, TRANSFER_KERNEL, 1, 8);
    g_string_append_printf(text, TRANSFER_KERNEL, 4, 32);
    PtxModule *part = ptx_parse(text->str, text->len, NULL, NULL);
    return sim_load(sim, &part, 1);
}

static uint64_t all_bits(Pitched side)
{
    return side.address | side.pitch | side.slice_pitch;
}

SimLaunch transfer_launch(SimModule *kernels, const KernelTransfer *transfer)
{
    bool is_in_words =
        (all_bits(transfer->to) | all_bits(transfer->from) | transfer->width) % 4 == 0;
    uint64_t blocks = (transfer->width / (is_in_words ? 4 : 1) - 1) / THREADS + 1;
    return (SimLaunch){
        .kernel = sim_find_kernel(kernels, is_in_words ? "transfer_4" : "transfer_1"),
        .grid = {(uint32_t)MIN(blocks, INT32_MAX), (uint32_t)MIN(transfer->rows, INT32_MAX),
                 (uint32_t)MIN(transfer->slices, INT32_MAX)},
        .block = {THREADS, 1, 1},
        .params = transfer};
}
