#include "judge/suite.h"

/* What a row is multiplied by, besides the gain. */
static double row_scale(const Bfloat *row, int cols)
{
    double squares = 0;
    for (int col = 0; col < cols; col++)
        squares += bfloat_value(row[col]) * bfloat_value(row[col]);
    return 1 / sqrt(squares / cols + 1e-5);
}

static double unrounded(Bfloat x, double scale, Bfloat gain)
{
    return bfloat_value(x) * scale * bfloat_value(gain);
}
