/* Samples textures of every shape, format, filter and address mode at seeded coordinates, and
 * prints a digest for each. An argument names a file that gets the samples in full. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call)                                                               \
    do {                                                                          \
        cudaError_t status = (call);                                              \
        if (status != cudaSuccess) {                                              \
            fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorName(status)); \
            exit(1);                                                              \
        }                                                                         \
    } while (0)

enum { WIDTH = 7, HEIGHT = 5, DEPTH = 3, SAMPLES = 512 };
enum Shape { LINEAR, ROW, PLANE, PITCHED, VOLUME, ROWS, PLANES, GATHER, SHAPES };
static const char *const shape_names[] = {"linear", "1d",         "2d",         "pitched",
                                          "3d",     "1d-layered", "2d-layered", "gather"};

struct Format {
    const char *name;
    int bits, channels;
    cudaChannelFormatKind kind;
    cudaTextureReadMode read;
};

/* Each channel of "weights" is 1 in one corner of a cell, so that it shows that corner's weight. */
static const Format formats[] = {
    {"weights", 32, 4, cudaChannelFormatKindFloat, cudaReadModeElementType},
    {"f32x4", 32, 4, cudaChannelFormatKindFloat, cudaReadModeElementType},
    {"f32", 32, 1, cudaChannelFormatKindFloat, cudaReadModeElementType},
    {"f16x2", 16, 2, cudaChannelFormatKindFloat, cudaReadModeElementType},
    {"unorm8x4", 8, 4, cudaChannelFormatKindUnsigned, cudaReadModeNormalizedFloat},
    {"snorm8x4", 8, 4, cudaChannelFormatKindSigned, cudaReadModeNormalizedFloat},
    {"unorm16", 16, 1, cudaChannelFormatKindUnsigned, cudaReadModeNormalizedFloat},
    {"snorm16x2", 16, 2, cudaChannelFormatKindSigned, cudaReadModeNormalizedFloat},
    {"u8", 8, 1, cudaChannelFormatKindUnsigned, cudaReadModeElementType},
    {"s16x2", 16, 2, cudaChannelFormatKindSigned, cudaReadModeElementType},
    {"s32x4", 32, 4, cudaChannelFormatKindSigned, cudaReadModeElementType},
};

__host__ __device__ static uint32_t scramble(uint32_t x)
{
    x = (x + 1) * 0x9e3779b1u;
    x = (x ^ x >> 15) * 0x85ebca6bu;
    return x ^ x >> 13;
}

/* From one size before the texture to one beyond it; every fourth lies on a quarter of a texel. */
__device__ static float coordinate(uint32_t sample, int axis, int size, bool normalized)
{
    uint32_t random = scramble(3 * sample + axis);
    float texels = sample % 4 == 0   ? (int)(random % (12 * size)) * 0.25f - size
                   : sample % 4 == 1 ? (int)(random % (3 * size << 16)) / 65536.0f - size
                                     : (int)(random % (size << 16)) / 65536.0f;
    return normalized ? texels / size : texels;
}

template <class Texel>
__global__ void sample(cudaTextureObject_t texture, Shape shape, bool normalized, Texel *out)
{
    int i = threadIdx.x, layer = i % (DEPTH + 1);
    float x = coordinate(i, 0, WIDTH, normalized), y = coordinate(i, 1, HEIGHT, normalized);
    float z = coordinate(i, 2, DEPTH, normalized);

    if (shape == LINEAR)
        out[i] = tex1Dfetch<Texel>(texture, i % (WIDTH + 4) - 2);
    else if (shape == ROW)
        out[i] = tex1D<Texel>(texture, x);
    else if (shape == VOLUME)
        out[i] = tex3D<Texel>(texture, x, y, z);
    else if (shape == ROWS)
        out[i] = tex1DLayered<Texel>(texture, x, layer);
    else if (shape == PLANES)
        out[i] = tex2DLayered<Texel>(texture, x, y, layer);
    else if (shape == GATHER)
        out[i] =
            i % 2 ? tex2Dgather<Texel>(texture, x, y, 0) : tex2Dgather<Texel>(texture, x, y, 1);
    else
        out[i] = tex2D<Texel>(texture, x, y);
}

static void fill(const Format *format, unsigned char *texels)
{
    int size = format->bits / 8;

    for (int i = 0; i < WIDTH * HEIGHT * DEPTH * format->channels; i++) {
        uint32_t bits = scramble(i + 7777);
        int at = i / 4, corner = at % WIDTH % 2 + at / WIDTH % HEIGHT % 2 * 2;
        float value = format == formats ? i % 4 == corner && at / (WIDTH * HEIGHT) % 2 == 0
                                        : (int32_t)bits / 1048576.0f;
        if (format->kind == cudaChannelFormatKindFloat && size == 4)
            memcpy(&bits, &value, sizeof(bits));
        else if (format->kind == cudaChannelFormatKindFloat)
            bits = (bits & 0x8fff) | 0x4000;
        memcpy(texels + i * size, &bits, size);
    }
}

static cudaResourceDesc make_resource(Shape shape, const Format *format)
{
    static unsigned char texels[WIDTH * HEIGHT * DEPTH * 16];
    int bits = format->bits, channels = format->channels;
    cudaChannelFormatDesc desc =
        cudaCreateChannelDesc(bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0,
                              channels > 2 ? bits : 0, format->kind);
    size_t row = WIDTH * channels * bits / 8, pitch;
    cudaResourceDesc resource = {};

    fill(format, texels);
    if (shape == LINEAR || shape == PITCHED) {
        void *memory;
        CHECK(cudaMallocPitch(&memory, &pitch, row, HEIGHT));
        CHECK(cudaMemcpy2D(memory, pitch, texels, row, row, HEIGHT, cudaMemcpyHostToDevice));
        resource.resType = shape == LINEAR ? cudaResourceTypeLinear : cudaResourceTypePitch2D;
        if (shape == LINEAR)
            resource.res.linear = {memory, desc, row};
        else
            resource.res.pitch2D = {memory, desc, WIDTH, HEIGHT, pitch};
        return resource;
    }

    bool layered = shape == ROWS || shape == PLANES;
    size_t height = shape == ROW || shape == ROWS ? 0 : HEIGHT;
    size_t depth = layered || shape == VOLUME ? DEPTH : 0;
    cudaMemcpy3DParms copy = {};
    CHECK(cudaMalloc3DArray(&copy.dstArray, &desc, make_cudaExtent(WIDTH, height, depth),
                            layered           ? cudaArrayLayered
                            : shape == GATHER ? cudaArrayTextureGather
                                              : cudaArrayDefault));
    copy.extent = make_cudaExtent(WIDTH, height ? height : 1, depth ? depth : 1);
    copy.srcPtr = make_cudaPitchedPtr(texels, row, WIDTH, copy.extent.height);
    copy.kind = cudaMemcpyHostToDevice;
    CHECK(cudaMemcpy3D(&copy));
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = copy.dstArray;
    return resource;
}

static bool is_integer(const Format *format)
{
    return format->kind != cudaChannelFormatKindFloat && format->read == cudaReadModeElementType;
}

/* The bits of `variant` are the address mode, normalised coordinates and linear filtering. */
static void sample_variant(const cudaResourceDesc *resource, Shape shape, const Format *format,
                           int variant, void *out)
{
    cudaTextureDesc desc = {};
    cudaTextureObject_t texture;

    for (int axis = 0; axis < 3; axis++)
        desc.addressMode[axis] = (cudaTextureAddressMode)(variant % 4);
    desc.normalizedCoords = variant / 4 % 2;
    desc.filterMode = variant / 8 ? cudaFilterModeLinear : cudaFilterModePoint;
    desc.readMode = format->read;
    CHECK(cudaCreateTextureObject(&texture, resource, &desc, NULL));
    if (is_integer(format))
        sample<<<1, SAMPLES>>>(texture, shape, desc.normalizedCoords, (int4 *)out);
    else
        sample<<<1, SAMPLES>>>(texture, shape, desc.normalizedCoords, (float4 *)out);
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaDestroyTextureObject(texture));
}

static void print_digests(Shape shape, const Format *format, void *out, FILE *raw)
{
    cudaResourceDesc resource = make_resource(shape, format);
    int variants = shape == LINEAR ? 1 : is_integer(format) ? 8 : 16;

    printf("%s %s:", shape_names[shape], format->name);
    for (int variant = 0; variant < variants; variant++) {
        uint32_t samples[SAMPLES * 4], digest = 0;
        sample_variant(&resource, shape, format, variant, out);
        CHECK(cudaMemcpy(samples, out, sizeof(samples), cudaMemcpyDeviceToHost));
        for (int i = 0; i < SAMPLES * 4; i++)
            digest = scramble(digest ^ samples[i]);
        printf(" %04x", digest >> 16);
        if (raw)
            fwrite(samples, sizeof(samples), 1, raw);
    }
    printf("\n");
    if (resource.resType == cudaResourceTypeArray)
        CHECK(cudaFreeArray(resource.res.array.array));
    else
        CHECK(cudaFree(shape == LINEAR ? resource.res.linear.devPtr : resource.res.pitch2D.devPtr));
}

int main(int argc, char **argv)
{
    FILE *raw = argc > 1 ? fopen(argv[1], "wb") : NULL;
    void *out;

    CHECK(cudaMalloc(&out, SAMPLES * sizeof(float4)));
    for (int shape = 0; shape < SHAPES; shape++)
        for (size_t i = 0; i < sizeof(formats) / sizeof(*formats); i++)
            print_digests((Shape)shape, &formats[i], out, raw);
    CHECK(cudaFree(out));
    return argc > 1 && (!raw || fclose(raw) != 0);
}
