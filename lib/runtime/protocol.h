/* What the stand-in and the device say to each other over a stream socket. The stand-in sends a
 * Request and its payload. The device sends any number of Notices, which the stand-in obeys, and
 * last a NOTICE_REPLY. Pageable memory travels through a window that both have mapped. */
#ifndef WARPSCHOOL_RUNTIME_PROTOCOL_H
#define WARPSCHOOL_RUNTIME_PROTOCOL_H

#include <stdint.h>

enum {
    DEVICE_FD = 3,
    WINDOW_SIZE = 1 << 20,
    MAX_PAYLOAD = 64 << 20,
    MAX_FRAMES = 48,
    MAX_PARAM_BYTES = 32764,
    RESULT_COUNT = 6,
    PITCH_ALIGNMENT = 512,
    LOWEST_PRIORITY = 0,
    HIGHEST_PRIORITY = -5,
};

/* Each line gives the member of Arguments that is used, any <payload>, and -> the results. */
typedef enum {
    OP_HELLO,       /* -> bytes of device memory, GpuId */
    OP_DONE,        /* ends a notice that says so */
    OP_SIGNAL,      /* signal -> whether to step over the instruction; or the program is stopped */
    OP_EXCHANGE,    /* <message> -> <answer> */
    OP_UNSUPPORTED, /* the program is stopped */
    OP_HOST_FREE,   /* memory: the C library was asked to free CUDA's; the program is stopped */
    OP_ERROR_READ,  /* the program has asked for the last error, and there was one */
    OP_REFUSE,      /* refuse: the stand-in has found the call wrong */
    OP_NOTHING,     /* fails only after a fault */
    OP_RESET,
    OP_SET_HEAP_LIMIT, /* memory.size */

    OP_ALLOCATE,    /* memory -> address */
    OP_FREE,        /* memory */
    OP_MEMORY_INFO, /* -> free bytes, all bytes */
    OP_LOCATE,      /* memory -> Allocator, device address, base, size, flags */
    OP_COPY,        /* transfer */
    OP_FILL,        /* transfer */

    OP_LOAD,            /* module, <images, each after its size as a uint64_t> -> module */
    OP_UNLOAD,          /* handle */
    OP_FIND_KERNEL,     /* handle, <name> -> kernel, <a Parameter each> */
    OP_FIND_VARIABLE,   /* handle, <name> -> address, size */
    OP_KERNEL_INFO,     /* launch -> KernelInfo */
    OP_SET_SHARED_SIZE, /* launch */
    OP_LAUNCH,          /* launch, <parameters> */

    OP_STREAM_CREATE,      /* create -> stream */
    OP_STREAM_DESTROY,     /* order */
    OP_STREAM_INFO,        /* order -> flags, priority, cudaStreamCaptureStatus */
    OP_STREAM_SYNCHRONIZE, /* order */
    OP_STREAM_WAIT,        /* order */
    OP_DEVICE_SYNCHRONIZE,
    OP_HOST_FUNCTION,     /* host */
    OP_EVENT_CREATE,      /* create -> event */
    OP_EVENT_DESTROY,     /* order */
    OP_EVENT_RECORD,      /* order */
    OP_EVENT_SYNCHRONIZE, /* order */
    OP_EVENT_ELAPSED,     /* order -> nanoseconds */

    OP_CAPTURE_BEGIN, /* order */
    OP_CAPTURE_END,   /* order -> graph */
    OP_GRAPH_CREATE,  /* -> graph */
    OP_GRAPH_DESTROY, /* graph */
    OP_GRAPH_ADD,     /* graph, <the nodes that it follows> -> an empty node */
    OP_GRAPH_LINK,    /* graph: node follows other */
    OP_GRAPH_NODES,   /* graph: other is a NodeList -> count, <nodes> */
    OP_NODE_TYPE,     /* graph -> cudaGraphNodeType */
    OP_GRAPH_COPY,    /* graph -> a clone, or an executable graph */
    OP_GRAPH_FIND,    /* graph -> the copy of node in it */
    OP_GRAPH_UPDATE,  /* graph: takes the work of other */
    OP_GRAPH_LAUNCH,  /* graph: other is the stream */
    OP_COUNT,
} Operation;

typedef enum {
    ALLOCATOR_NONE,
    ALLOCATOR_DEVICE,
    ALLOCATOR_PINNED,
    ALLOCATOR_MANAGED,
    ALLOCATOR_REGISTERED,
    ALLOCATORS,
} Allocator;

typedef enum {
    REFUSE_NULL,
    REFUSE_VALUE,
    REFUSE_DEVICE,
    REFUSE_PEER,
    REFUSE_SYMBOL,
    REFUSE_KERNEL,
    REFUSE_FILE,
    REFUSE_UNINITIALIZED,
    REFUSE_NO_CONTEXT,
    REFUSE_UNAVAILABLE,
    REFUSE_ARRAY,
    REFUSE_ARRAY_RANGE,
    REFUSE_CHANNELS,
    REFUSE_FILTER,
    REFUSE_TEXTURE_ALIGNMENT,
    REFUSALS,
} Refusal;

typedef enum { NODES_ALL, NODES_ROOT, NODES_BEFORE_EDGES, NODES_AFTER_EDGES } NodeList;

enum { INFO_SHARED, INFO_DYNAMIC_LIMIT, INFO_REGISTERS, INFO_THREADS, INFO_TARGET, INFO_BLOCKS };

typedef struct {
    uint32_t offset, size;
} Parameter;

/* Wherever work names a stream it may name a graph's node instead, and become that node's work. */
typedef union {
    uint64_t handle;
    struct {
        uint64_t number, address, is_write, can_step;
    } signal;
    struct {
        uint64_t why;
    } refuse;
    struct {
        uint64_t allocator, address, size, flags, stream, is_async;
    } memory;
    struct {
        uint64_t to, to_pitch, from, from_pitch, width, rows, stream, is_async;
        uint64_t direction;          /* a copy's cudaMemcpyKind */
        uint64_t to_room, from_room; /* at most this much host memory is there; 0 if unknown */
        uint64_t value, value_size;  /* a fill's */
    } transfer;
    struct {
        uint64_t is_built_in;
    } module;
    struct {
        uint64_t kernel, shared, stream, is_cooperative;
        uint32_t grid[3], block[3];
    } launch;
    struct {
        uint64_t flags, priority;
    } create;
    struct {
        uint64_t stream, event, end_event, mode;
    } order;
    struct {
        uint64_t function, data, stream, takes_status;
    } host;
    struct {
        uint64_t graph, node, other, is_executable;
    } graph;
} Arguments;

typedef struct {
    uint32_t operation;
    uint32_t payload_size;
    uint64_t thread; /* numbered from 1 */
    char name[48];   /* of the API function */
    Arguments arguments;
    uint32_t frames[MAX_FRAMES]; /* addresses in the executable file, innermost first, up to a 0 */
} Request;

typedef enum {
    NOTICE_REPLY,    /* error, values, <payload> */
    NOTICE_WINDOW,   /* comes with the window's descriptor */
    NOTICE_MAP,      /* address, size; comes with a descriptor */
    NOTICE_UNMAP,    /* address, size */
    NOTICE_PROTECT,  /* address, size, protection */
    NOTICE_READ,     /* address, width, rows, pitch: packs them into the window; OP_DONE */
    NOTICE_WRITE,    /* the same, out of the window; OP_DONE */
    NOTICE_PRINT,    /* size, is_error: the window's text; OP_DONE */
    NOTICE_CALLBACK, /* function, data, stream, takes_status; OP_DONE */
    NOTICE_STOP,     /* flushes the program's output and exits */
} NoticeKind;

typedef struct {
    uint32_t kind;
    int32_t error;
    uint64_t payload_size;
    uint64_t values[RESULT_COUNT];
} Notice;

#endif
