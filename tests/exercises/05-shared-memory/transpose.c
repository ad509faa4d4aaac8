#include "transposing.h"

SUITE(TRANSPOSE_CASES)
{
    judge_transpose(case_size("rows"), case_size("cols"));
}
