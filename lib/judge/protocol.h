/* What the judge and the harness say to each other. The harness speaks first:
 *
 *     harness                              judge
 *     "" when the runtime is loaded
 *                                          ""
 *     why the library did not load, or ""
 *                                          HarnessRequest, then the contents of its held buffers
 *     "" when the buffers are in place
 *                                          ""
 *     Reply, then those contents again
 *                                          the next HarnessRequest...
 */
#ifndef WARPSCHOOL_JUDGE_PROTOCOL_H
#define WARPSCHOOL_JUDGE_PROTOCOL_H

#include <stdint.h>

enum {
    MAX_ARGUMENTS = 16,
    MAX_BUFFERS = 32,
    MAX_MESSAGE = 64 << 20,
    /* Bytes before and after each held buffer, which show a stray write where nothing else can. */
    GUARD_BYTES = 256,
    /* With a real GPU: a socket, on which a message is its 64-bit size and then its bytes. */
    GPU_CHANNEL = 3,
    MOST_SLEEP_SECONDS = 60, /* that one call may ask for */
};

#define NO_ENTRY_POINT "no entry point"
#define OVERSLEPT "overslept" /* in place of a Reply */

typedef enum {
    PLACE_SIMULATOR, /* the judge holds it, at address; the harness holds all the others */
    PLACE_DEVICE,
    PLACE_HOST,
    PLACE_PINNED,
} Place;

typedef enum { WIRE_VOID, WIRE_INT32, WIRE_INT64, WIRE_FLOAT, WIRE_DOUBLE, WIRE_POINTER } WireType;

typedef union {
    int32_t int32;
    uint64_t int64;
    float single;
    double real;
} WireValue;

typedef struct {
    uint32_t buffer_count, argument_count;
    WireType returns;
    struct {
        Place place;
        uint64_t size; /* with its guards */
        uint64_t address;
    } buffers[MAX_BUFFERS];
    struct {
        WireType type;
        uint32_t buffer; /* that a WIRE_POINTER's value is an offset into */
        WireValue value;
    } arguments[MAX_ARGUMENTS];
} HarnessRequest;

typedef struct {
    WireValue returned;
    uint64_t addresses[MAX_BUFFERS]; /* of those in host memory, past their guards */
    char gpu_error[128];             /* "" if the GPU's work ended well */
} Reply;

#endif
