/* Instructions on texture and surface objects. The handle is always the first source. */
#ifndef WARPSCHOOL_SIM_EXEC_TEXTURE_H
#define WARPSCHOOL_SIM_EXEC_TEXTURE_H

#include "sim/isa/mipmap.h"
#include "sim/lanes.h"

/* The data of each. A layer, if there is one, stands before the coordinates, and a level of
 * detail or two gradients after them. */
typedef struct {
    uint32_t axes;
    bool is_layered, is_cube;
    Detail detail;
    bool has_integer_coordinates;
    bool gathers;       /* tld4, of the channel below */
    uint32_t channel;   /* for a query, the axis whose size it asks */
    bool traps, clamps; /* outside a surface; with neither, loads give zero and stores nothing */
} TextureUse;

void run_texture(Lanes *lanes, const Operands *operands);       /* d x 4, handle, coordinates... */
void run_texture_query(Lanes *lanes, const Operands *operands); /* d, handle */
void run_surface_load(Lanes *lanes, const Operands *operands);  /* d..., handle, coordinates... */
void run_surface_store(Lanes *lanes, const Operands *operands); /* handle, coordinates..., a... */

#endif
