/* libwarpschool's seeded data and comparisons. */
#include "helper/warpschool.h"
#include "unit.h"

#include <math.h>

START_TEST(bits_are_splitmix64)
{
    WsRandom random = ws_random_new(0, "");
    ck_assert_uint_eq(ws_random_bits(&random), 0xe220a8397b1dcdaf);
    ck_assert_uint_eq(ws_random_bits(&random), 0x6e789e6aa1b965f4);
}
END_TEST

static uint64_t first_bits(uint64_t seed, const char *name)
{
    WsRandom random = ws_random_new(seed, name);
    return ws_random_bits(&random);
}

START_TEST(seed_and_name_choose_the_stream)
{
    ck_assert_uint_eq(first_bits(7, "ab"), first_bits(7, "ab"));
    ck_assert_uint_ne(first_bits(7, "ab"), first_bits(8, "ab"));
    ck_assert_uint_ne(first_bits(7, "ab"), first_bits(7, "ba"));
}
END_TEST

START_TEST(ints_include_both_ends)
{
    WsRandom random = ws_random_new(1, "ints");
    int32_t values[300];
    int seen[3] = {0};
    ws_fill_ints(&random, values, G_N_ELEMENTS(values), -1, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        ck_assert(values[i] >= -1 && values[i] <= 1);
        seen[values[i] + 1]++;
    }
    ck_assert(seen[0] > 60 && seen[1] > 60 && seen[2] > 60);
    ck_assert_int_ne(ws_random_int(&random, INT32_MIN, INT32_MAX),
                     ws_random_int(&random, INT32_MIN, INT32_MAX));
}
END_TEST

START_TEST(floats_exclude_the_top)
{
    WsRandom random = ws_random_new(1, "floats");
    for (int i = 0; i < 100; i++)
        ck_assert_float_eq(ws_random_float(&random, 1, nextafterf(1, 2)), 1);
}
END_TEST

START_TEST(nan_and_infinity_pass_no_tolerance)
{
    WsTolerance anything = {INFINITY, 1};
    ck_assert(!ws_close(NAN, 1, anything));
    ck_assert(!ws_close(NAN, NAN, anything));
    ck_assert(!ws_close(INFINITY, 1, anything));
    ck_assert(!ws_close(1, INFINITY, anything));
    ck_assert(ws_close(INFINITY, INFINITY, (WsTolerance){0, 0}));
}
END_TEST

START_TEST(comparisons_count_and_locate)
{
    const float got[] = {1, 2.5f, 100.5f, NAN};
    const double expected[] = {1, 2, 100, 4};
    WsComparison floats = ws_compare_floats(got, expected, 4, (WsTolerance){0, 0.01});
    ck_assert_uint_eq(floats.mismatches, 2);
    ck_assert_uint_eq(floats.first, 1);

    WsComparison bytes = ws_compare_exact("aabbcc", "aabbcd", 3, 2);
    ck_assert_uint_eq(bytes.mismatches, 1);
    ck_assert_uint_eq(bytes.first, 2);
    ck_assert_uint_eq(ws_compare_exact("ab", "ab", 2, 1).first, 2);
}
END_TEST

START_TEST(sum_bound_admits_the_worst_order_but_no_lost_term)
{
    /* Added to 1 in turn, every one of these is rounded away. */
    enum { TERMS = 1000 };
    float sum = 1;
    for (int i = 1; i < TERMS; i++)
        sum += 0x1p-24f;
    double exact = 1 + (TERMS - 1) * 0x1p-24;
    ck_assert(ws_close(sum, exact, (WsTolerance){ws_sum_error_bound(TERMS, exact), 0}));
    ck_assert(!ws_close(TERMS - 1, TERMS, (WsTolerance){ws_sum_error_bound(TERMS, TERMS), 0}));
}
END_TEST

UNIT_SUITE("helper", bits_are_splitmix64, seed_and_name_choose_the_stream, ints_include_both_ends,
           floats_exclude_the_top, nan_and_infinity_pass_no_tolerance, comparisons_count_and_locate,
           sum_bound_admits_the_worst_order_but_no_lost_term)
