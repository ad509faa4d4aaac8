/* Breadth-first search of a random graph. The sizes are its vertices and their mean degree. */
#include "../measure.cuh"

#include <random>
#include <vector>

enum { SOURCE = 0 };

static void *on_device(const std::vector<int> &values)
{
    void *copy = case_alloc(values.size() * sizeof(int));
    REQUIRE(cudaMemcpy(copy, values.data(), values.size() * sizeof(int), cudaMemcpyHostToDevice));
    return copy;
}

static std::vector<int> search(const std::vector<int> &starts, const std::vector<int> &targets)
{
    std::vector<int> levels(starts.size() - 1, -1), queue = {SOURCE};
    levels[SOURCE] = 0;
    for (size_t next = 0; next < queue.size(); next++) {
        int v = queue[next];
        for (int edge = starts[v]; edge < starts[v + 1]; edge++) {
            if (levels[targets[edge]] < 0) {
                levels[targets[edge]] = levels[v] + 1;
                queue.push_back(targets[edge]);
            }
        }
    }
    return levels;
}

static void prepare(Problem *problem, Data)
{
    int n = problem->size[0], degree = problem->size[1];
    std::mt19937 random;
    std::vector<int> starts = {0}, targets;
    for (int v = 0; v < n; v++) {
        for (unsigned edges = v == SOURCE ? degree : random() % (2 * degree + 1); edges > 0;
             edges--)
            targets.push_back((int)(random() % n));
        starts.push_back((int)targets.size());
    }
    set_inputs(problem, on_device(starts), on_device(targets));
    problem->expected = on_device(search(starts, targets));
    problem->output_bytes = n * sizeof(int);
    problem->work = (2.0 + degree) * n * sizeof(int);
}

static void call(EntryPoint entry, const Problem *p)
{
    call_with(entry, p->input[0], p->input[1], (int)SOURCE, p->output, p->size[0]);
}

static const Case cases[] = {
    {"100000 vertices, 3 edges each", {100000, 3}, DATA_UNIFORM},
    {"100000 vertices, 30 edges each", {100000, 30}, DATA_UNIFORM},
    {},
};

const Workload workload = {
    LIMIT_MEMORY, cases, "cudaMemcpy", device_copy, prepare, call, check_exactly<int>,
};
