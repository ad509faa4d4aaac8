/* The memory system's rules, against what Nsight Compute counted on an H100. */
#include "observers/cost.h"
#include "configured.h"
#include "unit.h"

/* Lane i reaches element (i / group) * stride + offset. */
static Request pattern(PtxSpace space, uint32_t size, uint32_t stride, uint32_t offset,
                       uint32_t group)
{
    Request request = {.space = space, .kind = SIM_LOAD, .size = size, .lanes = ALL_LANES};
    for (uint32_t lane = 0; lane < LANES; lane++)
        request.addresses[lane] = (uint64_t)(lane / group * stride + offset) * size;
    return request;
}

static uint32_t size_of(const char *type)
{
    static const char *const types[] = {"char", "short", "float", "double", "float4"};
    uint32_t power = 0;
    while (power < G_N_ELEMENTS(types) && !g_str_equal(types[power], type))
        power++;
    return 1U << power;
}

START_TEST(every_measured_figure_follows_from_the_rules)
{
    enum { TYPE, STRIDE, OFFSET, GROUP, SECTORS, WAVEFRONTS, FIELDS };
    g_autofree char *text = NULL;
    ck_assert(
        g_file_get_contents(WS_SRCDIR "/tests/unit/access_patterns_h100.tsv", &text, NULL, NULL));
    g_auto(GStrv) rows = g_strsplit(g_strchomp(text), "\n", -1);
    ck_assert_uint_eq(g_strv_length(rows), 21);
    for (char **row = rows + 1; *row; row++) {
        g_auto(GStrv) fields = g_strsplit(*row, "\t", FIELDS);
        uint32_t n[FIELDS];
        for (int i = STRIDE; i < FIELDS; i++)
            n[i] = (uint32_t)g_ascii_strtoull(fields[i], NULL, 10);
        Request request =
            pattern(PTX_GLOBAL, size_of(fields[TYPE]), n[STRIDE], n[OFFSET], n[GROUP]);
        ck_assert_msg(request_cost(&request).actual == n[SECTORS], "sectors of %s", *row);
        request.space = PTX_SHARED;
        ck_assert_msg(request_cost(&request).actual == n[WAVEFRONTS], "wavefronts of %s", *row);
    }
}
END_TEST

START_TEST(width_is_no_conflict)
{
    Request dense = pattern(PTX_SHARED, 16, 1, 0, 1);
    Request strided = pattern(PTX_SHARED, 16, 2, 0, 1);
    ck_assert_uint_eq(request_cost(&dense).ideal, 4);
    ck_assert_uint_eq(request_cost(&strided).ideal, 4);
    strided.lanes = 0x0f;
    ck_assert_uint_eq(request_cost(&strided).actual, 1);
}
END_TEST

START_TEST(the_order_of_lanes_costs_nothing)
{
    Request request = pattern(PTX_GLOBAL, 4, 1, 0, 1);
    for (uint32_t lane = 0; lane < LANES; lane++)
        request.addresses[lane] = (uint64_t)(lane * 13 % LANES) * 4;
    ck_assert_uint_eq(request_cost(&request).actual, 4);
    request.space = PTX_SHARED;
    ck_assert_uint_eq(request_cost(&request).actual, 1);
}
END_TEST

START_TEST(constant_local_and_atomic_requests)
{
    Request constant = pattern(PTX_CONST, 4, 1, 0, 8);
    ck_assert_uint_eq(request_cost(&constant).actual, 4);
    Request same_index = pattern(PTX_LOCAL, 4, 0, 5, 1);
    Request own_index = pattern(PTX_LOCAL, 4, 1, 0, 1);
    ck_assert_uint_eq(request_cost(&same_index).actual, 4);
    ck_assert_uint_eq(request_cost(&own_index).actual, 32);
    Request atomic = pattern(PTX_GLOBAL, 4, 1, 0, 16);
    atomic.kind = SIM_UPDATE;
    ck_assert_uint_eq(request_cost(&atomic).collisions, 30);
}
END_TEST

START_TEST(the_quick_path_agrees)
{
    for (PtxSpace space = PTX_GLOBAL; space < PTX_PARAM; space++) {
        for (uint32_t size = 1; size <= 16; size *= 2) {
            for (uint32_t offset = 0; offset < 9; offset++) {
                Request request = pattern(space, size, 1, offset, 1);
                uint32_t offsets[LANES];
                for (uint32_t lane = 0; lane < LANES; lane++)
                    offsets[lane] = (uint32_t)request.addresses[lane];
                SimObject object = {.space = space};
                Cost quick = dense_cost(&(SimAccess){
                    .object = &object, .lanes = ALL_LANES, .size = size, .offsets = offsets});
                Cost slow = request_cost(&request);
                ck_assert_mem_eq(&quick, &slow, sizeof quick);
            }
        }
    }
}
END_TEST

UNIT_SUITE("cost", every_measured_figure_follows_from_the_rules, width_is_no_conflict,
           the_order_of_lanes_costs_nothing, constant_local_and_atomic_requests,
           the_quick_path_agrees)
