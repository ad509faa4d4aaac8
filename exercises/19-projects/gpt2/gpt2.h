// Where each of GPT-2's tensors lies in the one array of weights. These functions only add to a
// pointer, so the host may call them on a device pointer.
#ifndef GPT2_H
#define GPT2_H

#include <stddef.h>

enum {
    HEAD = 64,      // floats in one head's query, key or value
    CONTEXT = 1024, // positions that have an embedding
    SCRATCH_FLOATS = 65536,
};

// Of a norm, `width` floats each. Of a linear map, a row-major matrix of inputs x outputs, and a
// bias for each output.
typedef struct {
    const float *weight, *bias;
} Affine;

typedef struct {
    Affine norm1;
    Affine qkv;     // width -> 3 * width
    Affine project; // width -> width
    Affine norm2;
    Affine expand; // width -> 4 * width
    Affine shrink; // 4 * width -> width
} Layer;

typedef struct {
    Affine final_norm;
    const float *positions; // CONTEXT x width
    const float *tokens;    // vocabulary x width
} Ends;

static inline size_t layer_floats(int width)
{
    return (size_t)width * (12 * width + 13);
}

static inline Affine take_affine(const float **next, int rows, int columns)
{
    Affine affine = {*next, *next + (size_t)rows * columns};
    *next = affine.bias + columns;
    return affine;
}

static inline Layer find_layer(const float *weights, int layer, int width)
{
    const float *next = weights + layer * layer_floats(width);
    Layer found;
    found.norm1 = take_affine(&next, 1, width);
    found.qkv = take_affine(&next, width, 3 * width);
    found.project = take_affine(&next, width, width);
    found.norm2 = take_affine(&next, 1, width);
    found.expand = take_affine(&next, width, 4 * width);
    found.shrink = take_affine(&next, 4 * width, width);
    return found;
}

static inline Ends find_ends(const float *weights, int layers, int width)
{
    const float *next = weights + layers * layer_floats(width);
    Ends found;
    found.final_norm = take_affine(&next, 1, width);
    found.positions = next;
    found.tokens = next + (size_t)CONTEXT * width;
    return found;
}

#endif
