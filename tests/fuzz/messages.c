/* Fuzzes the device with what a broken program might send: requests whose arguments are edge values
 * and earlier results, with some bytes spoilt. The device must survive, and account for the end.
 *
 *     messages [SESSIONS [FIRST-SEED]]     prints TAP; most use when built with the sanitizers */
#include "device/device.h"
#include "observers/races.h"
#include "runtime/protocol.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { DEFAULT_SESSIONS = 60, NOTICES_PER_SESSION = 600, MEMORY = 8 << 20 };

static const char ptx[] = ".version 7.0\n.target sm_80\n.address_size 64\n"
                          ".global .attribute(.managed) .u32 v = 1;\n"
                          ".entry k(.param .u64 p) {\n"
                          "  .reg .b64 %rd; .reg .b32 %r; .reg .pred %p;\n"
                          "  ld.param.u64 %rd, [p];\n"
                          "again:\n"
                          "  ld.volatile.u32 %r, [%rd];\n"
                          "  setp.eq.u32 %p, %r, 0x01010101;\n"
                          "  @%p bra again;\n"
                          "  red.add.u32 [v], %r;\n"
                          "  st.u32 [%rd + 4], %r;\n"
                          "}\n";

/* ---- The child ---- */

static GArray *results[REQUEST_KINDS]; /* the first value of each reply */

static uint64_t guarded;
static int channel;

static bool one_in(int count)
{
    return g_random_int_range(0, count) == 0;
}

static uint64_t result_of(RequestKind kind)
{
    const GArray *known = results[kind];
    return known->len ? g_array_index(known, uint64_t, g_random_int_range(0, (int)known->len)) : 0;
}

static uint64_t small(int limit)
{
    return (uint64_t)g_random_int_range(0, limit);
}

static uint64_t any_word(void)
{
    static const uint64_t edges[] = {
        0,         1,          SIGSEGV,   4096,       MEMORY,
        INT32_MAX, UINT32_MAX, INT64_MAX, UINT64_MAX, UINT64_MAX - 4095};
    return one_in(2) ? edges[small(G_N_ELEMENTS(edges))]
                     : result_of((RequestKind)small(REQUEST_KINDS));
}

static uint64_t any_address(void)
{
    return one_in(4) ? 0x10000 * small(4)
                     : result_of(REQUEST_ALLOCATE) + (one_in(3) ? small(64) : 0);
}

/* Plausible, so that the session gets somewhere. */
static Arguments arguments_for(RequestKind kind)
{
    uint64_t stream =
        one_in(3) ? small(3) : result_of(one_in(5) ? REQUEST_GRAPH_ADD : REQUEST_STREAM_CREATE);
    uint64_t event = result_of(REQUEST_EVENT_CREATE), width = 4 * small(32);
    const RequestKind graphs[] = {REQUEST_GRAPH_CREATE, REQUEST_CAPTURE_END, REQUEST_GRAPH_COPY};
    uint64_t graph = result_of(graphs[small(3)]);
    if (kind == REQUEST_SIGNAL)
        return (Arguments){.signal = {SIGSEGV, guarded + small(64), small(2), small(2)}};
    if (kind == REQUEST_COPY || kind == REQUEST_FILL)
        return (Arguments){.transfer = {any_address(), 256, any_address(), 128, width, small(4),
                                        stream, small(2), .direction = 4, .value = small(2),
                                        .value_size = 1 << small(3)}};
    if (kind == REQUEST_HOST_FUNCTION)
        return (Arguments){.host = {1, 0, stream, small(2)}};
    if (kind >= REQUEST_GRAPH_CREATE)
        return (Arguments){.graph = {graph, result_of(REQUEST_GRAPH_ADD),
                                     kind == REQUEST_GRAPH_LAUNCH ? stream
                                     : kind == REQUEST_GRAPH_LINK ? result_of(REQUEST_GRAPH_ADD)
                                                                  : result_of(REQUEST_GRAPH_CREATE),
                                     small(2)}};
    if (kind == REQUEST_STREAM_CREATE || kind == REQUEST_EVENT_CREATE)
        return (Arguments){.create = {small(2), 0}};
    if (kind > REQUEST_STREAM_CREATE)
        return (Arguments){
            .order = {stream, event, result_of(REQUEST_EVENT_CREATE), .mode = 2 * small(2)}};
    if (kind >= REQUEST_KERNEL_INFO)
        return (Arguments){.launch = {result_of(REQUEST_FIND_KERNEL), 0, stream, small(2),
                                      .grid = {2, 1, 1}, .block = {33, 1, 1}}};
    if (kind >= REQUEST_LOAD)
        return (Arguments){.handle = result_of(REQUEST_LOAD)};
    return (Arguments){.memory = {small(ALLOCATORS), any_address(), 1 + small(9000), 1, stream,
                                  .is_async = one_in(4)}};
}

static GByteArray *payload_for(RequestKind kind)
{
    GByteArray *payload = g_byte_array_new();
    uint64_t word = kind == REQUEST_LOAD        ? sizeof ptx - 1
                    : kind == REQUEST_GRAPH_ADD ? result_of(REQUEST_GRAPH_ADD)
                                                : result_of(REQUEST_ALLOCATE);
    if (kind == REQUEST_FIND_KERNEL || kind == REQUEST_FIND_VARIABLE)
        g_byte_array_append(payload, (const guint8 *)(one_in(2) ? "k" : "v"), 1);
    else if (kind != REQUEST_GRAPH_ADD || one_in(2))
        g_byte_array_append(payload, (const guint8 *)&word, sizeof word);
    if (kind == REQUEST_LOAD)
        g_byte_array_append(payload, (const guint8 *)ptx, sizeof ptx - 1);
    return payload;
}

static void spoil(void *bytes, size_t size)
{
    if (size)
        ((uint8_t *)bytes)[small((int)size)] = (uint8_t)g_random_int();
}

static void send_request(RequestKind kind)
{
    g_autoptr(GByteArray) payload = payload_for(kind);
    ClientRequest request = {kind, payload->len, 1 + small(2), .name = "cudaCall",
                             .arguments = arguments_for(kind)};
    while (one_in(4))
        ((uint64_t *)&request.arguments)[small(sizeof(Arguments) / sizeof(uint64_t))] = any_word();
    if (one_in(20))
        spoil(&request, sizeof request);
    if (one_in(40))
        spoil(payload->data, payload->len);
    send(channel, &request, sizeof request, 0);
    send(channel, payload->data, payload->len, 0);
    if (request.payload_size != payload->len)
        exit(EXIT_SUCCESS);
}

/* Those that end the session are rare. */
static RequestKind any_operation(void)
{
    static const RequestKind usual[] = {REQUEST_ALLOCATE, REQUEST_ALLOCATE, REQUEST_COPY,
                                        REQUEST_LAUNCH, REQUEST_FIND_KERNEL};
    if (guarded && one_in(30))
        return REQUEST_SIGNAL;
    if (one_in(300))
        return (RequestKind)small(REQUEST_SET_HEAP_LIMIT);
    return one_in(3) ? usual[small(G_N_ELEMENTS(usual))]
                     : (RequestKind)g_random_int_range(REQUEST_SET_HEAP_LIMIT, REQUEST_KINDS);
}

static int receive_descriptor(void)
{
    int fd = -1;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)];
    struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    if (recvmsg(DEVICE_FD, &message, 0) == 1)
        memcpy(&fd, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof fd);
    return fd;
}

static int open_channel(void)
{
    send(DEVICE_FD, &(char){KNOCK}, 1, 0);
    receive_descriptor();
    return receive_descriptor();
}

/* A helper that obeys nothing, and says at once that it has. */
static void *pretend_to_help(void *role)
{
    static GMutex door;
    g_mutex_lock(&door);
    int own = open_channel();
    g_mutex_unlock(&door);
    ClientRequest request = {REQUEST_HELP, .arguments.handle = GPOINTER_TO_SIZE(role)};
    send(own, &request, sizeof request, 0);
    request.kind = REQUEST_DONE;
    for (Notice notice; recv(own, &notice, sizeof notice, MSG_WAITALL) == sizeof notice;)
        if (notice.wants_done)
            send(own, &request, sizeof request, 0);
    return NULL;
}

static int misbehave(void)
{
    channel = open_channel();
    for (int i = 0; i < REQUEST_KINDS; i++)
        results[i] = g_array_new(false, false, sizeof(uint64_t));
    RequestKind kind = REQUEST_HELLO;
    Notice notice;
    send_request(kind);
    for (int i = 0; i < NOTICES_PER_SESSION; i++) {
        if (recv(channel, &notice, sizeof notice, MSG_WAITALL) != sizeof notice ||
            notice.kind == NOTICE_STOP)
            break;
        g_autofree char *answer = g_malloc(notice.payload_size);
        if (answer)
            recv(channel, answer, notice.payload_size, MSG_WAITALL);
        if (notice.kind == NOTICE_REPLY && notice.values[0])
            g_array_append_val(results[kind], notice.values[0]);
        if (notice.kind == NOTICE_PROTECT || notice.kind == NOTICE_UNMAP)
            guarded = notice.kind == NOTICE_PROTECT ? notice.values[0] : 0;
        if (notice.kind == NOTICE_REPLY)
            send_request(kind = kind == REQUEST_HELLO ? REQUEST_LOAD : any_operation());
        else if (notice.kind == NOTICE_START_HELPERS)
            for (size_t role = 0; role < HELPERS; role++)
                g_thread_new(NULL, pretend_to_help, GSIZE_TO_POINTER(role));
        else if (notice.wants_done)
            send_request(one_in(100) ? any_operation() : REQUEST_DONE);
    }
    return EXIT_SUCCESS;
}

/* ---- The device ---- */

static bool survives(const char *self, int seed)
{
    g_autofree char *word = g_strdup_printf("%d", seed);
    Device *device = device_new(&(DeviceOptions){
        .sim = {.checks = seed % 5, .memory_limit = MEMORY, .instruction_budget = 100000},
        .capture_limit = 1 << 16,
        .keep_log = seed % 2,
        .counts_host_reads = seed % 2});
    SimObserver *races = races_new();
    sim_observe(device_sim(device), races);
    bool has_started = device_spawn(
        device, &(DeviceChild){.argv = (const char *[]){self, "--child", word, NULL}}, NULL);
    for (GBytes *message; (message = device_serve(device)); g_bytes_unref(message))
        device_answer(device, NULL, 0);

    DeviceEnding how = device_end(device).how;
    const Findings *findings = sim_findings(device_sim(device));
    bool is_explained =
        how != DEVICE_RUNNING &&
        (how != DEVICE_UNSUPPORTED || findings_has(findings, FINDING_UNSUPPORTED)) &&
        (how != DEVICE_HUNG || findings_has(findings, FINDING_HANG));
    for (guint i = 0; i < findings->items->len; i++)
        g_free(finding_format(findings->items->pdata[i], NULL, NULL));
    device_free(device);
    races_free(races);
    return has_started && is_explained;
}

int main(int argc, char **argv)
{
    int seed = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 1;
    if (argc > 2 && g_str_equal(argv[1], "--child")) {
        g_random_set_seed((guint32)seed);
        _exit(misbehave());
    }
    int end = seed + (argc > 1 ? (int)strtol(argv[1], NULL, 10) : DEFAULT_SESSIONS);
    while (seed < end && survives(argv[0], seed))
        seed++;
    printf("1..1\n%s 1 - the device survives random requests, up to seed %d\n",
           seed == end ? "ok" : "not ok", seed);
    return seed != end;
}
