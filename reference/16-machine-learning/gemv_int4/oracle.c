#include "judge/suite.h"

enum { PER_WORD = 8, GROUP = 128, ZERO_POINT = 8 };

/* One row's product. *magnitude gets the sum of its terms' absolute values, with the zero point as
 * a term of its own, since an answer may take that off afterwards. */
static double row_product(const unsigned *words, const Half *scales, const float *x, int cols,
                          double *magnitude)
{
    double sum = 0;
    *magnitude = 0;
    for (int first = 0; first < cols; first += GROUP) {
        double scale = half_value(scales[first / GROUP]);
        for (int col = first; col < first + GROUP; col++) {
            int code = (int)(words[col / PER_WORD] >> 4 * (col % PER_WORD) & 15);
            sum += (code - ZERO_POINT) * scale * x[col];
            *magnitude += (code + ZERO_POINT) * fabs(scale * x[col]);
        }
    }
    return sum;
}
