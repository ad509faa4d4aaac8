/* Coordinates and weights are fixed-point numbers with 8 bits of fraction. Each rounding here is
 * the one that reproduces the samples recorded in tests/differential. */
#include "sim/isa/sampler.h"

#include "sim/isa/number.h"

#include <string.h>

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

/* ---- Taps ---- */

/* Places along one axis. Doubles hold them exactly, however far outside they lie. */
typedef struct {
    _Alignas(64) f64 size[LANES], x[LANES];
} Axis;

ALWAYS_INLINE void in_texels(const Texture *texture, const Tap *tap, const Coordinates *coordinates,
                             u32 axis, Axis *restrict place)
{
    FOR_LANES (lane) {
        f32 x = coordinates->along[axis][lane];
        x = isnan(x) ? 0 : x;
        x = MIN(x, 0x1p30F);
        place->x[lane] = MAX(x, -0x1p30F);
        place->size[lane] = (s32)texture_size(texture, tap->level[lane], axis);
    }
    if (texture->has_normalized_coordinates)
        FOR_LANES (lane)
            place->x[lane] = floor(place->x[lane] * 0x1p21) * 0x1p-21 * place->size[lane];
}

ALWAYS_INLINE f64 modulo(f64 index, f64 size)
{
    return index - floor(index / size) * size;
}

ALWAYS_INLINE f64 between(f64 least, f64 x, f64 most)
{
    x = MIN(x, most);
    return MAX(x, least);
}

/* Of the texels that hold the places, or of those `further` along. */
ALWAYS_INLINE void address(TextureAddressing mode, const Axis *place, f64 further, s32 *restrict at)
{
    const f64 *x = place->x, *size = place->size;
    if (mode == TEXTURE_WRAP) {
        FOR_LANES (lane)
            at[lane] = (s32)modulo(floor(x[lane]) + further, size[lane]);
    } else if (mode == TEXTURE_MIRROR) {
        FOR_LANES (lane) {
            f64 index = modulo(floor(x[lane]) + further, 2 * size[lane]);
            at[lane] = (s32)MIN(index, 2 * size[lane] - 1 - index);
        }
    } else {
        const f64 margin = mode == TEXTURE_BORDER;
        FOR_LANES (lane)
            at[lane] = (s32)between(-margin, floor(x[lane]) + further, size[lane] - 1 + margin);
    }
}

/* The two texels whose centres lie either side of a coordinate. */
typedef struct {
    _Alignas(64) s32 low[LANES], high[LANES], fraction[LANES];
} Span;

ALWAYS_INLINE void find_span(TextureAddressing mode, Axis *place, bool for_weights,
                             Span *restrict span)
{
    f64 *x = place->x;
    FOR_LANES (lane)
        x[lane] = floor((x[lane] - 0.5) * SAMPLER_ONE + 0.5) / SAMPLER_ONE;
    if (for_weights && mode == TEXTURE_CLAMP)
        FOR_LANES (lane)
            x[lane] = between(0, x[lane], place->size[lane] - 1);
    FOR_LANES (lane)
        span->fraction[lane] = (s32)((x[lane] - floor(x[lane])) * SAMPLER_ONE);
    address(mode, place, 0, span->low);
    address(mode, place, 1, span->high);
}

/* Shares each tap's weight between two along an axis. */
ALWAYS_INLINE u32 split(Tap *taps, u32 count, u32 axis, const Span *along)
{
    for (u32 i = 0; i < count; i++) {
        /* A tie is rounded down along z, and along y where x is the lower. */
        u32 half = SAMPLER_ONE / 2 - (axis == 2 || (axis == 1 && i < count / 2));
        Tap *low = &taps[i], *high = &taps[count + i];
        FOR_LANES (lane) {
            high->at[0][lane] = low->at[0][lane];
            high->at[1][lane] = low->at[1][lane];
            high->at[2][lane] = low->at[2][lane];
            high->level[lane] = low->level[lane];
            high->weight[lane] =
                (low->weight[lane] * (u32)along->fraction[lane] + half) / SAMPLER_ONE;
            low->weight[lane] -= high->weight[lane];
        }
        FOR_LANES (lane) {
            low->at[axis][lane] = along->low[lane];
            high->at[axis][lane] = along->high[lane];
        }
    }
    return 2 * count;
}

VECTORISED_TO(u32, return, find_taps,
              (const Texture *texture, const Coordinates *coordinates, u32 axes, Tap *taps),
              (texture, coordinates, axes, taps))
{
    static const u32 order[] = {2, 0, 1};
    u32 count = 1;

    _Pragma("GCC unroll 1") for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
    {
        u32 axis = order[i];
        Axis place;
        Span span;
        if (axis >= axes)
            continue;
        in_texels(texture, taps, coordinates, axis, &place);
        if (texture->is_filtered) {
            find_span(addressing(texture, axis), &place, true, &span);
            count = split(taps, count, axis, &span);
        } else {
            address(addressing(texture, axis), &place, 0, taps->at[axis]);
        }
    }
    return count;
}

static u32 find_gather_taps(const Texture *texture, const Coordinates *coordinates, Tap *taps)
{
    static const bool is_high[2][4] = {{false, true, true, false}, {true, true, false, false}};

    taps[3] = taps[2] = taps[1] = taps[0];
    for (u32 axis = 0; axis < 2; axis++) {
        Axis place;
        Span span;
        in_texels(texture, taps, coordinates, axis, &place);
        find_span(addressing(texture, axis), &place, false, &span);
        for (u32 i = 0; i < 4; i++)
            memcpy(taps[i].at[axis], is_high[axis][i] ? span.high : span.low, sizeof span.low);
    }
    return 4;
}

/* ---- Values ---- */

static bool is_normalized(const Texture *texture)
{
    return texture->reads_normalized && texture->kind != TEXEL_FLOAT && texture->channel_bytes < 4;
}

/* The integer of this many bytes that stands for 1.0. */
static f64 full_scale(const Texture *texture, u32 bytes)
{
    return (f64)low_bits(8 * bytes - (texture->kind == TEXEL_SIGNED));
}

ALWAYS_INLINE void decode_bits(const Texture *texture, const u32 *bits, f64 *restrict values)
{
    const u32 spare = 32 - 8 * texture->channel_bytes;
    if (texture->kind == TEXEL_FLOAT && texture->channel_bytes == 2)
        FOR_LANES (lane)
            values[lane] = from_f16(bits[lane]);
    else if (texture->kind == TEXEL_FLOAT)
        FOR_LANES (lane)
            values[lane] = as_f32(bits[lane]);
    else if (texture->kind == TEXEL_SIGNED)
        FOR_LANES (lane)
            values[lane] = (s32)(bits[lane] << spare) >> spare;
    else
        FOR_LANES (lane)
            values[lane] = bits[lane] << spare >> spare;
}

/* An integer's colour is given as bits, and so is decoded with the texels. */
static f64 border_colour(const Texture *texture, u32 channel)
{
    f32 colour = texture->border[channel];
    if (!is_normalized(texture))
        return colour;
    return rint(fmin(fmax(colour, texture->kind == TEXEL_SIGNED ? -1 : 0), 1) *
                full_scale(texture, texture->channel_bytes));
}

VECTORISED(decode,
           (const Texture *texture, u32 channel, const u8 *stored, LaneMask in_border,
            Texels *values),
           (texture, channel, stored, in_border, values))
{
    const size_t step = texture->channels;
    const bool is_integer = texture->kind != TEXEL_FLOAT && !is_normalized(texture);
    _Alignas(64) u32 bits[LANES];

    if (texture->channel_bytes == 4)
        FOR_LANES (lane)
            bits[lane] = ((const u32 *)stored)[(size_t)lane * step + channel];
    else if (texture->channel_bytes == 2)
        FOR_LANES (lane)
            bits[lane] = ((const u16 *)stored)[(size_t)lane * step + channel];
    else
        FOR_LANES (lane)
            bits[lane] = stored[(size_t)lane * step + channel];
    FOR_LANES_IN (lane, is_integer ? in_border : 0)
        bits[lane] = bits32(texture->border[channel]);
    decode_bits(texture, bits, values->of);
    FOR_LANES_IN (lane, is_integer ? 0 : in_border)
        values->of[lane] = border_colour(texture, channel);
}

/* ---- Results ---- */

/* Blending takes normalised integers to 16 bits. */
ALWAYS_INLINE void blend_normalized(const Texture *texture, const f64 *sums, u32 *restrict results)
{
    const bool is_byte = texture->channel_bytes == 1, is_signed = texture->kind == TEXEL_SIGNED;
    const f64 scale = full_scale(texture, 2);

    FOR_LANES (lane) {
        s32 sum = (s32)sums[lane], wide = (sum + 128) >> 8;
        if (is_byte)
            wide = sum + (is_signed ? ((sum >> 4) + (sum >> 12) + 4) >> 3 : wide);
        results[lane] = bits32((f32)MAX(wide / scale, -1));
    }
}

/* The floats of one plane are aligned to the largest, and cut off a few bits below its last. */
ALWAYS_INLINE void add_plane(const Tap *taps, const Texels *values, u32 count, u32 step,
                             f64 precision, f64 *restrict sums)
{
    _Alignas(64) f64 largest[LANES], unit[LANES], sum[LANES];

    FOR_LANES (lane)
        largest[lane] = 0, sum[lane] = -0.0;
    for (u32 i = 0; i < count; i += step) {
        FOR_LANES (lane) {
            f64 larger = MAX(largest[lane], fabs(values[i].of[lane]));
            largest[lane] = taps[i].weight[lane] ? larger : largest[lane];
        }
    }
    FOR_LANES (lane) {
        f64 power = as_f64(bits64(largest[lane]) & bits64(INFINITY));
        unit[lane] = ((power > 0) & (power < INFINITY)) ? power * precision : 1;
    }
    for (u32 i = 0; i < count; i += step) {
        FOR_LANES (lane) {
            f64 weight = (s32)taps[i].weight[lane];
            f64 term = trunc(values[i].of[lane] / unit[lane]) * weight;
            sum[lane] += weight > 0 ? term : -0.0;
        }
    }
    FOR_LANES (lane)
        sums[lane] += sum[lane] * unit[lane] / SAMPLER_ONE;
}

ALWAYS_INLINE void blend_floats(const Texture *texture, const Tap *taps, const Texels *values,
                                u32 count, u32 *restrict results)
{
    bool is_half = texture->channel_bytes == 2;
    u32 per_level = texture->blends_levels ? count / 2 : count, planes = per_level == 8 ? 2 : 1;
    _Alignas(64) f64 sums[LANES];

    FOR_LANES (lane)
        sums[lane] = -0.0;
    for (u32 level = 0; level < count; level += per_level)
        for (u32 z = 0; z < planes; z++)
            add_plane(taps + level + z, values + level + z, per_level - z, planes,
                      is_half ? 0x1p-14 : 0x1p-27, sums);
    if (is_half) {
        FOR_LANES_IN (lane, ALL_LANES)
            results[lane] = bits32(from_f16((u32)isa_encode_float(sums[lane], PTX_F16, RNA)));
        return;
    }
    /* The last bit breaks a tie away from zero. */
    FOR_LANES (lane) {
        f64 odd = as_f64(bits64(sums[lane]) | 1);
        results[lane] = bits32(canonical((f32)(fabs(sums[lane]) < INFINITY ? odd : sums[lane])));
    }
}

ALWAYS_INLINE void convert(const Texture *texture, const f64 *values, u32 *restrict results)
{
    const f64 scale = full_scale(texture, texture->channel_bytes);

    if (texture->kind == TEXEL_FLOAT)
        FOR_LANES (lane)
            results[lane] = bits32((f32)values[lane]);
    else if (is_normalized(texture))
        FOR_LANES (lane)
            results[lane] = bits32((f32)MAX(values[lane] / scale, -1));
    else
        FOR_LANES (lane)
            results[lane] = (u32)(s64)values[lane];
}

VECTORISED(find_results,
           (const Texture *texture, const Tap *taps, const Texels *values, u32 count, u32 *results),
           (texture, taps, values, count, results))
{
    if (count > 1 && texture->kind == TEXEL_FLOAT) {
        blend_floats(texture, taps, values, count, results);
    } else if (count > 1 && is_normalized(texture)) {
        _Alignas(64) f64 sums[LANES] = {0};
        for (u32 i = 0; i < count; i++)
            FOR_LANES (lane)
                sums[lane] += values[i].of[lane] * (s32)taps[i].weight[lane];
        blend_normalized(texture, sums, results);
    } else {
        convert(texture, values->of, results);
    }
}

static void find_gathered_results(const Texture *texture, const Texels *values, u32 *results)
{
    f64 sums[LANES];

    if (!is_normalized(texture)) {
        convert(texture, values->of, results);
        return;
    }
    FOR_LANES (lane)
        sums[lane] = values->of[lane] * SAMPLER_ONE;
    blend_normalized(texture, sums, results);
}

Sampler sampler_for(VectorLevel level)
{
    return (Sampler){find_taps[level], find_gather_taps, decode[level], find_results[level],
                     find_gathered_results};
}
