/* Compiled code has to confirm that a group's addresses are evenly spaced. An address is mostly a
 * linear function of one index, and then it is enough to test the index, which many groups share.
 */
#ifndef WARPSCHOOL_SIM_NATIVE_SPACING_H
#define WARPSCHOOL_SIM_NATIVE_SPACING_H

#include "sim/native/stretch.h"

typedef enum {
    TEST_SPACING,       /* the node rises by step from each lane of a half to the next */
    TEST_SIGNED_WRAP,   /* and does not overflow on the way, as a signed number... */
    TEST_UNSIGNED_WRAP, /* ...or as an unsigned one */
} SpacingTestKind;

typedef struct {
    SpacingTestKind kind;
    NodeId node;
    uint64_t step;
} SpacingTest;

/* Adds the SpacingTests which show that a node rises by step, unless they are there already. */
void spacing_require(const Stretch *stretch, NodeId id, uint64_t step, GArray *tests);

#endif
