// A language model on your own kernels. The lesson is in README.md.

#include "gpt2.h"

// TODO: kernels for the embedding, norm, linear, attention and the logits.

extern "C" void gpt2(const float *weights, float *cache, float *scratch, float *logits, int token,
                     int position, int layers, int width, int vocabulary)
{
    // TODO: embed the token, with the tables of find_ends(weights, layers, width).
    for (int l = 0; l < layers; l++) {
        // TODO: attention, then the small network, with find_layer(weights, l, width).
    }
    // TODO: the final norm, and the logits.
}
