/* A launch's footprint: a bitmap for each object and kind of touch, kept clean between launches. */
#include "device/footprint.h"

typedef struct {
    const SimObject *object;
    TouchKind kind;
    uint64_t *bits;
    size_t begin, end; /* what is marked lies in here; end is 0 if nothing is */
    SourceLine line;
} Marks;

struct Footprint {
    SimObserver observer;
    GPtrArray *marks; /* by object and kind; most are NULL */
    GPtrArray *dirty; /* those of them that this launch has marked */
    bool has_fenced;
};

static void marks_free(void *data)
{
    Marks *marks = data;
    if (marks)
        g_free(marks->bits);
    g_free(marks);
}

static Marks *marks_for(Footprint *self, const SimObject *object, TouchKind kind, SourceLine line)
{
    guint index = object->id * TOUCH_KINDS + kind;
    if (index >= self->marks->len)
        g_ptr_array_set_size(self->marks, (int)index + 1);
    Marks *marks = self->marks->pdata[index];
    if (!marks) {
        self->marks->pdata[index] = marks = g_new(Marks, 1);
        *marks = (Marks){object, kind, .bits = g_new0(uint64_t, object->size / 64 + 1)};
    }
    if (marks->end == 0) {
        g_ptr_array_add(self->dirty, marks);
        marks->begin = SIZE_MAX;
        marks->line = line;
    } else if (marks->line.line != line.line) {
        marks->line.file = NULL;
    }
    return marks;
}

static void mark(Marks *marks, size_t begin, size_t size)
{
    bitmap_mark(marks->bits, begin, begin + size);
    marks->begin = MIN(marks->begin, begin);
    marks->end = MAX(marks->end, begin + size);
}

void footprint_mark(Footprint *footprint, const SimObject *object, TouchKind kind, size_t begin,
                    size_t size)
{
    mark(marks_for(footprint, object, kind, (SourceLine){0}), begin, size);
}

size_t footprint_first_written(const Footprint *footprint, const SimObject *object, size_t begin,
                               size_t size)
{
    guint index = object->id * TOUCH_KINDS + TOUCH_WRITE;
    const Marks *marks = index < footprint->marks->len ? footprint->marks->pdata[index] : NULL;
    if (!marks || begin >= marks->end)
        return NO_BYTE;
    size_t byte = byteset_next(&(ByteSet){0, begin + size, marks->bits}, begin, true);
    return byte < begin + size ? byte : NO_BYTE;
}

static TouchKind kind_of(const SimAccess *access)
{
    bool is_flag = access->site->flags & (SITE_VOLATILE | SITE_ATOMIC);
    if (access->kind == SIM_UPDATE)
        return ptx_has_modifier(access->site->instruction, "sys") ? TOUCH_SYSTEM_ATOMIC
                                                                  : TOUCH_ATOMIC;
    if (access->kind == SIM_STORE)
        return is_flag ? TOUCH_SIGNAL : TOUCH_WRITE;
    return is_flag ? TOUCH_POLL : TOUCH_READ;
}

static void on_access(SimObserver *observer, const SimAccess *access)
{
    if (!access->lanes || !access->size)
        return;
    Marks *marks =
        marks_for((Footprint *)observer, access->object, kind_of(access), access->site->line);
    if (access->is_dense && access->lanes == ALL_LANES) {
        mark(marks, access->offsets[0], LANES * access->size);
        return;
    }
    size_t previous = NO_BYTE;
    FOR_LANES_IN (lane, access->lanes) {
        if (access->offsets[lane] != previous)
            mark(marks, previous = access->offsets[lane], access->size);
    }
}

static void on_sync(SimObserver *observer, const SimSync *sync)
{
    if (sync->kind == SIM_SYNC_FENCE && !sync->block_scope)
        ((Footprint *)observer)->has_fenced = true;
}

/* A kernel may free what it has just touched: those marks stay until they are taken. */
static void on_released(SimObserver *observer, const SimObject *object)
{
    GPtrArray *all = ((Footprint *)observer)->marks;
    for (guint i = object->id * TOUCH_KINDS; i < MIN(all->len, (object->id + 1) * TOUCH_KINDS); i++)
        if (all->pdata[i] && ((Marks *)all->pdata[i])->end == 0)
            g_clear_pointer(&all->pdata[i], marks_free);
}

static SimObserver *on_fork(SimObserver *observer)
{
    Footprint *replica = footprint_new();
    replica->observer.spaces = observer->spaces;
    return &replica->observer;
}

static void on_join(SimObserver *observer, SimObserver *replica_observer, bool keep)
{
    Footprint *self = (Footprint *)observer, *replica = (Footprint *)replica_observer;
    for (guint i = 0; keep && i < replica->dirty->len; i++) {
        const Marks *theirs = replica->dirty->pdata[i];
        Marks *ours = marks_for(self, theirs->object, theirs->kind, theirs->line);
        for (size_t word = theirs->begin / 64; word * 64 < theirs->end; word++)
            ours->bits[word] |= theirs->bits[word];
        ours->begin = MIN(ours->begin, theirs->begin);
        ours->end = MAX(ours->end, theirs->end);
        ours->line.file = theirs->line.file ? ours->line.file : NULL;
    }
    self->has_fenced |= keep && replica->has_fenced;
    footprint_free(replica);
}

Footprint *footprint_new(void)
{
    Footprint *self = g_new0(Footprint, 1);
    self->observer = (SimObserver){.access = on_access,
                                   .sync = on_sync,
                                   .released = on_released,
                                   .fork = on_fork,
                                   .join = on_join};
    self->marks = g_ptr_array_new_with_free_func(marks_free);
    self->dirty = g_ptr_array_new();
    return self;
}

void footprint_free(Footprint *footprint)
{
    g_ptr_array_unref(footprint->marks);
    g_ptr_array_unref(footprint->dirty);
    g_free(footprint);
}

SimObserver *footprint_observer(Footprint *footprint)
{
    return &footprint->observer;
}

void footprint_enable(Footprint *footprint, bool is_on)
{
    footprint->observer.spaces = is_on ? 1U << PTX_GLOBAL | 1U << PTX_CONST : 0;
}

GArray *footprint_take(Footprint *footprint, bool *has_fenced)
{
    GArray *touches = g_array_new(false, false, sizeof(Touch));
    for (guint i = 0; i < footprint->dirty->len; i++) {
        Marks *marks = footprint->dirty->pdata[i];
        const SimObject *object = marks->object;
        Touch touch = {object, marks->kind, byteset_take(marks->bits, marks->begin, marks->end),
                       marks->line};
        g_array_append_val(touches, touch);
        marks->end = 0;
        if (object->freed)
            g_clear_pointer(&footprint->marks->pdata[object->id * TOUCH_KINDS + touch.kind],
                            marks_free);
    }
    g_ptr_array_set_size(footprint->dirty, 0);
    *has_fenced = footprint->has_fenced;
    footprint->has_fenced = false;
    return touches;
}
