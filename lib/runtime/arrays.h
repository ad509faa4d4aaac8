/* A CUDA array is an ordinary allocation of rows, one after another. */
#ifndef WARPSCHOOL_RUNTIME_ARRAYS_H
#define WARPSCHOOL_RUNTIME_ARRAYS_H

#include "runtime/standin.h"
#include "sim/texture.h"

#define UNUSUAL_FORMATS "a compressed, planar or pre-normalised channel format"

struct cudaArray {
    uint64_t address;
    struct cudaChannelFormatDesc format;
    struct cudaExtent extent; /* as it was asked for, so height and depth may be 0 */
    unsigned flags;
    cudaMipmappedArray_t mipmap; /* that it is a level of, or NULL */
    struct cudaArray *next;
};

struct cudaMipmappedArray {
    unsigned count;
    cudaArray_t levels[TEXTURE_LEVELS];
};

/* ---- arrays.c ---- */

/* The channels of a format, or 0 if no texture can have it. */
unsigned format_channels(const struct cudaChannelFormatDesc *format);
size_t format_bytes(const struct cudaChannelFormatDesc *format);

int array_new(const char *api, cudaArray_t *out, const struct cudaChannelFormatDesc *format,
              struct cudaExtent extent, unsigned flags);
int array_free(const char *api, cudaArray_t array);
bool array_exists(cudaArray_const_t array);
bool mipmap_exists(cudaMipmappedArray_const_t mipmap);
struct cudaPitchedPtr array_rows(cudaArray_const_t array);

/* Rewrites a copy from or to arrays as one between rows of bytes. */
int copy_without_arrays(const char *api, struct cudaMemcpy3DParms *copy);

/* The same, for a copy whose positions and extent are in bytes already. */
int replace_arrays(const char *api, struct cudaMemcpy3DParms *copy);

/* ---- mipmaps.c ---- */

int mipmap_new(const char *api, cudaMipmappedArray_t *out,
               const struct cudaChannelFormatDesc *format, struct cudaExtent extent,
               unsigned levels, unsigned flags);
int mipmap_level(const char *api, cudaArray_t *out, cudaMipmappedArray_const_t mipmap,
                 unsigned level);
int mipmap_free(const char *api, cudaMipmappedArray_t mipmap);

/* ---- textures.c ---- */

/* The driver is lenient: it reads as they are any elements that cannot be normalised. */
int texture_new(const char *api, unsigned long long *handle,
                const struct cudaResourceDesc *resource, const struct cudaTextureDesc *how,
                bool has_view, bool is_lenient);
int surface_new(const char *api, unsigned long long *handle,
                const struct cudaResourceDesc *resource);

#endif
