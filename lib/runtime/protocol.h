/* What the stand-in and the device say to each other.
 *
 * A process starts with one socket, its door. It knocks there for each channel that it needs, and
 * gets two bytes back, with the descriptors of a window and of the channel's socket. A thread has a
 * channel to itself for one call. It sends a ClientRequest and its payload. The device sends any
 * number of Notices, which the thread obeys, and last a NOTICE_REPLY. Pageable memory travels
 * through the window, which both have mapped. Launches may skip all this: see Ring. */
#ifndef WARPSCHOOL_RUNTIME_PROTOCOL_H
#define WARPSCHOOL_RUNTIME_PROTOCOL_H

#include <stdbool.h>
#include <stdint.h>

enum {
    DEVICE_FD = 3, /* the door */
    KNOCK = 'k',
    MAX_CHANNELS = 512,
    RING_SLOTS = 512,
    WINDOW_SIZE = 1 << 20,
    MAX_PAYLOAD = 64 << 20,
    MAX_FRAMES = 48,
    MAX_PARAM_BYTES = 32764,
    MAX_BODIES = 1 << 16, /* of a switch node */
    RESULT_COUNT = 6,
    PITCH_ALIGNMENT = 512,
    MAPPING_GRANULE = 2 << 20,
    PENDING_LAUNCH_LIMIT = 2048, /* until the program sets another */
    PRINTF_LIMIT = 8 << 20,      /* likewise */
    FREE_WITHOUT_WAITING = 1,    /* in memory.flags */
    LOWEST_PRIORITY = 0,
    HIGHEST_PRIORITY = -5,
};

/* Each line gives the member of Arguments that is used, any <payload>, and -> the results. */
typedef enum {
    REQUEST_HELLO,   /* handle: whether it can watch -> bytes of device memory, GpuId, GPUs */
    REQUEST_HELP,    /* handle: the thread is this Helper from now on; there is no reply */
    REQUEST_DONE,    /* answers a notice that wants it */
    REQUEST_SIGNAL,  /* signal -> whether to step over the instruction; or the program is stopped */
    REQUEST_WATCHED, /* watched: the host has done what a watch was for */
    REQUEST_SHADOW_PASSED,   /* shadow, with its address in the process: a kernel is given it */
    REQUEST_SHADOW_SET,      /* shadow, <its first bytes> */
    REQUEST_NAME_PLACE,      /* place, <its file> -> a frame that stands for it */
    REQUEST_NAME_MEMORY,     /* memory, <a name for it> */
    REQUEST_EXCHANGE,        /* <message> -> <answer> */
    REQUEST_UNSUPPORTED,     /* the program is stopped */
    REQUEST_FOREIGN_RUNTIME, /* <the file that has NVIDIA's own runtime in it>: it is stopped */
    REQUEST_HOST_FREE,  /* memory: the C library was asked to free CUDA's; the program is stopped */
    REQUEST_ERROR_READ, /* the program has asked for the last error, and there was one */

    /* These need no context. Each takes mapping. */
    REQUEST_RESERVE, /* offset is the alignment -> address */
    REQUEST_UNRESERVE,
    REQUEST_MEMORY_CREATE, /* gpu, flags -> memory */
    REQUEST_MEMORY_RETAIN, /* -> the memory at the address */
    REQUEST_MEMORY_RELEASE,
    REQUEST_MEMORY_ASK, /* -> GPU, flags */
    REQUEST_MAP,
    REQUEST_UNMAP,
    REQUEST_SET_ACCESS, /* gpu, flags */
    REQUEST_GET_ACCESS, /* gpu -> flags */

    REQUEST_REFUSE,  /* refuse: the stand-in has found the call wrong */
    REQUEST_NOTHING, /* fails only after a fault */
    REQUEST_RESET,
    REQUEST_END_CONTEXT,      /* the current one */
    REQUEST_SET_PRINTF_LIMIT, /* memory.size */
    REQUEST_SET_HEAP_LIMIT,   /* memory.size */
    REQUEST_SET_STACK_LIMIT,  /* memory.size */
    REQUEST_SET_LAUNCH_LIMIT, /* memory.size */

    REQUEST_PEER_ACCESS, /* peer: the visitor may use the owner's memory, or no longer */
    REQUEST_POOL_ACCESS, /* peer: likewise for a pool -> whether it could */

    REQUEST_ALLOCATE, /* memory: a node's flags are the GPUs that may use it, <any bytes> -> address
                       */
    REQUEST_FREE,     /* memory */
    REQUEST_MEMORY_INFO, /* -> free bytes, all bytes */
    REQUEST_LOCATE,      /* memory -> Allocator, device address, base, size, flags, GPU */
    REQUEST_PREFETCH,    /* memory: flags is whether it goes to a GPU */
    REQUEST_COPY,        /* transfer */
    REQUEST_FILL,        /* transfer */

    REQUEST_LOAD,        /* module, <images, each after its size as a uint64_t> -> module, <log> */
    REQUEST_UNLOAD,      /* handle */
    REQUEST_FIND_KERNEL, /* handle, <name> -> kernel, constant bytes, <a Parameter each> */
    REQUEST_FIND_VARIABLE,   /* handle, <name> -> address, size */
    REQUEST_KERNEL_INFO,     /* launch -> KernelInfo */
    REQUEST_SET_SHARED_SIZE, /* launch */
    REQUEST_ALLOW_CLUSTERS,  /* launch: shared says whether large ones are allowed */
    REQUEST_CLUSTER_INFO,    /* launch -> ClusterInfo */
    REQUEST_LAUNCH, /* launch, <parameters> -> a permit or 0, whether frames[0] is enough */

    REQUEST_LIBRARY, /* <a LibraryRequest> -> see libraries.h */

    REQUEST_STREAM_CREATE,      /* create -> stream */
    REQUEST_STREAM_DESTROY,     /* order */
    REQUEST_STREAM_INFO,        /* order: mode is a StreamQuestion -> the answer */
    REQUEST_STREAM_SYNCHRONIZE, /* order */
    REQUEST_STREAM_QUERY,       /* order */
    REQUEST_STREAM_WAIT,        /* order */
    REQUEST_DEVICE_SYNCHRONIZE,
    REQUEST_HOST_FUNCTION,     /* host */
    REQUEST_EVENT_CREATE,      /* create -> event */
    REQUEST_EVENT_DESTROY,     /* order */
    REQUEST_EVENT_RECORD,      /* order */
    REQUEST_EVENT_SYNCHRONIZE, /* order */
    REQUEST_EVENT_QUERY,       /* order */
    REQUEST_EVENT_ELAPSED,     /* order -> nanoseconds */

    REQUEST_CAPTURE_BEGIN,  /* order: graph may be 0, <the nodes in it to follow> */
    REQUEST_CAPTURE_END,    /* order -> graph */
    REQUEST_CAPTURE_TIPS,   /* order -> count, graph, <the nodes that the next will follow> */
    REQUEST_CAPTURE_FOLLOW, /* order: mode is whether they replace those, <nodes> */
    REQUEST_GRAPH_CREATE,   /* -> graph */
    REQUEST_GRAPH_DESTROY,  /* graph */
    REQUEST_GRAPH_ADD,     /* graph: other is whether work will come, <nodes to follow> -> a node */
    REQUEST_GRAPH_LINK,    /* graph: node follows other */
    REQUEST_GRAPH_UNLINK,  /* graph: it no longer does */
    REQUEST_GRAPH_NODES,   /* graph: other is a NodeList -> count, <nodes> */
    REQUEST_GRAPH_DRAW,    /* graph -> size, <Graphviz text> */
    REQUEST_GRAPH_MEMORY,  /* memory: gpu, and flags is a GraphMemoryCall -> GraphMemory */
    REQUEST_NODE_DESTROY,  /* graph */
    REQUEST_NODE_INFO,     /* graph -> cudaGraphNodeType, its subject, <Arguments, parameters> */
    REQUEST_NODE_CHILD,    /* graph: node runs a copy of other */
    REQUEST_NODE_ENABLE,   /* graph: other is an Enabling -> whether it is enabled */
    REQUEST_NODE_BRANCH,   /* branch -> count, <its bodies> */
    REQUEST_CONDITION,     /* condition -> a handle for it */
    REQUEST_OBJECT_CREATE, /* host: stream is the count of references -> a user object */
    REQUEST_OBJECT_COUNT,  /* reference */
    REQUEST_GRAPH_COPY,    /* graph: other is the flags -> a clone, or an executable graph */
    REQUEST_GRAPH_FLAGS,   /* graph -> those flags */
    REQUEST_GRAPH_FIND,    /* graph -> the copy of node in it */
    REQUEST_GRAPH_UPDATE,  /* graph: takes the work of other -> cudaGraphExecUpdateResult, node */
    REQUEST_GRAPH_LAUNCH,  /* graph: other is the stream */
    REQUEST_KINDS,
} RequestKind;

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
    REFUSE_HOPPER,
    REFUSE_TENSOR_START,
    REFUSE_TENSOR_PITCH,
    REFUSE_TENSOR_BOX,
    REFUSE_TENSOR_SWIZZLE,
    REFUSE_UNINITIALIZED,
    REFUSE_NO_CONTEXT,
    REFUSE_CONTEXT_ENDED,
    REFUSE_NOT_PINNED,
    REFUSE_UNAVAILABLE,
    REFUSE_ARRAY,
    REFUSE_ARRAY_RANGE,
    REFUSE_CUBEMAP,
    REFUSE_LEVEL,
    REFUSE_TEXTURE,
    REFUSE_TENSOR_COLUMN,
    REFUSE_CHANNELS,
    REFUSE_FILTER,
    REFUSE_TEXTURE_ALIGNMENT,
    REFUSE_NORMALIZED,
    REFUSE_FLAGS,
    REFUSE_EMPTY,
    REFUSE_NO_KERNEL,
    REFUSE_TWO_SOURCES,
    REFUSE_SLICES,
    REFUSE_LIMIT,
    REFUSE_NODE_TYPE,
    REFUSE_OUTPUT_FILE,
    REFUSE_POOL,
    REFUSE_DEFAULT_POOL,
    REFUSE_POOL_KIND,
    REFUSALS,
} Refusal;

/* The stand-in's own threads. The second obeys notices while the program's are all elsewhere. */
typedef enum { HELPER_OF_HOST_FUNCTIONS, HELPER_OF_MEMORY, HELPERS } Helper;

typedef enum { STREAM_FLAGS, STREAM_PRIORITY, STREAM_GPU, STREAM_CAPTURE_STATUS } StreamQuestion;

typedef enum {
    NODES_ALL,
    NODES_ROOT,
    NODES_BEFORE_EDGES,
    NODES_AFTER_EDGES,
    NODES_BEFORE_NODE,
    NODES_AFTER_NODE,
} NodeList;

typedef enum { NODE_DISABLE, NODE_ENABLE, NODE_STAY } Enabling;
typedef enum { BRANCH_IF, BRANCH_WHILE, BRANCH_SWITCH } BranchKind; /* as CUDA numbers them */
typedef enum {
    GRAPH_MEMORY_ASK,
    GRAPH_MEMORY_TRIM,
    GRAPH_MEMORY_FORGET_USED,
    GRAPH_MEMORY_FORGET_RESERVED,
} GraphMemoryCall;

/* In the order of cudaGraphMemAttributeType. */
typedef struct {
    uint64_t used, most_used, reserved, most_reserved;
} GraphMemory;

enum { INFO_SHARED, INFO_DYNAMIC_LIMIT, INFO_REGISTERS, INFO_THREADS, INFO_TARGET, INFO_BLOCKS };
enum { INFO_CLUSTER_X, INFO_CLUSTER_Y, INFO_CLUSTER_Z, INFO_LARGEST_CLUSTER, INFO_CLUSTERS };

typedef struct {
    uint32_t offset, size;
} Parameter;

typedef enum { HOST_UNKNOWN, HOST_HEAP, HOST_FREED, HOST_STATIC, HOST_STACK } HostBufferKind;

/* What the stand-in knows of an address in the host's own memory. */
typedef struct {
    uint32_t kind;
    uint32_t
        frame; /* in the file: the static's own address, the code whose stack it is, or the free */
    uint64_t room; /* to the end of the heap block or of the stack frame; 0 if unknown */
} HostBuffer;

typedef enum { WATCH_POISON, WATCH_BEING_WRITTEN, WATCH_BEING_READ } WatchKind;

/* Wherever work names a stream it may name a graph's node instead, and become that node's work. */
typedef union {
    uint64_t handle;
    struct {
        uint64_t number, address, is_write, can_step;
    } signal;
    struct {
        uint64_t poison, address, is_write; /* poison is 0 unless that is what it used */
    } watched;
    struct {
        uint64_t address, shadow; /* the variable's on the device, and in the file */
    } shadow;
    struct {
        uint64_t position, is_script;
    } place;
    struct {
        uint64_t why;
    } refuse;
    struct {
        uint64_t allocator, address, size, flags, stream, is_async, pitch;
        uint32_t names_gpu, gpu; /* or else it is the stream's */
        uint64_t pool;           /* 0 for the GPU's default one, and else from 1 as created */
    } memory;
    struct {
        uint64_t address, size, offset, memory, gpu, flags;
    } mapping;
    struct {
        uint64_t owner, visitor, may_enter, only_asks, pool;
    } peer;
    HostBuffer host_buffer;
    struct {
        uint64_t to, to_pitch, from, from_pitch, width, rows, stream, is_async;
        uint64_t direction; /* a copy's cudaMemcpyKind */
        HostBuffer to_buffer, from_buffer;
        uint64_t value, value_size; /* a fill's */
        uint16_t names_gpus, to_gpu, from_gpu;
    } transfer;
    struct {
        uint64_t is_built_in;
    } module;
    struct {
        uint64_t kernel, shared, stream, is_cooperative;
        uint32_t grid[3], block[3], cluster[3];
    } launch;
    struct {
        uint64_t flags, priority;
    } create;
    struct {
        uint64_t stream, event, end_event, mode, graph;
    } order;
    struct {
        uint64_t function, data, stream, takes_status;
    } host;
    struct {
        uint64_t graph, node, other, is_executable;
    } graph;
    struct {
        uint64_t node, condition, kind, body_count;
    } branch;
    struct {
        uint64_t graph, first_value, flags;
    } condition;
    struct {
        uint64_t object, graph, count, is_release, is_moved; /* graph is 0 for the program's own */
    } reference;
} Arguments;

typedef struct {
    uint32_t kind; /* a RequestKind */
    uint32_t payload_size;
    uint64_t thread;        /* numbered from 1 */
    uint64_t context;       /* its current one: 0 for a primary one, and else from 1 as created */
    uint32_t gpu;           /* the thread's current one */
    uint16_t is_per_thread; /* stream 0 is the thread's own default stream */
    uint16_t capture_mode;  /* the thread's cudaStreamCaptureMode */
    uint64_t host_time;     /* on the modelled timeline, with its own work so far */
    char name[48];          /* of the API function */
    Arguments arguments;
    uint32_t frames[MAX_FRAMES]; /* addresses in the executable file, innermost first, up to a 0 */
} ClientRequest;

static inline bool names_driver_call(const char *name)
{
    return name[0] == 'c' && name[1] == 'u' && name[2] >= 'A' && name[2] <= 'Z';
}

typedef enum {
    NOTICE_REPLY,     /* error, values, host_time, <payload> */
    NOTICE_RING,      /* comes with its descriptor */
    NOTICE_MAP,       /* address, size; comes with a descriptor */
    NOTICE_UNMAP,     /* address, size */
    NOTICE_PROTECT,   /* address, size, protection */
    NOTICE_READ,      /* address, width, rows, pitch: packs them into the window */
    NOTICE_WRITE,     /* the same, out of the window */
    NOTICE_WAS_FREED, /* address -> host_buffer */
    NOTICE_PRINT,     /* is_error, <text> */
    NOTICE_WATCH,     /* WatchKind, begin, end, the start of their buffer, poison, steps */
    NOTICE_UNWATCH,   /* all but poison */
    NOTICE_START_HELPERS,
    NOTICE_CALLBACK, /* function, data, stream, takes_status, the status */
    NOTICE_STOP,     /* exit status, signal or 0: flushes the program's output and ends so */
} NoticeKind;

typedef struct {
    uint32_t kind;
    int32_t error;
    uint64_t payload_size;
    uint64_t wants_done;
    uint64_t host_time; /* on the modelled timeline, in nanoseconds */
    uint64_t values[RESULT_COUNT];
} Notice;

typedef struct {
    ClientRequest request;
    uint8_t payload[512];
} Posting;

/* Shared memory, in which the stand-in may post a launch that is like one which got the current
 * permit. It is known to succeed, so there is no reply. */
typedef struct {
    _Atomic uint64_t permit;
    _Atomic uint32_t written, read;
    Posting postings[RING_SLOTS];
} Ring;

#endif
