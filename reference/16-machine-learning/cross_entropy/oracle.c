#include <math.h>

enum { IGNORED = -1 };

static double log_sum_exp(const float *x, int cols)
{
    double largest = -HUGE_VAL, sum = 0;
    for (int col = 0; col < cols; col++)
        largest = fmax(largest, x[col]);
    for (int col = 0; col < cols; col++)
        sum += exp(x[col] - largest);
    return largest + log(sum);
}

static void cross_entropy(const float *logits, const int *labels, float *losses, float *gradients,
                          int rows, int cols)
{
    for (int row = 0; row < rows; row++, logits += cols, gradients += cols) {
        int label = labels[row];
        double log_sum = log_sum_exp(logits, cols);
        losses[row] = label == IGNORED ? 0 : (float)(log_sum - logits[label]);
        for (int col = 0; col < cols; col++)
            gradients[col] =
                label == IGNORED ? 0 : (float)(exp(logits[col] - log_sum) - (col == label));
    }
}
