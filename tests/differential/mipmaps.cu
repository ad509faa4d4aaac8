/* Samples mipmaps and cubemaps of every shape, under many settings, at seeded places and levels of
 * detail, and prints a digest for each. Gradients give a level only approximately, so some of those
 * levels are printed as numbers. An argument names a file that gets the samples in full. */
#include "../programs/check.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

enum { WIDTH = 13, HEIGHT = 9, DEPTH = 5, LAYERS = 2, FACES = 6, LEVELS = 4, SAMPLES = 256 };
enum { SHOWN = 32 };
enum Shape { ROW, PLANE, VOLUME, ROWS, PLANES, CUBE, CUBES, SHAPES };
enum Lookup { BASE, LEVEL, GRADIENTS, LOOKUPS };

static const struct {
    const char *name;
    cudaExtent extent;
    unsigned flags;
} shapes[SHAPES] = {
    {"1d", {WIDTH, 0, 0}, 0},
    {"2d", {WIDTH, HEIGHT, 0}, 0},
    {"3d", {WIDTH, HEIGHT, DEPTH}, 0},
    {"1d-layered", {WIDTH, 0, LAYERS}, cudaArrayLayered},
    {"2d-layered", {WIDTH, HEIGHT, LAYERS}, cudaArrayLayered},
    {"cube", {WIDTH, WIDTH, FACES}, cudaArrayCubemap},
    {"cube-layered", {WIDTH, WIDTH, (FACES * LAYERS)}, cudaArrayCubemap | cudaArrayLayered},
};

/* A texel of PLACES holds its own place and level. One of EVEN or ODD is 1 in the channel for its
 * corner of a cell, on such levels alone, so that a sample shows each corner's weight. */
enum Content { PLACES, EVEN, ODD, FLOATS, BYTES, CONTENTS };
static const char *const content_names[] = {"places", "even", "odd", "f32x4", "unorm8x4"};

static const struct Setting {
    bool filters, blends_levels;
    cudaTextureAddressMode addressing;
    float bias, least, most;
    bool is_seamless, is_exact;
} settings[] = {
    {false, false, cudaAddressModeClamp, 0, 0, 9},
    {true, false, cudaAddressModeClamp, 0, 0, 9},
    {false, true, cudaAddressModeWrap, 0, 0, 9},
    {true, true, cudaAddressModeClamp, 0, 0, 9},
    {true, true, cudaAddressModeWrap, 0, 0, 9},
    {true, false, cudaAddressModeBorder, 0, 0, 0},
    {true, false, cudaAddressModeMirror, 0.7f, 0, 9},
    {false, true, cudaAddressModeBorder, -0.3f, 0.6f, 2.3f},
    {false, false, cudaAddressModeMirror, 0.3f, 0.6f, 2.3f},
    {false, false, cudaAddressModeWrap, 0, 0, 9, true},
    {true, false, cudaAddressModeWrap, 0, 0, 9, true},
    {true, true, cudaAddressModeClamp, 0, 0, 9, true},
    {true, true, cudaAddressModeClamp, 0, 0, 9, false, true},
};

struct Sample {
    float x, y, z, level;
    float4 along_x, along_y; /* the gradients */
};

static uint32_t scramble(uint32_t x)
{
    x = (x + 1) * 0x9e3779b1u;
    x = (x ^ x >> 15) * 0x85ebca6bu;
    return x ^ x >> 13;
}

static float between(float low, float high, bool is_round)
{
    static uint32_t count;
    float value = low + (high - low) * (scramble(count++) >> 8) / (1 << 24);
    return is_round ? roundf(value * 4) / 4 : value;
}

/* Every fourth is round, to fall on edges and ties. */
static void choose(Sample *samples)
{
    for (int i = 0; i < SAMPLES; i++) {
        bool is_round = i % 4 == 0;
        Sample *s = &samples[i];
        *s = {between(-1, 1, is_round), between(-1, 1, is_round), between(-1, 1, is_round),
              between(-0.5f, LEVELS, is_round)};
        float reach = (1 << i / 4 % LEVELS) / (float)WIDTH;
        if (i < SHOWN) /* well inside one face of a cube */
            s->z = i % 2 ? 2.5f : -2.5f;
        s->along_x = {between(-reach, reach, false)};
        if (i % 4 > 0)
            s->along_y.y = between(-reach, reach, false);
        if (i % 4 > 1) {
            s->along_x.y = between(-reach, reach, false);
            s->along_y.x = between(-reach, reach, false);
        }
        if (i % 4 > 2) {
            s->along_x.z = between(-reach, reach, false);
            s->along_y.z = between(-reach, reach, false);
        }
    }
}

__global__ void look_up(cudaTextureObject_t t, Shape shape, const Sample *samples, float4 *out)
{
    const Sample s = samples[threadIdx.x];
    const int layer = threadIdx.x % (LAYERS + 1);
    const float2 plane_x = {s.along_x.x, s.along_x.y}, plane_y = {s.along_y.x, s.along_y.y};
    out += threadIdx.x;

#define EACH_WAY(fetch, along_x, along_y, ...)                          \
    out[BASE * SAMPLES] = fetch<float4>(t, __VA_ARGS__);                \
    out[LEVEL * SAMPLES] = fetch##Lod<float4>(t, __VA_ARGS__, s.level); \
    out[GRADIENTS * SAMPLES] = fetch##Grad<float4>(t, __VA_ARGS__, along_x, along_y)
    if (shape == ROW) {
        EACH_WAY(tex1D, plane_x.x, plane_y.x, s.x);
    } else if (shape == PLANE) {
        EACH_WAY(tex2D, plane_x, plane_y, s.x, s.y);
    } else if (shape == VOLUME) {
        EACH_WAY(tex3D, s.along_x, s.along_y, s.x, s.y, s.z);
    } else if (shape == ROWS) {
        EACH_WAY(tex1DLayered, plane_x.x, plane_y.x, s.x, layer);
    } else if (shape == PLANES) {
        EACH_WAY(tex2DLayered, plane_x, plane_y, s.x, s.y, layer);
    } else if (shape == CUBE) {
        EACH_WAY(texCubemap, s.along_x, s.along_y, s.x, s.y, s.z);
    } else {
        EACH_WAY(texCubemapLayered, s.along_x, s.along_y, s.x, s.y, s.z, layer);
    }
}

static float channel_of(Content content, int channel, int x, int y, int z, int level)
{
    const int place[] = {x, y, z, level};
    if (content == PLACES)
        return place[channel];
    if (content == EVEN || content == ODD)
        return channel == x % 2 + y % 2 * 2 && level % 2 == (content == ODD);
    return (int32_t)scramble((((level * 16 + z) * 16 + y) * 16 + x) * 4 + channel) / 1048576.0f;
}

static void fill(cudaArray_t array, Content content, int level)
{
    static unsigned char texels[WIDTH * WIDTH * FACES * LAYERS * sizeof(float4)];
    const size_t size = content == BYTES ? 1 : sizeof(float);
    cudaMemcpy3DParms copy = {};
    cudaExtent *extent = &copy.extent;

    CHECK(cudaArrayGetInfo(NULL, extent, NULL, array));
    extent->height += !extent->height;
    extent->depth += !extent->depth;
    for (size_t i = 0; i < extent->width * extent->height * extent->depth * 4; i++) {
        size_t row = i / 4 / extent->width;
        float value = channel_of(content, i % 4, i / 4 % extent->width, row % extent->height,
                                 row / extent->height, level);
        memcpy(texels + i * size, &value, size);
    }
    copy.srcPtr = {texels, extent->width * 4 * size, extent->width, extent->height};
    copy.dstArray = array;
    copy.kind = cudaMemcpyHostToDevice;
    CHECK(cudaMemcpy3D(&copy));
}

static cudaResourceDesc make_mipmap(Shape shape, Content content)
{
    cudaChannelFormatDesc format =
        content == BYTES ? cudaCreateChannelDesc<uchar4>() : cudaCreateChannelDesc<float4>();
    cudaResourceDesc resource = {cudaResourceTypeMipmappedArray};
    CHECK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, shapes[shape].extent,
                                   LEVELS, shapes[shape].flags));
    for (int level = 0; level < LEVELS; level++) {
        cudaArray_t array;
        CHECK(cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, level));
        fill(array, content, level);
    }
    return resource;
}

static cudaTextureObject_t make_texture(const cudaResourceDesc *resource, Shape shape,
                                        Content content, const Setting &setting)
{
    cudaTextureDesc how = {{setting.addressing, setting.addressing, setting.addressing}};
    cudaTextureObject_t texture;

    how.filterMode = setting.filters ? cudaFilterModeLinear : cudaFilterModePoint;
    how.mipmapFilterMode = setting.blends_levels ? cudaFilterModeLinear : cudaFilterModePoint;
    how.readMode = content == BYTES ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
    how.normalizedCoords = true;
    how.mipmapLevelBias = setting.bias;
    how.minMipmapLevelClamp = setting.least;
    how.maxMipmapLevelClamp = setting.most;
    how.seamlessCubemap = setting.is_seamless && shape >= CUBE;
    how.disableTrilinearOptimization = setting.is_exact;
    CHECK(cudaCreateTextureObject(&texture, resource, &how, NULL));
    return texture;
}

static void print_digests(Shape shape, Content content, const Sample *samples, float4 *out,
                          FILE *raw)
{
    cudaResourceDesc resource = make_mipmap(shape, content);
    float4 blended[SHOWN];

    printf("%s %s:", shapes[shape].name, content_names[content]);
    for (const Setting &setting : settings) {
        uint32_t results[LOOKUPS][SAMPLES * 4];
        cudaTextureObject_t texture = make_texture(&resource, shape, content, setting);
        look_up<<<1, SAMPLES>>>(texture, shape, samples, out);
        CHECK(cudaMemcpy(results, out, sizeof(results), cudaMemcpyDeviceToHost));
        CHECK(cudaDestroyTextureObject(texture));
        for (int lookup = 0; lookup < GRADIENTS; lookup++) {
            uint32_t digest = 0;
            for (uint32_t result : results[lookup])
                digest = scramble(digest ^ result);
            printf("%c%04x", lookup ? '/' : ' ', digest >> 16);
        }
        if (&setting == &settings[3])
            memcpy(blended, results[GRADIENTS], sizeof(blended));
        if (raw)
            fwrite(results, sizeof(results), 1, raw);
    }
    printf("\n");
    for (int i = 0; content == PLACES && i < SHOWN; i++)
        printf("level of %s %d: %.3f\n", shapes[shape].name, i, blended[i].w);
    CHECK(cudaFreeMipmappedArray(resource.res.mipmap.mipmap));
}

int main(int argc, char **argv)
{
    FILE *raw = argc > 1 ? fopen(argv[1], "wb") : NULL;
    Sample chosen[SAMPLES], *samples;
    float4 *out;

    choose(chosen);
    if (raw)
        fwrite(chosen, sizeof(chosen), 1, raw);
    CHECK(cudaMalloc(&samples, sizeof(chosen)));
    CHECK(cudaMalloc(&out, LOOKUPS * SAMPLES * sizeof(float4)));
    CHECK(cudaMemcpy(samples, chosen, sizeof(chosen), cudaMemcpyHostToDevice));
    for (int shape = 0; shape < SHAPES; shape++)
        for (int content = 0; content < CONTENTS; content++)
            print_digests((Shape)shape, (Content)content, samples, out, raw);
    CHECK(cudaFree(samples));
    CHECK(cudaFree(out));
    return argc > 1 && (!raw || fclose(raw) != 0);
}
