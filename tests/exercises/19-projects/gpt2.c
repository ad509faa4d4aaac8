#include "judge/suite.h"
#include "oracle.c"

/* The tensors are parts of one array, which find_layer gives as constant. */
static void draw(const float *tensor, int count, double centre, double reach)
{
    for (int i = 0; i < count; i++)
        ((float *)tensor)[i] = (float)(centre + reach * tensor[i]);
}

/* Scaled so that every vector in the model has elements of about 1. */
static void draw_linear(Affine affine, int inputs, int outputs)
{
    draw(affine.weight, inputs * outputs, 0, sqrt(3.0 / inputs));
    draw(affine.bias, outputs, 0, 0.5);
}

static void draw_norm(Affine affine, int width)
{
    draw(affine.weight, width, 1, 0.5);
    draw(affine.bias, width, 0, 0.5);
}

static void draw_weights(float *weights, int layers, int width, int vocabulary)
{
    for (int l = 0; l < layers; l++) {
        Layer layer = find_layer(weights, l, width);
        draw_norm(layer.norm1, width);
        draw_linear(layer.qkv, width, 3 * width);
        draw_linear(layer.project, width, width);
        draw_norm(layer.norm2, width);
        draw_linear(layer.expand, width, 4 * width);
        draw_linear(layer.shrink, 4 * width, width);

        /* One large product moves all of a head's scores far up, or far down. */
        for (int i = 0; case_has("extreme") && i < width; i += HEAD) {
            ((float *)layer.qkv.bias)[i] = i / HEAD % 2 ? -36 : 36;
            ((float *)layer.qkv.bias)[width + i] = 36;
        }
        /* Far out, gelu is 0 or its argument, and an exponential of it overflows. */
        for (int i = 0; case_has("extreme") && i < 2; i++)
            ((float *)layer.expand.bias)[i] = i ? -20 : 20;
    }
    /* Faint embeddings have a variance near the norm's 1e-5. */
    Ends ends = find_ends(weights, layers, width);
    double reach = case_has("faint") ? 0.004 : sqrt(3.0 / width);
    draw_norm(ends.final_norm, width);
    draw(ends.positions, CONTEXT * width, reach / 2, reach);
    draw(ends.tokens, vocabulary * width, 0, reach);
}

SUITE("layers=1 width=64 vocabulary=50 position=3",
      "layers=1 width=64 vocabulary=1 position=0 faint",
      "layers=2 width=128 vocabulary=33..90 position=33..70",
      "layers=1 width=128 vocabulary=7 position=5 extreme",
      "layers=1 width=64 vocabulary=800 position=1 budget",
      LARGE("layers=24 width=64 vocabulary=60000 position=2"),
      LARGE("layers=1 width=192 vocabulary=9 position=1023"),
      LARGE("layers=1 width=1024 vocabulary=9 position=2"))
{
    int layers = case_size("layers"), width = case_size("width");
    int vocabulary = case_size("vocabulary"), position = case_size("position");
    int token = random_int(vocabulary / 2, vocabulary - 1), row = layers * 2 * width;
    float *weights =
        INPUT(float, "weights",
              layers *(int64_t)layer_floats(width) + (2L + CONTEXT + vocabulary) * width);
    float *cache = INPUT(float, "cache", position + 1, layers, 2L * width);
    float *scratch = SCRATCH(float, "scratch", SCRATCH_FLOATS);

    draw_weights(weights, layers, width, vocabulary);
    fill_random(cache, -2, 2);
    for (int i = 0; case_has("extreme") && i < position * row; i += HEAD)
        cache[i] += i % (2 * width) < width ? 36 : 0;
    in_out(cache);
    float *logits = OUTPUT(float, "logits", vocabulary);
    gpt2(weights, cache, logits, token, position, layers, width, vocabulary);

    /* Float rounding comes to about 1e-5 here. This leaves room for approximate exp and tanh. */
    const double allowed = 2e-3;
    double *cache_errors = tolerances(cache);
    for (int i = 0; i < row; i++)
        cache_errors[position * row + i] = allowed;
    within(logits, allowed, 0);
    CALL(weights, cache, scratch, logits, token, position, layers, width, vocabulary);

    if (case_has("budget"))
        at_most(per(counted_in(GLOBAL_LOAD_SECTORS, weights),
                    (12.0 * layers * width + vocabulary) * width, "weight"),
                0.3,
                "Let neighbouring lanes read neighbouring weights: different outputs in a linear "
                "map, and one token's row in the logits.");
}
