/* Coordinates and weights are fixed-point numbers with 8 bits of fraction. Each rounding here is
 * the one that reproduces the samples recorded in tests/differential. */
#include "sim/isa/sampler.h"

#include "sim/isa/number.h"

bool sampler_is_valid(const Texture *texture)
{
    u32 channels = texture->channels, bytes = texture->channel_bytes;

    return texture->magic == TEXTURE_MAGIC && (channels == 1 || channels == 2 || channels == 4) &&
           (bytes == 1 || bytes == 2 || bytes == 4) && texture->size[0] && texture->size[1] &&
           texture->size[2] && texture->level_count - 1 < TEXTURE_LEVELS;
}

/* Only normalised coordinates wrap or mirror. A seamless face is left for its neighbours. */
static TextureAddressing addressing(const Texture *texture, u32 axis)
{
    if (texture->is_seamless)
        return texture->is_filtered ? TEXTURE_BORDER : TEXTURE_CLAMP;
    TextureAddressing asked = texture->addressing[axis];
    return texture->has_normalized_coordinates || asked == TEXTURE_BORDER ? asked : TEXTURE_CLAMP;
}

static f64 in_texels(const Texture *texture, u32 level, u32 axis, f32 coordinate)
{
    f64 x = isnan(coordinate) ? 0 : CLAMP(coordinate, -0x1p30F, 0x1p30F);
    if (!texture->has_normalized_coordinates)
        return x;
    return floor(x * 0x1p21) * 0x1p-21 * texture_size(texture, level, axis);
}

static s64 address(const Texture *texture, u32 level, u32 axis, s64 index)
{
    s64 size = texture_size(texture, level, axis);

    switch (addressing(texture, axis)) {
    case TEXTURE_WRAP:
        return (index % size + size) % size;
    case TEXTURE_MIRROR:
        index = (index < 0 ? -1 - index : index) % (2 * size);
        return MIN(index, 2 * size - 1 - index);
    case TEXTURE_BORDER:
        return index;
    default:
        return CLAMP(index, 0, size - 1);
    }
}

/* The two texels whose centres lie either side of a coordinate. */
typedef struct {
    s64 low, high;
    u32 fraction;
} Span;

static Span span(const Texture *texture, u32 level, u32 axis, f32 coordinate, bool for_weights)
{
    f64 fixed = floor((in_texels(texture, level, axis, coordinate) - 0.5) * SAMPLER_ONE + 0.5);

    if (for_weights && addressing(texture, axis) == TEXTURE_CLAMP)
        fixed = CLAMP(fixed, 0, (texture_size(texture, level, axis) - 1.0) * SAMPLER_ONE);
    f64 low = floor(fixed / SAMPLER_ONE);
    return (Span){address(texture, level, axis, (s64)low),
                  address(texture, level, axis, (s64)low + 1), (u32)(fixed - low * SAMPLER_ONE)};
}

/* Shares each tap's weight between two along an axis. */
static u32 split(Tap *taps, u32 count, u32 axis, Span along)
{
    for (u32 i = 0; i < count; i++) {
        /* A tie is rounded down along z, and along y where x is the lower. */
        u32 half = SAMPLER_ONE / 2 - (axis == 2 || (axis == 1 && i < count / 2));
        Tap *high = &taps[count + i];
        *high = taps[i];
        high->at[axis] = along.high;
        high->weight = (taps[i].weight * along.fraction + half) / SAMPLER_ONE;
        taps[i].at[axis] = along.low;
        taps[i].weight -= high->weight;
    }
    return 2 * count;
}

uint32_t sampler_taps(const Texture *texture, const float *coordinates, uint32_t axes, Tap *taps)
{
    static const u32 order[] = {2, 0, 1};
    const u32 level = taps->level;
    u32 count = 1;

    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        u32 axis = order[i];
        if (axis < axes && texture->is_filtered)
            count = split(taps, count, axis, span(texture, level, axis, coordinates[axis], true));
        else if (axis < axes)
            taps[0].at[axis] =
                address(texture, level, axis,
                        (s64)floor(in_texels(texture, level, axis, coordinates[axis])));
    }
    return count;
}

uint32_t sampler_gather_taps(const Texture *texture, const float *coordinates, Tap *taps)
{
    Span x = span(texture, 0, 0, coordinates[0], false),
         y = span(texture, 0, 1, coordinates[1], false);

    taps[0] = (Tap){{x.low, y.high}, SAMPLER_ONE, 0};
    taps[1] = (Tap){{x.high, y.high}, SAMPLER_ONE, 0};
    taps[2] = (Tap){{x.high, y.low}, SAMPLER_ONE, 0};
    taps[3] = (Tap){{x.low, y.low}, SAMPLER_ONE, 0};
    return 4;
}

static bool is_normalized(const Texture *texture)
{
    return texture->reads_normalized && texture->kind != TEXEL_FLOAT && texture->channel_bytes < 4;
}

/* The integer of this many bytes that stands for 1.0. */
static f64 full_scale(const Texture *texture, u32 bytes)
{
    return (f64)low_bits(8 * bytes - (texture->kind == TEXEL_SIGNED));
}

double sampler_decode(const Texture *texture, uint32_t bits)
{
    if (texture->kind == TEXEL_FLOAT)
        return texture->channel_bytes == 2 ? from_f16(bits) : as_f32(bits);
    return (f64)extend(bits, 8 * texture->channel_bytes, texture->kind == TEXEL_SIGNED);
}

double sampler_border(const Texture *texture, uint32_t channel)
{
    f32 colour = texture->border[channel];

    if (is_normalized(texture))
        return rint(fmin(fmax(colour, texture->kind == TEXEL_SIGNED ? -1 : 0), 1) *
                    full_scale(texture, texture->channel_bytes));
    return texture->kind == TEXEL_FLOAT ? colour : sampler_decode(texture, bits32(colour));
}

/* Blending takes normalised integers to 16 bits. */
static u32 blend_normalized(const Texture *texture, s64 sum)
{
    s64 wide = (sum + 128) >> 8;

    if (texture->channel_bytes == 1 && texture->kind == TEXEL_SIGNED)
        wide = sum + (((sum >> 4) + (sum >> 12) + 4) >> 3);
    else if (texture->channel_bytes == 1)
        wide += sum;
    return bits32((f32)fmax((f64)wide / full_scale(texture, 2), -1));
}

/* The floats of one plane are aligned to the largest, and cut off a few bits below its last. */
static f64 plane_sum(const Tap *taps, const f64 *values, u32 count, u32 step, f64 precision)
{
    f64 largest = 0, sum = -0.0;

    for (u32 i = 0; i < count; i += step)
        largest = taps[i].weight ? MAX(largest, fabs(values[i])) : largest;
    f64 unit = largest > 0 && isfinite(largest)
                   ? as_f64(bits64(largest) & bits64(INFINITY)) * precision
                   : 1;
    for (u32 i = 0; i < count; i += step)
        sum += taps[i].weight ? trunc(values[i] / unit) * taps[i].weight : -0.0;
    return sum * unit;
}

static u32 blend_floats(const Texture *texture, const Tap *taps, const f64 *values, u32 count)
{
    bool is_half = texture->channel_bytes == 2;
    u32 per_level = texture->blends_levels ? count / 2 : count, planes = per_level == 8 ? 2 : 1;
    f64 sum = -0.0;

    for (u32 level = 0; level < count; level += per_level)
        for (u32 z = 0; z < planes; z++)
            sum += plane_sum(taps + level + z, values + level + z, per_level - z, planes,
                             is_half ? 0x1p-14 : 0x1p-27) /
                   SAMPLER_ONE;
    if (is_half)
        return bits32(from_f16((u32)isa_encode_float(sum, PTX_F16, RNA)));
    /* The last bit breaks a tie away from zero. */
    return bits32(canonical((f32)as_f64(bits64(sum) | (u64)(isfinite(sum) != 0))));
}

uint32_t sampler_result(const Texture *texture, const Tap *taps, const double *values,
                        uint32_t count)
{
    f64 sum = 0;

    if (texture->kind == TEXEL_FLOAT)
        return count == 1 ? bits32((f32)values[0]) : blend_floats(texture, taps, values, count);
    if (!is_normalized(texture))
        return (u32)(s64)values[0];
    if (count == 1)
        return bits32((f32)fmax(values[0] / full_scale(texture, texture->channel_bytes), -1));
    for (u32 i = 0; i < count; i++)
        sum += values[i] * taps[i].weight;
    return blend_normalized(texture, (s64)sum);
}

uint32_t sampler_gathered_result(const Texture *texture, double value)
{
    return is_normalized(texture) ? blend_normalized(texture, (s64)value * SAMPLER_ONE)
                                  : sampler_result(texture, NULL, &value, 1);
}
