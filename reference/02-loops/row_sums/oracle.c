/* error gets how far a float sum, in any order, may be from each result. */
static void row_sums(const float *matrix, float *sums, double *error, int rows, int cols)
{
    for (int row = 0; row < rows; row++) {
        double sum = 0, magnitude = 0;
        for (int col = 0; col < cols; col++) {
            sum += matrix[row * cols + col];
            magnitude += fabsf(matrix[row * cols + col]);
        }
        sums[row] = (float)sum;
        error[row] = sum_tolerance(cols, magnitude);
    }
}
