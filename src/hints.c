/* A lesson's hints lead from its stub to an answer. Someone who has written that much, and has a
 * race in it, needs others first. */
#include "hints.h"

#include "screen.h"

enum { HINTS_PER_TOPIC = 2 };

typedef struct {
    const char *topic; /* as in Problem */
    const char *about;
    const char *hints[HINTS_PER_TOPIC]; /* NAME stands for the exercise's */
} Topic;

static const Topic topics[] = {
    {"compile",
     "the compiler's error",
     {"Mend only the first error: the later ones often follow from it. If its line looks right, "
      "look for a missing semicolon or bracket on the line before."}},
    {"missing-entry",
     "the missing function",
     {"The tests call one host function, by its plain C name. Its first line must stay as the stub "
      "has it, with extern \"C\" and without __global__."}},
    {"library",
     "the library call",
     {"Thrust may hold memory and fill it, but the exercise's algorithm must be in a kernel of "
      "yours. Ask again for hints on writing it."}},
    {"race",
     "the race",
     {"The verdict names two accesses to one element, by different threads. Which of them must "
      "come first? Or does the order not matter, so long as neither is lost?",
      "If one must come first, put a barrier between them, where every thread of the block "
      "reaches it; a loop often needs a second one before its next pass. If both update the "
      "element, use an atomic. Blocks cannot wait for each other at a barrier: use two launches. "
      "`warpschool report NAME` draws the race."}},
    {"barrier",
     "the barrier",
     {"Which threads of the block do not reach this barrier, or reach it fewer times? Look for a "
      "return above it, an `if` round it, or a loop whose count depends on the thread.",
      "Keep the barrier outside every condition that differs between threads, and guard only the "
      "work: a thread with nothing to do skips its loads and stores, but still waits."}},
    {"warp-mask",
     "the warp's mask",
     {"Every lane that the mask names must execute this very call. Which lanes have returned, or "
      "are on the other side of an `if`?",
      "Let all 32 lanes make the call, and give those without data a value that changes nothing, "
      "such as 0 in a sum. Or take the mask from __ballot_sync before the branch."}},
    {"out-of-bounds",
     "the stray access",
     {"Work out the index by hand, for the thread and the case that the verdict names. Should that "
      "thread do nothing here, or is its index wrong?",
      "A grid is rounded up to whole blocks, so each axis needs a test of its own, on loads as "
      "well as stores. A row's stride is its number of columns, and a size for cudaMalloc or "
      "cudaMemcpy is in bytes. `warpschool trace NAME -G --block B --thread T` shows each value."}},
    {"misaligned",
     "the misaligned access",
     {"An access of N bytes must start at a multiple of N. For which sizes, rows or offsets does "
      "yours not?",
      "Use wide accesses only where the address allows them, and single elements for what is left "
      "at either end. Declare a shared array that is read so with __align__(16)."}},
    {"uninitialized",
     "the value that nobody set",
     {"Shared memory, local variables and cudaMalloc's memory all start as garbage, and so do the "
      "outputs that you are given. Who should have written this element, and did that thread run?",
      "Give a sum its zero before the first addition. Where a tile hangs over the edge of the "
      "data, store a value that changes nothing, in place of skipping the store."}},
    {"invalid-pointer",
     "the pointer",
     {"Whose memory is it? The host cannot read through a pointer from cudaMalloc, and a kernel "
      "cannot read through one from malloc or to a host variable. The lesson says where each "
      "argument lives.",
      "Move data between the two with cudaMemcpy, and pass single values to a kernel by value."}},
    {"use-after-free",
     "the freed memory",
     {"Free memory only after the last work that uses it, and only memory that you allocated."}},
    {"launch-config",
     "the launch",
     {"Work out the launch's numbers for the case that failed. A block has 1 to 1024 threads, a "
      "grid at least one block, and at most 65,535 along y and z.",
      "Skip the launch when there is nothing to do. Put the axis that can be long on x, or let "
      "each block loop over several rows. Shared memory past 48 KiB must be asked for."}},
    {"hang",
     "the loop that does not end",
     {"Follow the loop for the case that failed. What changes on each pass, and can it ever make "
      "the condition false? An unsigned counter is never below 0, and a step can round down to 0.",
      "If the loop waits for another thread, that one may not have started, or may be waiting "
      "too. Blocks run in any order, and not all at once."}},
    {"stream-order",
     "the order of the streams",
     {"The verdict names two operations on the same memory. What makes the second wait for the "
      "first? The order of the host's calls does so only within one stream.",
      "Put both in one stream, or record an event after the first and have the other stream wait "
      "for it. The host must synchronise before it reads a result or reuses a buffer."}},
    {"crash",
     "the crash",
     {"On the host, look for an array that is too short, or a pointer that an allocation never "
      "set. Check what each CUDA call returns: one failure makes the later calls fail too."}},
    {"host-computed",
     "the host doing the work",
     {"Leave the data on the device. If one step needs another's results, launch a second kernel, "
      "which starts only when the first has finished."}},
    {"input-changed",
     "the overwritten input",
     {"Work in the output, in shared memory, or in a scratch array from cudaMalloc. If two arrays "
      "swap roles from pass to pass, the input must not be one of them."}},
    {"order",
     "the order",
     {"Your code is right when threads take turns by their indices, and only then. Where does it "
      "use what an atomic returns, as a place or as a sum of those before?",
      "An atomic hands out its values in whatever order threads arrive. Where the order matters, "
      "work each place out from the indices, with a scan. Or let the atomic choose which piece of "
      "the work a block takes."}},
    {"size",
     "the large case",
     {"Every small case passes, so the idea is right. Work out each number for the case that "
      "failed: the blocks along each axis, the length of each shared array, and every product of "
      "two ints, which overflows at 2^31.",
      "A grid of a fixed size needs a loop, and so does a block that handles all the other blocks' "
      "results. Shared memory should hold a tile, never a whole row. Cast to size_t before you "
      "multiply."}},
    {"nan",
     "the NaN",
     {"A NaN comes from 0/0, infinity minus infinity, 0 times infinity, or the root of a negative "
      "number, and then spreads. What are the operands on the line that made the first?",
      "An infinity is often expf of more than 88, or the start of a search for a maximum that "
      "found nothing. Subtract the maximum before expf, and treat an empty range apart."}},
    {"some-cases",
     "the case that fails",
     {"Other cases are right, so look at what is special about this one: a size of 1, one that is "
      "no multiple of your block or tile, more than one block, or sides that differ. Where in the "
      "array is the first bad element?",
      "`warpschool report NAME --case SIZES` maps the wrong elements. An edge points to a guard or "
      "to rounding, stripes to a stride, and all but the first block to a missing blockIdx."}},
};

/* NULL if the lesson's hints are the answer, as they are to what its stub gets wrong. */
static const Topic *topic_of(const Exercise *exercise, const char *name)
{
    if (!name || (exercise->stub_fails && g_str_has_prefix(exercise->stub_fails, name)))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++)
        if (g_str_equal(topics[i].topic, name))
            return &topics[i];
    return NULL;
}

static int count_hints(const Topic *topic)
{
    int count = 0;
    while (topic && count < HINTS_PER_TOPIC && topic->hints[count])
        count++;
    return count;
}

static void print_topic_hints(const Exercise *exercise, const Topic *topic, int shown)
{
    for (int i = 0; i < shown; i++) {
        print_styled(stdout, BOLD, "%sHint %d of %d about %s in %s\n\n", i ? "\n" : "", i + 1,
                     count_hints(topic), topic->about, exercise->name);
        g_autoptr(GString) text = g_string_new(topic->hints[i]);
        g_string_replace(text, "NAME", exercise->name, 0);
        print_wrapped("%s", text->str);
    }
}

/* Returns how many it showed. */
static int print_lesson_hints(const Exercise *exercise, int before)
{
    g_autofree char *text = files_read_in(exercise->folder, "hints.md");
    g_auto(GStrv) parts = g_regex_split_simple("^## .*\\n", text ? files_skip_bom(text) : "",
                                               G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    int count = MAX((int)g_strv_length(parts) - 1, 0), shown = MIN(before + 1, count);
    for (int i = 1; i <= shown; i++) {
        print_styled(stdout, BOLD, "%sHint %d of %d for %s\n", i > 1 ? "\n" : "", i, count,
                     exercise->name);
        print_markdown(parts[i]);
    }
    if (before >= count)
        print_wrapped(
            "\nThere are no more hints. `warpschool report %s` draws what your kernel did.",
            exercise->name);
    return shown;
}

int print_next_hint(const Learner *learner, const Exercise *exercise)
{
    const Course *course = learner->course;
    const Topic *topic = topic_of(exercise, learner_standing(learner, exercise).topic);
    int shown = topic ? progress_hints_shown(course, exercise, topic->topic) : 0;
    const char *counted_as = NULL;
    if (shown < count_hints(topic)) {
        print_topic_hints(exercise, topic, ++shown);
        counted_as = topic->topic;
    } else {
        /* They stay in sight for as long as the verdict does. */
        print_topic_hints(exercise, topic, count_hints(topic));
        if (topic)
            putchar('\n');
        shown = print_lesson_hints(exercise, progress_hints_shown(course, exercise, NULL));
    }
    g_autoptr(GError) error = NULL;
    return progress_set_hints_shown(course, exercise, counted_as, shown, &error)
               ? STATUS_GOOD
               : command_fail(error);
}
