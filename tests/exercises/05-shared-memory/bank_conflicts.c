#include "transposing.h"

SUITE(TRANSPOSE_CASES)
{
    int rows = case_size("rows"), cols = case_size("cols");
    judge_transpose(rows, cols);

    if (case_has("budget"))
        at_most(per_32(counted(SHARED_WAVEFRONTS), rows * cols), 4.5,
                "A column of the tile lies in too few banks. Make its rows an odd number of "
                "floats long.");
}
