/* The engine's launches, on small kernels in PTX: order, sampling, slices and waiting. */
#include "unit.h"

#include "sim/sim.h"

#include <string.h>

#define KERNEL(name, body)                                                     \
    ".visible .entry " name "(.param .u64 first, .param .u64 second) {\n"      \
    ".reg .pred p; .reg .u32 r<4>; .reg .u64 a, b, x;\n"                       \
    "ld.param.u64 a, [first]; ld.param.u64 b, [second]; mov.u32 r0, %tid.x;\n" \
    "mov.u32 r1, %ctaid.x; mov.u32 r2, %ntid.x; mad.lo.u32 r0, r1, r2, r0;\n" body "ret; }\n"
#define TAKE_TICKET                                               \
    "atom.global.add.u32 r1, [a], 1; mad.wide.u32 x, r0, 4, b;\n" \
    "add.u32 r1, r1, 1; st.global.u32 [x], r1;\n"

// clang-format off
static const char module_text[] =
    ".version 7.0\n.target sm_80\n.address_size 64\n"
    KERNEL("tickets", TAKE_TICKET)
    KERNEL("sides", "setp.eq.u32 p, r0, 0; @p bra ZERO;\n" TAKE_TICKET "bra END;\n"
                    "ZERO: " TAKE_TICKET "END:\n")
    KERNEL("collide", "st.global.u32 [a], r0;\n")
    KERNEL("wait", "AGAIN: ld.volatile.global.u32 r1, [a]; setp.eq.u32 p, r1, 0; @p bra AGAIN;\n"
                   "st.volatile.global.u32 [b], r1;\n")
    KERNEL("chain", "mad.wide.u32 x, r0, 4, a;\n"
                    "AGAIN: ld.volatile.global.u32 r1, [x]; setp.eq.u32 p, r1, 0; @p bra AGAIN;\n"
                    "add.u32 r1, r1, 1; st.volatile.global.u32 [x+4], r1;\n")
    /* Thread 0 takes locks 0 and 1, thread 1 locks 0 and 2, and threads 2 and 3 locks 1 and 2. */
    KERNEL("two_locks", "shr.u32 r1, r0, 1; mad.wide.u32 x, r1, 4, a;\n"
                        "min.u32 r1, r0, 1; mad.wide.u32 a, r1, 4, a;\n"
                        "LOW: atom.global.cas.b32 r1, [x], 0, 1; setp.ne.u32 p, r1, 0; @p bra LOW;\n"
                        "HIGH: atom.global.cas.b32 r1, [a+4], 0, 1; setp.ne.u32 p, r1, 0;\n"
                        "@p bra HIGH; red.global.add.u32 [b], 1;\n"
                        "atom.global.exch.b32 r1, [x], 0; atom.global.exch.b32 r1, [a+4], 0;\n")
    /* A chain in the order of tickets, which counts the reads that came too early. */
    KERNEL("queue", "atom.global.add.u32 r1, [b], 1; mad.wide.u32 x, r1, 4, a;\n"
                    "AGAIN: ld.volatile.global.u32 r1, [x]; add.u32 r3, r1, 1; setp.eq.u32 p, r1, 0;\n"
                    "@p red.global.add.u32 [b+4], 1; @p bra AGAIN;\n"
                    "st.volatile.global.u32 [x+4], r3;\n");
// clang-format on

enum { WORDS = 8192 };

static Sim *sim;
static SimModule *module;
static SimObject *first, *second;

static SimObject *cleared_array(size_t size)
{
    SimObject *array = sim_allocate(sim, size, NULL, "an array");
    sim_fill(sim, array, 0, 0, size);
    return array;
}

static void start(SimSchedule schedule)
{
    sim_destroy(sim);
    sim = sim_new(&(SimOptions){.checks = true, .memory_limit = SIZE_MAX});
    sim_set_schedule(sim, schedule);
    PtxModule *ptx = ptx_parse(module_text, strlen(module_text), NULL, NULL);
    module = sim_load(sim, &ptx, 1);
    first = cleared_array(WORDS * sizeof(uint32_t));
    second = cleared_array(WORDS * sizeof(uint32_t));
}

static SimRun *begin(const char *kernel, uint32_t blocks, uint32_t threads, uint64_t a, uint64_t b)
{
    return sim_begin(sim, &(SimLaunch){.kernel = sim_find_kernel(module, kernel),
                                       .grid = {blocks, 1, 1},
                                       .block = {threads, 1, 1},
                                       .params = (uint64_t[]){a, b}});
}

static void launch(const char *kernel, uint32_t blocks, uint32_t threads)
{
    SimRun *run = begin(kernel, blocks, threads, first->address, second->address);
    ck_assert_int_eq(sim_resume(run, SIM_WHOLE_LAUNCH), SIM_FINISHED);
    ck_assert_int_eq(sim_end(run), SIM_COMPLETED);
}

static uint32_t word(const SimObject *array, size_t index)
{
    return ((const uint32_t *)array->bytes)[index];
}

static void set_word(SimObject *array, size_t index, uint32_t value)
{
    sim_write(sim, array, index * sizeof value, &value, sizeof value);
}

START_TEST(blocks_warps_and_lanes_follow_the_order)
{
    for (SimOrder order = SIM_IN_ORDER; order <= SIM_REVERSED; order++) {
        start((SimSchedule){.order = order});
        launch("tickets", 5, 70);
        for (uint32_t i = 0; i < 350; i++)
            ck_assert_uint_eq(word(second, i), order == SIM_IN_ORDER ? i + 1 : 350 - i);
        launch("collide", 1, 32);
        ck_assert_uint_eq(word(first, 0), order == SIM_IN_ORDER ? 31 : 0);
        set_word(first, 0, 0);
        launch("sides", 1, 2);
        ck_assert_uint_eq(word(second, 0), order == SIM_IN_ORDER ? 2 : 1);
    }
}
END_TEST

START_TEST(a_shuffle_runs_each_thread_once_and_depends_on_its_seed)
{
    static uint32_t tickets[3][350];
    for (uint64_t i = 0; i < 3; i++) {
        start((SimSchedule){.order = SIM_SHUFFLED, .seed = i / 2});
        launch("tickets", 5, 70);
        ck_assert_uint_eq(word(first, 0), 350);
        memcpy(tickets[i], second->bytes, sizeof tickets[i]);
        for (uint32_t thread = 0; thread < 350; thread++)
            ck_assert_uint_ne(tickets[i][thread], 0);
    }
    ck_assert_mem_eq(tickets[0], tickets[1], sizeof *tickets);
    ck_assert_mem_ne(tickets[0], tickets[2], sizeof *tickets);
}
END_TEST

START_TEST(a_block_may_wait_for_an_earlier_one_in_any_order)
{
    for (SimOrder order = SIM_IN_ORDER; order <= SIM_SHUFFLED; order++) {
        start((SimSchedule){.order = order});
        set_word(first, 0, 1);
        launch("chain", 5000, 1);
        ck_assert_uint_eq(word(first, 5000), 5001);
    }
}
END_TEST

START_TEST(lanes_that_hold_locks_go_on_while_others_spin_in_two_loops)
{
    for (SimOrder order = SIM_IN_ORDER; order <= SIM_SHUFFLED; order++) {
        start((SimSchedule){.order = order});
        launch("two_locks", 1, 4);
        ck_assert_uint_eq(word(second, 0), 4);
    }
}
END_TEST

START_TEST(shuffled_blocks_overlap_where_they_could_wait_for_each_other)
{
    for (SimOrder order = SIM_IN_ORDER; order <= SIM_SHUFFLED; order++) {
        start((SimSchedule){.order = order});
        set_word(first, 0, 1);
        launch("queue", 40, 1);
        ck_assert_uint_eq(word(first, 40), 41);
        ck_assert_int_eq(word(second, 1) > 0, order == SIM_SHUFFLED);
    }
}
END_TEST

static SimRunState resume_in_slices(SimRun *run)
{
    SimRunState state = SIM_PAUSED;
    while (state == SIM_PAUSED)
        state = sim_resume(run, 1);
    return state;
}

START_TEST(launches_wait_for_the_host_and_for_each_other)
{
    start((SimSchedule){0});
    SimRun *late = begin("wait", 3, 64, first->address + 4, second->address);
    SimRun *early = begin("wait", 1, 1, first->address, first->address + 4);
    ck_assert_int_eq(sim_resume(late, 1), SIM_PAUSED);
    ck_assert_int_eq(resume_in_slices(late), SIM_WAITING);
    ck_assert_int_eq(resume_in_slices(early), SIM_WAITING);
    ck_assert_int_eq(resume_in_slices(late), SIM_WAITING);
    set_word(first, 0, 7);
    ck_assert_int_eq(resume_in_slices(early), SIM_FINISHED);
    ck_assert_int_eq(resume_in_slices(late), SIM_FINISHED);
    ck_assert_int_eq(sim_end(late), SIM_COMPLETED);
    ck_assert_int_eq(sim_end(early), SIM_COMPLETED);
    ck_assert_uint_eq(word(second, 0), 7);
    ck_assert_uint_eq(sim_findings(sim)->items->len, 0);
}
END_TEST

START_TEST(ending_a_waiting_launch_is_a_hang)
{
    start((SimSchedule){0});
    ck_assert_int_eq(sim_end(begin("wait", 1, 1, first->address, second->address)), SIM_CANCELLED);
    SimRun *run = begin("wait", 1, 1, first->address, second->address);
    ck_assert_int_eq(resume_in_slices(run), SIM_WAITING);
    ck_assert(!findings_has(sim_findings(sim), FINDING_HANG));
    ck_assert_int_eq(sim_end(run), SIM_HUNG);
    ck_assert(findings_has(sim_findings(sim), FINDING_HANG));
}
END_TEST

START_TEST(memory_may_be_freed_under_a_waiting_launch)
{
    start((SimSchedule){0});
    SimRun *run = begin("wait", 1, 32, first->address, second->address);
    ck_assert_int_eq(resume_in_slices(run), SIM_WAITING);
    sim_release(sim, second, (SourceLine){0});
    set_word(first, 0, 1);
    ck_assert_int_eq(resume_in_slices(run), SIM_FINISHED);
    sim_end(run);
    ck_assert(findings_has(sim_findings(sim), FINDING_USE_AFTER_FREE));
}
END_TEST

static GArray *choose_ten(const SimLaunch *launch, G_GNUC_UNUSED void *data)
{
    return sim_spread_blocks(launch->grid, 10, 1);
}

START_TEST(a_sample_reaches_both_ends_of_a_huge_array)
{
    const size_t count = (size_t)1 << 30;
    start((SimSchedule){.choose_blocks = choose_ten});
    second = cleared_array(count * sizeof(uint32_t));
    launch("tickets", count / 256, 256);
    ck_assert_uint_eq(word(first, 0), 2560);
    ck_assert_uint_eq(word(second, 0), 1);
    ck_assert_uint_eq(word(second, count - 1), 2560);
    ck_assert_int_eq(sim_byte_state(sim, second, count), SIM_BYTE_DEFINED);
    ck_assert_ptr_nonnull(sim_allocate(sim, 64 * count, NULL, "64 GiB"));
}
END_TEST

UNIT_SUITE("launches", blocks_warps_and_lanes_follow_the_order,
           a_shuffle_runs_each_thread_once_and_depends_on_its_seed,
           a_block_may_wait_for_an_earlier_one_in_any_order,
           lanes_that_hold_locks_go_on_while_others_spin_in_two_loops,
           shuffled_blocks_overlap_where_they_could_wait_for_each_other,
           launches_wait_for_the_host_and_for_each_other, ending_a_waiting_launch_is_a_hang,
           memory_may_be_freed_under_a_waiting_launch, a_sample_reaches_both_ends_of_a_huge_array)
