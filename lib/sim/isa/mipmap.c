/* Each rounding here is the one that reproduces the samples recorded in tests/differential. */
#include "sim/isa/mipmap.h"

#include "sim/isa/number.h"

static void vector_of(const Coordinates *all, u32 lane, f32 *vector)
{
    for (u32 axis = 0; axis < TEXTURE_AXES; axis++)
        vector[axis] = all->along[axis][lane];
}

/* ---- Cubemaps ---- */

/* For +x, -x, +y, -y, +z and -z: the direction's axes that run across a face and down it. */
static const struct {
    u32 axes[2];
    int signs[2];
} faces[CUBE_FACES] = {
    {{2, 1}, {-1, -1}}, {{2, 1}, {1, -1}}, {{0, 2}, {1, 1}},
    {{0, 2}, {1, -1}},  {{0, 1}, {1, -1}}, {{0, 1}, {-1, -1}},
};

static u32 face_towards(const f32 *direction)
{
    f32 x = fabsf(direction[0]), y = fabsf(direction[1]), z = fabsf(direction[2]);
    u32 axis = z >= x && z >= y ? 2 : y >= x;
    return 2 * axis + (signbit(direction[axis]) != 0);
}

/* Where a direction meets a face's plane, from 0 to 1 within the face. */
static void project(const f32 *direction, u32 face, f32 *place)
{
    f32 scale = 1 / fabsf(direction[face / 2]);
    for (u32 i = 0; i < 2; i++)
        place[i] =
            (f32)((direction[faces[face].axes[i]] * scale * (f32)faces[face].signs[i] + 1.0) / 2);
}

/* Moves a tap that is one texel over an edge of its face to the face beyond. */
static void fold(Tap *tap, u32 lane, s32 side)
{
    u32 face = (u32)tap->at[2][lane] % CUBE_FACES;
    f32 direction[TEXTURE_AXES], place[2];

    direction[face / 2] = (f32)(face % 2 ? -side : side);
    for (u32 i = 0; i < 2; i++)
        direction[faces[face].axes[i]] =
            (f32)((2 * (s64)tap->at[i][lane] + 1 - side) * faces[face].signs[i]);
    u32 beyond = face_towards(direction);
    project(direction, beyond, place);
    for (u32 i = 0; i < 2; i++)
        tap->at[i][lane] = (s32)CLAMP((s64)(place[i] * (f32)side), 0, side - 1);
    tap->at[2][lane] += (s32)beyond - (s32)face;
}

/* Only three texels meet at a corner, and they share the weight of the fourth. */
static void close_seams(Tap *taps, u32 count, u32 lane, u32 side)
{
    for (u32 i = 0; i < count; i++) {
        u32 edges = ((u32)taps[i].at[0][lane] >= side) + ((u32)taps[i].at[1][lane] >= side);
        if (edges == 1)
            fold(&taps[i], lane, (s32)side);
        if (edges == 2) {
            u32 third = (taps[i].weight[lane] + 1) / 3;
            taps[i ^ 1].weight[lane] += third;
            taps[i ^ 2].weight[lane] += third;
            taps[i ^ 3].weight[lane] += taps[i].weight[lane] - 2 * third;
            taps[i].weight[lane] = 0;
        }
    }
}

/* ---- Levels of detail, in 256ths ---- */

/* The texture unit's estimate of a vector's length, which is within 9% of the truth. */
static f64 length(f64 x, f64 y, f64 z)
{
    x = fabs(x), y = fabs(y), z = fabs(z);
    f64 most = fmax(x, fmax(y, z)), least = fmin(x, fmin(y, z));
    return most + (x + y + z - most - least) * 11 / 32 + least / 4;
}

/* How many texels of level 0 one gradient passes along each axis. */
static void measure(const Texture *texture, const Lookup *lookup, u32 which, u32 lane, f64 *texels)
{
    f32 start[TEXTURE_AXES], gradient[TEXTURE_AXES] = {0}, moved[TEXTURE_AXES], from[2], to[2];

    vector_of(&lookup->coordinates, lane, start);
    if (lookup->detail == DETAIL_GRADIENTS)
        vector_of(&lookup->gradients[which], lane, gradient);
    for (u32 axis = 0; axis < TEXTURE_AXES; axis++) {
        moved[axis] = start[axis] + gradient[axis];
        texels[axis] = lookup->is_cube ? 0 : (f64)gradient[axis] * texture->size[axis];
    }
    if (!lookup->is_cube)
        return;
    u32 face = face_towards(start);
    project(start, face, from);
    project(moved, face, to);
    for (u32 axis = 0; axis < 2; axis++)
        texels[axis] = (f64)(to[axis] - from[axis]) * texture->size[axis];
}

/* The longest of the two gradients and of the diagonals between them decides. */
static f64 level_of_gradients(const Texture *texture, const Lookup *lookup, u32 lane)
{
    f64 a[TEXTURE_AXES], b[TEXTURE_AXES];

    measure(texture, lookup, 0, lane, a);
    measure(texture, lookup, 1, lane, b);
    f64 side = fmax(length(a[0], a[1], a[2]), length(b[0], b[1], b[2]));
    f64 diagonal = fmax(length(a[0] + b[0], a[1] + b[1], a[2] + b[2]),
                        length(a[0] - b[0], a[1] - b[1], a[2] - b[2]));
    return round(log2(fmax(side, diagonal * 11 / 16)) * SAMPLER_ONE);
}

static f64 in_steps(f32 level)
{
    return trunc((f64)level * SAMPLER_ONE);
}

/* A plain lookup is one whose gradients are zero. */
static u32 level_of_detail(const Texture *texture, const Lookup *lookup, u32 lane)
{
    f64 level = lookup->detail == DETAIL_LEVEL ? in_steps(lookup->levels[lane])
                                               : level_of_gradients(texture, lookup, lane);
    level = fmax(level + in_steps(texture->bias), in_steps(texture->least_level));
    level = fmin(level, in_steps(texture->most_level));
    return (u32)fmin(fmax(level, 0), (texture->level_count - 1) * SAMPLER_ONE);
}

/* ---- Taps ---- */

/* The first has the level, and the weight to share out. */
static u32 level_taps(const Sampler *sampler, const Texture *texture, const Lookup *lookup,
                      Tap *taps)
{
    u32 per_layer = lookup->is_cube ? CUBE_FACES : 1;
    u32 layers = MAX(texture->size[2] / per_layer, 1);

    FOR_LANES_IN (lane, lookup->layers ? ALL_LANES : 0)
        taps->at[2][lane] = (s32)(MIN(lookup->layers[lane], layers - 1) * per_layer);
    if (!lookup->is_cube) /* a lone row is sampled as a plane, at y = 0 */
        return sampler->taps(texture, &lookup->coordinates,
                             MAX(lookup->axes, lookup->layers ? 1 : 2), taps);

    Coordinates on_face;
    for (u32 lane = 0; lane < LANES; lane++) {
        f32 direction[TEXTURE_AXES], place[2];
        vector_of(&lookup->coordinates, lane, direction);
        u32 face = face_towards(direction);
        project(direction, face, place);
        taps->at[2][lane] += (s32)face;
        on_face.along[0][lane] = place[0];
        on_face.along[1][lane] = place[1];
    }
    u32 count = sampler->taps(texture, &on_face, 2, taps);
    FOR_LANES_IN (lane, texture->is_seamless ? ALL_LANES : 0)
        close_seams(taps, count, lane, texture_size(texture, taps->level[lane], 0));
    return count;
}

uint32_t mipmap_taps(const Sampler *sampler, const Texture *texture, const Lookup *lookup,
                     Tap *taps)
{
    Tap coarser;

    tap_reset(taps);
    FOR_LANES_IN (lane, texture->level_count > 1 ? ALL_LANES : 0) {
        u32 detail = level_of_detail(texture, lookup, lane);
        taps->level[lane] = (detail + (texture->blends_levels ? 0 : SAMPLER_ONE / 2)) / SAMPLER_ONE;
        taps->weight[lane] -= texture->blends_levels ? detail % SAMPLER_ONE : 0;
    }
    if (!texture->blends_levels)
        return level_taps(sampler, texture, lookup, taps);
    tap_reset(&coarser);
    FOR_LANES (lane) {
        coarser.weight[lane] -= taps->weight[lane];
        coarser.level[lane] = taps->level[lane] + (coarser.weight[lane] > 0);
    }
    u32 count = level_taps(sampler, texture, lookup, taps);
    taps[count] = coarser;
    return count + level_taps(sampler, texture, lookup, taps + count);
}
