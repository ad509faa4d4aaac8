typedef struct {
    int row, column;
    float value;
} Entry;

typedef struct {
    const int *columns;
    const float *values, *x;
    int rows, width;
} Product;

static double ell_row(size_t row, const void *product)
{
    const Product *p = product;
    double sum = 0;
    for (size_t at = row; at < (size_t)p->width * p->rows; at += p->rows)
        if (p->columns[at] >= 0)
            sum += (double)p->values[at] * p->x[p->columns[at]];
    return sum;
}

static void spmv_ell(const Product *p, const Entry *extras, int extra_count, float *y)
{
    for (int row = 0; row < p->rows; row++)
        y[row] = (float)ell_row(row, p);
    for (const Entry *e = extras; e < extras + extra_count; e++)
        y[e->row] += e->value * p->x[e->column];
}
