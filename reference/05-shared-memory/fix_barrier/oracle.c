/* An insertion sort. */
static void sort_rows(const int *in, int *out, int rows, int cols)
{
    for (int row = 0; row < rows; row++, in += cols, out += cols)
        for (int col = 0; col < cols; col++) {
            int place = col;
            for (; place > 0 && out[place - 1] > in[col]; place--)
                out[place] = out[place - 1];
            out[place] = in[col];
        }
}
