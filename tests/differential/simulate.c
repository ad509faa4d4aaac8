/* Runs one case on the simulator, from its PTX text. */
#include "cases.h"
#include "sim/sim.h"

uint64_t *case_simulate(const Case *test, const uint64_t *in, bool checks, char **problem)
{
    g_autoptr(GString) text = g_string_new(MODULE_HEAD);
    g_autoptr(GError) error = NULL;

    case_append_kernel(test, "test", text);
    PtxModule *ptx = ptx_parse(text->str, text->len, NULL, &error);
    if (!ptx) {
        *problem = g_strdup(error->message);
        return NULL;
    }

    size_t in_size = case_slots(test, test->inputs) * sizeof(uint64_t);
    size_t out_size = case_slots(test, test->outputs) * sizeof(uint64_t);
    uint32_t block = MIN(test->threads, BLOCK_THREADS);
    Sim *sim = sim_new(
        &(SimOptions){.checks = checks, .memory_limit = 1 << 24, .instruction_budget = 10000000});
    SimObject *from = sim_allocate(sim, in_size, NULL, "in");
    SimObject *to = sim_allocate(sim, out_size, NULL, "out");
    SimObject *own = sim_allocate(sim, (size_t)test->threads * 16, NULL, "own");

    sim_write(sim, from, 0, in, in_size);
    sim_fill(sim, to, 0, 0, out_size);
    SimOutcome outcome =
        sim_launch(sim, &(SimLaunch){
                            .kernel = sim_find_kernel(sim_load(sim, &ptx, 1), "test"),
                            .grid = {test->threads / block, 1, 1},
                            .block = {block, 1, 1},
                            .params = (uint64_t[]){from->address, to->address, own->address},
                        });
    uint64_t *out = outcome == SIM_COMPLETED ? g_memdup2(to->bytes, out_size) : NULL;
    if (!out)
        *problem = outcome == SIM_UNSUPPORTED ? g_strdup("not supported")
                                              : g_strdup_printf("ended with outcome %d", outcome);
    sim_destroy(sim);
    return out;
}
