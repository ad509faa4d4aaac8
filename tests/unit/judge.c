/* The judge's small parts. tests/cli/check.sh judges whole files. */
#include "base/text.h"
#include "judge/advice.h"
#include "judge/trial.h"
#include "unit.h"

#include <string.h>

START_TEST(every_half_survives_a_round_trip)
{
    for (unsigned bits = 0; bits <= UINT16_MAX; bits++) {
        double value = half_value((Half){(uint16_t)bits});
        if (!isnan(value) && half_nearest(value).bits != bits)
            ck_abort_msg("0x%x became 0x%x", bits, half_nearest(value).bits);
    }
}
END_TEST

START_TEST(halves_round_to_nearest_even)
{
    ck_assert_uint_eq(half_nearest(1).bits, 0x3c00);
    ck_assert_double_eq(half_value(half_nearest(2049)), 2048);
    ck_assert_double_eq(half_value(half_nearest(2051)), 2052);
    ck_assert_double_eq(half_value(half_nearest(4095.5)), 4096);
    ck_assert_double_eq(half_value(half_nearest(65519)), 65504);
    ck_assert_double_infinite(half_value(half_nearest(65520)));
}
END_TEST

START_TEST(a_bfloat_is_the_top_of_a_float)
{
    for (uint32_t bits = 0; bits <= UINT16_MAX; bits++) {
        float widened;
        memcpy(&widened, &(uint32_t){bits << 16}, sizeof widened);
        double value = bfloat_value((Bfloat){(uint16_t)bits});
        if (isnan(widened) ? !isnan(value) : value != widened || bfloat_nearest(value).bits != bits)
            ck_abort_msg("0x%x is %g, and became 0x%x", bits, value, bfloat_nearest(value).bits);
    }
    ck_assert_double_eq(bfloat_value(bfloat_nearest(257)), 256);
    ck_assert_double_eq(bfloat_value(bfloat_nearest(259)), 260);
    ck_assert_double_infinite(bfloat_value(bfloat_nearest(0x1.ffp127)));
}
END_TEST

START_TEST(fp8_rounds_to_nearest_even_and_saturates)
{
    for (unsigned bits = 0; bits <= UINT8_MAX; bits++) {
        double value = fp8_value((Fp8){(uint8_t)bits});
        ck_assert((bits & 0x7f) == 0x7f ? isnan(value) : fp8_nearest(value).bits == bits);
    }
    ck_assert_uint_eq(fp8_nearest(1).bits, 0x38);
    ck_assert_double_eq(fp8_value((Fp8){1}), 0x1p-9);
    ck_assert_double_eq(fp8_value(fp8_nearest(17)), 16);
    ck_assert_double_eq(fp8_value(fp8_nearest(19)), 20);
    ck_assert_double_eq(fp8_value(fp8_nearest(-INFINITY)), -448);
}
END_TEST

START_TEST(poison_is_nan_as_fp8_and_as_bfloat)
{
    for (size_t size = 1; size <= 2; size++) {
        Buffer buffer = {.role = ROLE_OUTPUT,
                         .kind = ELEMENT_REAL,
                         .is_bfloat = size == 2,
                         .element_size = size,
                         .count = 1,
                         .data = (uint8_t[2]){0}};
        ck_assert_double_nan(buffer_value(&buffer, buffer_first_image(&buffer) + GUARD_BYTES, 0));
        g_free(buffer.first_image);
    }
}
END_TEST

START_TEST(poison_is_nan_and_never_the_answer)
{
    for (size_t size = 1; size <= 8; size *= 2) {
        uint8_t expected[8] = {0};
        Buffer buffer = {.role = ROLE_OUTPUT,
                         .kind = size > 1 ? ELEMENT_REAL : ELEMENT_UNSIGNED,
                         .element_size = size,
                         .extents = {1},
                         .rank = 1,
                         .count = 1,
                         .data = expected};
        const uint8_t *first = buffer_first_image(&buffer);
        if (size > 1)
            ck_assert_double_nan(buffer_value(&buffer, first + GUARD_BYTES, 0));
        memcpy(expected, first + GUARD_BYTES, size);
        g_clear_pointer(&buffer.first_image, g_free);
        const uint8_t *second = buffer_first_image(&buffer);
        ck_assert_mem_ne(second + GUARD_BYTES, expected, size);
        g_free(buffer.first_image);
    }
}
END_TEST

START_TEST(patterns_take_modifiers_in_any_order)
{
    PtxInstruction load = {.opcode = "ld", .mnemonic = "ld.global.nc.v4.f32"};
    SimSite site = {.instruction = &load};
    ck_assert(pattern_matches("ld.v4.global", &site, PTX_GENERIC));
    ck_assert(pattern_matches("st | *.f32", &site, PTX_GENERIC));
    ck_assert(!pattern_matches("ld.v2", &site, PTX_GENERIC));
    ck_assert(!pattern_matches("ld.f3", &site, PTX_GENERIC));
    ck_assert(!pattern_matches("asm ld", &site, PTX_GENERIC));

    load.mnemonic = "ld.f32";
    ck_assert(pattern_matches("ld.shared", &site, PTX_SHARED));
    ck_assert(!pattern_matches("ld.shared", &site, PTX_GLOBAL));
}
END_TEST

START_TEST(patterns_name_special_registers)
{
    PtxOperand special = {.kind = PTX_SPECIAL, .name = "%laneid"};
    PtxInstruction move = {
        .opcode = "mov", .mnemonic = "mov.u32", .operands = &special, .operand_count = 1};
    SimSite site = {.instruction = &move, .flags = SITE_INLINE_PTX};
    ck_assert(pattern_matches("asm mov.%laneid", &site, PTX_GENERIC));
    ck_assert(!pattern_matches("asm mov.%lane", &site, PTX_GENERIC));
    ck_assert(!pattern_matches("asm mov.%smid", &site, PTX_GENERIC));
}
END_TEST

START_TEST(a_guess_is_near_or_absent)
{
    const char *const *names = WORDS("hello", "matmul_tiled", "matmul_naive");
    ck_assert_str_eq(nearest_word("matmul_tield", names), "matmul_tiled");
    ck_assert_str_eq(nearest_word("Hello", names), "hello");
    ck_assert_str_eq(nearest_word("naive", names), "matmul_naive");
    ck_assert_ptr_null(nearest_word("zebra", names));
}
END_TEST

START_TEST(advice_follows_only_its_error)
{
    g_autofree char *old =
        with_advice("x.cu(3): error: identifier \"cudaThreadSynchronize\" is undefined\n");
    ck_assert_ptr_nonnull(strstr(old, "fix: cudaThreadSynchronize is now cudaDeviceSynchronize"));
    g_autofree char *other = with_advice("x.cu(3): error: expected a \";\"\n");
    ck_assert_ptr_null(strstr(other, "fix:"));
}
END_TEST

START_TEST(printed_text_cannot_drive_a_terminal)
{
    g_autofree char *text = text_printable("caf\xc3\xa9\033[2J\r\n\xff");
    ck_assert_str_eq(text, "caf\xc3\xa9?[2J\n\xef\xbf\xbd");
}
END_TEST

UNIT_SUITE("judge", every_half_survives_a_round_trip, halves_round_to_nearest_even,
           a_bfloat_is_the_top_of_a_float, fp8_rounds_to_nearest_even_and_saturates,
           poison_is_nan_as_fp8_and_as_bfloat, poison_is_nan_and_never_the_answer,
           patterns_take_modifiers_in_any_order, patterns_name_special_registers,
           a_guess_is_near_or_absent, advice_follows_only_its_error,
           printed_text_cannot_drive_a_terminal)
