/* engines [FIRST-SEED COUNT]: every fast path gives the values, findings and counters of the plain
 * way to run. Speaks TAP. */
#include "memory_kernels.h"

#include "base/files.h"
#include "configured.h"
#include "observers/counters.h"
#include "observers/races.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { USUAL_COUNT = 14, LAUNCHES = 2 };

typedef struct {
    const char *engine;
    uint32_t threads;
    bool compiles;
} Way;

static const Way plain = {"plain", 1, false};
static const Way fast_ways[] = {
    {"usual", 1, false}, {"eager", 3, false}, {"eager", 1, true}, {"eager", 3, true}};

/* Its load is compiled, and its guarded store is left to the interpreter. */
static const char half_compiled[] =
    ".version 7.0\n.target sm_80\n.address_size 64\n"
    ".visible .entry test(.param .u64 a, .param .u64 b, .param .u64 c, .param .u64 d) {\n"
    ".reg .pred p; .reg .u32 r<3>; .reg .u64 x;\n"
    "ld.param.u64 x, [c]; mov.u32 r0, %tid.x; mov.u32 r1, %ctaid.x; mov.u32 r2, %ntid.x;\n"
    "mad.lo.u32 r0, r1, r2, r0; mad.wide.u32 x, r0, 4, x;\n"
    "ld.global.u32 r1, [x]; add.u32 r1, r1, 1; setp.ne.u32 p, r1, 0; @p st.global.u32 [x], r1;\n"
    "ret; }\n";

/* The idle lanes of its one store lie beyond the end of the array. */
static const char overhanging[] =
    ".version 7.0\n.target sm_80\n.address_size 64\n"
    ".visible .entry test(.param .u64 a, .param .u64 b, .param .u64 c, .param .u64 d) {\n"
    ".reg .pred p; .reg .u32 r<3>; .shared .align 4 .u32 tile[22];\n"
    "mov.u32 r0, %tid.x; setp.ge.u32 p, r0, 22; @p bra end;\n"
    "mov.u32 r1, tile; mad.lo.u32 r1, r0, 4, r1; st.shared.u32 [r1], r0;\n"
    "end: ret; }\n";

static const char *cache;

static void describe_array(GString *out, const Sim *sim, const SimObject *array)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    g_autofree uint8_t *known = g_malloc(array->size);
    for (size_t i = 0; i < array->size; i++)
        known[i] = sim_byte_state(sim, array, i) == SIM_BYTE_DEFINED ? array->bytes[i] ^ 0x5a : 0;
    g_checksum_update(sum, known, (gssize)array->size);
    g_string_append_printf(out, "%s: %s\n", array->name, g_checksum_get_string(sum));
}

static void describe_counters(GString *out, const Counters *counters)
{
    const GPtrArray *kernels = counters_kernels(counters);
    Summary summary = kernel_summary(kernels->pdata[0]);
    for (PtxSpace space = PTX_GLOBAL; space < PTX_PARAM; space++) {
        Traffic traffic = summary_traffic(&summary, space);
        g_string_append_printf(out, "%s: %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
                               ptx_space_name(space), traffic.requests, traffic.bytes, traffic.cost,
                               traffic.collisions);
    }
}

static void make_arrays(Sim *sim, uint32_t seed, SimObject *arrays[ARRAYS])
{
    static const char *const names[ARRAYS] = {"'read'", "'written'", "'rewritten'", "'updated'"};
    g_autofree uint32_t *words = g_malloc(ARRAY_BYTES);
    for (uint32_t i = 0; i < ARRAY_BYTES / sizeof *words; i++)
        words[i] = (i + seed) * 2654435761U;
    for (int i = 0; i < ARRAYS; i++) {
        arrays[i] = sim_allocate(sim, ARRAY_BYTES, NULL, names[i]);
        if (i != WRITTEN)
            sim_write(sim, arrays[i], 0, words, ARRAY_BYTES);
    }
}

/* All that can be seen of a run. The seed chooses the launch and what watches it, too. */
static char *run(const char *text, uint32_t seed, Way way, bool checks)
{
    static const uint32_t block_sizes[] = {MOST_BLOCK_THREADS, 96, 64, 50, 128};
    uint32_t block = block_sizes[seed % G_N_ELEMENTS(block_sizes)];
    g_setenv("WARPSCHOOL_ENGINE", way.engine, true);
    Sim *sim = sim_new(&(SimOptions){.checks = checks,
                                     .threads = way.threads,
                                     .memory_limit = SIZE_MAX,
                                     .compiler = way.compiles ? WS_CUDA_HOST_COMPILER : NULL,
                                     .cache = cache});
    SimObserver *races = races_new();
    Counters *counters = seed % 3 == 0 ? counters_new(false) : NULL;
    if (checks)
        sim_observe(sim, races);
    if (counters)
        sim_observe(sim, counters_observer(counters));
    sim_set_schedule(sim,
                     (SimSchedule){.order = seed % 7 < 5 ? SIM_IN_ORDER : (SimOrder)(seed % 7 - 4),
                                   .seed = seed});

    g_autoptr(GError) error = NULL;
    PtxModule *ptx = ptx_parse(text, strlen(text), NULL, &error);
    g_assert_no_error(error);
    SimObject *arrays[ARRAYS];
    make_arrays(sim, seed, arrays);
    SimLaunch launch = {.kernel = sim_find_kernel(sim_load(sim, &ptx, 1), "test"),
                        .grid = {MOST_THREADS / 2 / block, 1, 1},
                        .block = {block, 1, 1},
                        .params = (uint64_t[]){arrays[0]->address, arrays[1]->address,
                                               arrays[2]->address, arrays[3]->address}};
    SimOutcome outcome = SIM_COMPLETED;
    for (int i = 0; i < LAUNCHES && outcome == SIM_COMPLETED; i++)
        outcome = sim_launch(sim, &launch);
    sim_check_result(sim, arrays[WRITTEN], 0, ARRAY_BYTES);

    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "outcome %d\n", outcome);
    const Findings *findings = sim_findings(sim);
    for (guint i = 0; i < findings->items->len; i++) {
        g_autofree char *finding = finding_format(findings->items->pdata[i], NULL, NULL);
        g_string_append(out, finding);
    }
    /* After a fault, nothing can read the device's memory. */
    for (int i = WRITTEN; outcome == SIM_COMPLETED && i < ARRAYS; i++)
        describe_array(out, sim, arrays[i]);
    if (counters)
        describe_counters(out, counters);
    sim_destroy(sim);
    races_free(races);
    g_clear_pointer(&counters, counters_free);
    return g_string_free(out, FALSE);
}

static void comment(const char *title, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        printf("# %s: %s\n", title, *line);
}

static bool way_agrees(const char *text, uint32_t seed, Way way, bool checks, const char *expected)
{
    g_autofree char *found = run(text, seed, way, checks);
    if (g_str_equal(found, expected) && !strstr(expected, "unsupported"))
        return true;
    printf("# %s, %u threads, %s, %s\n", way.engine, way.threads,
           way.compiles ? "compiled" : "interpreted", checks ? "checked" : "unchecked");
    comment("plain", expected);
    comment("fast", found);
    return false;
}

static bool agrees(const char *text, uint32_t seed, uint32_t *with_findings)
{
    g_autofree char *expected = run(text, seed, plain, true);
    bool errs = strstr(expected, "error: ") != NULL;
    *with_findings += errs;
    for (const Way *way = fast_ways; way < fast_ways + G_N_ELEMENTS(fast_ways); way++)
        if (!way_agrees(text, seed, *way, true, expected))
            return false;
    if (errs) /* unchecked, it has no one right result */
        return true;
    g_autofree char *unchecked = run(text, seed, plain, false);
    return way_agrees(text, seed, fast_ways[G_N_ELEMENTS(fast_ways) - 1], false, unchecked);
}

int main(int argc, char **argv)
{
    uint32_t first = argc == 3 ? (uint32_t)strtoul(argv[1], NULL, 10) : 1;
    uint32_t count = argc == 3 ? (uint32_t)strtoul(argv[2], NULL, 10) : USUAL_COUNT;
    g_autofree char *folder = g_dir_make_tmp("warpschool-engines-XXXXXX", NULL);
    cache = folder;
    uint32_t with_findings = 0;
    printf("1..%u\n", count + 3);
    for (uint32_t seed = first; seed < first + count; seed++) {
        g_autofree char *text = memory_kernel(seed);
        printf("%s - random kernel %u\n", agrees(text, seed, &with_findings) ? "ok" : "not ok",
               seed);
    }
    printf("%s - a compiled load and an interpreted store share an address\n",
           agrees(half_compiled, 1, &with_findings) ? "ok" : "not ok");
    printf("%s - idle lanes overhang a shared array\n",
           agrees(overhanging, 1, &with_findings) ? "ok" : "not ok");
    printf("%s - some of them make mistakes, and some do not\n# %u do\n",
           with_findings > 0 && with_findings < count ? "ok" : "not ok", with_findings);
    files_remove_tree(folder);
    return 0;
}
