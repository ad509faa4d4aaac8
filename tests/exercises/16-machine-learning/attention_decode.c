#include "oracle.c"
#include "scores.h"
#include "splitting.h"

enum { WORKSPACE_PER_ENTRY = 128, NO_PAGE = -1 };

static int pages_for(int length)
{
    return (length + PAGE - 1) / PAGE;
}

/* Of ragged sequences the first is the longest, the second has one token, and the third fills its
 * last page. Returns the pages that they need. */
static int choose_lengths(int *lengths, int sequences, int longest)
{
    int pages = 0;
    for (int s = 0; s < sequences; s++) {
        lengths[s] = s == 0 || !case_has("ragged") ? longest
                     : s == 1                      ? 1
                     : s == 2                      ? longest / 2 / PAGE * PAGE
                                                   : random_int(1, longest);
        pages += pages_for(lengths[s]);
    }
    return pages;
}

/* Deals the pool's pages out in a scattered order. */
static void fill_table(int *table, const int *lengths, int sequences, int width, int pages)
{
    const int64_t prime = 1000003; /* more than there are pages, so its multiples visit them all */
    int64_t dealt = random_int(0, pages);
    for (int s = 0; s < sequences; s++)
        for (int i = 0; i < width; i++)
            table[s * width + i] =
                i < pages_for(lengths[s]) ? (int)(dealt++ * prime % pages) : NO_PAGE;
    for (int s = 1; case_has("common_prompt") && s < sequences; s++)
        table[s * width] = table[0];
}

static void fill_slots(float *keys, float *values, const int *pages, int length)
{
    for (int token = 0; scores_are_shifted() && token < length; token++)
        keys[offset_of(pages, token)] = share_of_shift(token, length);
    for (int token = length; token % PAGE; token++)
        for (int d = 0; d < DIM; d++)
            keys[offset_of(pages, token) + d] = values[offset_of(pages, token) + d] = NAN;
}

static void streams_in(const float *cache, int length)
{
    at_most(per(counted_in(GLOBAL_LOAD_BYTES, cache), length * DIM, "element"), 6,
            "Read each key and each value once, with a running maximum.");
    at_most(per(counted_in(GLOBAL_LOAD_SECTORS, cache), length * DIM, "element"), 0.5,
            "Let neighbouring lanes read neighbouring elements of one key, or of one value.");
}

SUITE("sequences=2 length=45", "sequences=1 length=1", "sequences=3 length=40 common_prompt",
      "sequences=2 length=20 extreme", "sequences=35..40 length=33 ragged",
      "sequences=2 length=300 scattered", "sequences=4 length=1100..1200 ragged",
      "sequences=2 length=600 climbing spare", "sequences=1 length=4096 budget",
      LARGE("sequences=1 length=100000 climbing"), LARGE("sequences=1000 length=3"),
      SAMPLED("sequences=1000 length=8000"))
{
    int sequences = case_size("sequences"), longest = case_size("length");
    int width = pages_for(longest) * (case_has("spare") ? 3 : 1);
    float *q = INPUT(float, "q", sequences, DIM), *out = OUTPUT(float, "out", sequences, DIM);
    int *table = INPUT(int, "table", sequences, width), *lengths = INPUT(int, "lengths", sequences);
    int pages = choose_lengths(lengths, sequences, longest);
    float *keys = INPUT(float, "keys", pages, PAGE, DIM),
          *values = INPUT(float, "values", pages, PAGE, DIM);
    float *workspace = SCRATCH(float, "workspace", (int64_t)sequences *width *WORKSPACE_PER_ENTRY);
    fill_queries(q, sequences, DIM);
    fill_table(table, lengths, sequences, width, pages);

    int compared = case_is_sampled() ? 0 : sequences; /* the large cases have the values */
    only_first(out, (size_t)compared * DIM);
    for (int s = 0; s < compared; s++) {
        fill_slots(keys, values, &table[s * width], lengths[s]);
        decode(&q[s * DIM], keys, values, &table[s * width], lengths[s], &out[s * DIM]);
    }
    within(out, mix_tolerance(longest, DIM), 0);
    CALL(q, keys, values, table, lengths, out, workspace, sequences, width);

    if (case_has("budget")) {
        streams_in(keys, longest);
        streams_in(values, longest);
        at_most(per(counted(GLOBAL_STORE_BYTES), longest, "token"), 64,
                "Read the pages where they lie, and store only each chunk's result.");
        spread_over_blocks(3, "Cut a sequence into chunks, for different blocks, and merge them.");
    }
}
