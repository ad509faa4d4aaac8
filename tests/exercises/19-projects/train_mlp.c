#include "basics.h"
#include "oracle.c"

static Dense draw_layer(const char *weights, const char *biases, int inputs, int outputs)
{
    Dense layer = {INPUT(float, weights, inputs, outputs), INPUT(float, biases, outputs), inputs,
                   outputs};
    fill_random(layer.weights, -sqrt(3.0 / inputs), sqrt(3.0 / inputs));
    return layer;
}

static void expect_trained(Dense layer, double allowed)
{
    within(in_out(layer.weights), allowed, 4 * FLOAT_ROUNDING);
    within(in_out(layer.biases), allowed, 4 * FLOAT_ROUNDING);
}

static void host_only_launches(void)
{
    size_t count;
    const Operation *log = operations(&count), *last = last_operation(OP_LAUNCH);
    int waits = 0, allocations = 0;
    bool has_launched = false;
    for (const Operation *op = log; last && op < last; op++) {
        has_launched |= op->kind == OP_LAUNCH;
        waits += has_launched && (op->kind == OP_SYNCHRONIZE || op->kind == OP_COPY_TO_HOST);
        allocations += has_launched && op->kind == OP_ALLOCATE;
    }
    at_most((Measure){.value = waits, .what = "waits between launches"}, 0,
            "Launches in one stream run in order, so the host need not wait. Keep the loss on the "
            "device.");
    at_most((Measure){.value = allocations, .what = "allocations after the first launch"}, 0,
            "Allocate once, before the loop.");
    at_most(counted(LEAKED_ALLOCATIONS), 0, "Free what you allocated.");
}

SUITE("n=6 batch=6 inputs=4 hidden=5 classes=3 steps=1",
      "n=15 batch=5 inputs=3 hidden=7 classes=4 steps=5",
      "n=1 batch=1 inputs=1 hidden=1 classes=2 steps=2",
      "n=74 batch=37 inputs=17..23 hidden=33..45 classes=33..40 steps=2",
      "n=8 batch=8 inputs=3 hidden=4 classes=4 steps=2 extreme",
      "n=4 batch=4 inputs=3 hidden=6 classes=3 steps=2 low saturated",
      "n=64 batch=64 inputs=64 hidden=64 classes=4 steps=2 budget",
      LARGE("n=4000 batch=2000 inputs=3 hidden=9 classes=100 steps=2"),
      LARGE("n=3 batch=3 inputs=5 hidden=2000 classes=3 steps=1"),
      LARGE("n=3 batch=3 inputs=2000 hidden=40 classes=3 steps=1"))
{
    int n = case_size("n"), batch = case_size("batch"), steps = case_size("steps");
    int inputs = case_size("inputs"), hidden = case_size("hidden"), classes = case_size("classes");
    const float rate = (float)random_real(0.4, 0.5);
    float *x = INPUT(float, "x", n, inputs);
    int *labels = INPUT(int, "labels", n);
    float *losses = OUTPUT(float, "losses", steps);
    Dense first = draw_layer("w1", "b1", inputs, hidden);
    Dense second = draw_layer("w2", "b2", hidden, classes);
    for (int r = 0; r < n; r++)
        labels[r] = r == 0 ? classes - 1 : random_int(0, classes - 1);
    for (int c = 0; case_has("extreme") && c < classes; c++)
        second.biases[c] += c % 2 ? -150 : 150;
    for (int c = 0; case_has("low") && c < classes; c++)
        second.biases[c] -= 150;
    for (int j = 0; case_has("saturated") && j < 2; j++)
        first.biases[j] += j ? -150 : 150;

    /* Float rounding comes to about 1e-6, and a step to 1e-2 or more. */
    const double allowed = 5e-4;
    expect_trained(first, allowed);
    expect_trained(second, allowed);
    within(losses, allowed, sum_tolerance(batch, 1));
    for (int step = 0; step < steps; step++) {
        size_t row = step * batch % n;
        losses[step] =
            (float)train_step(x + row * inputs, labels + row, first, second, batch, rate);
    }
    CALL(x, labels, first.weights, first.biases, second.weights, second.biases, losses, n, inputs,
         hidden, classes, batch, steps, rate);

    if (case_has("budget")) {
        host_only_launches();
        at_least(counted(GRID_THREADS), 512, "Give each element of a product a thread of its own.");
    }
}
