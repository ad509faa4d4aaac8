#include <math.h>
#include <stddef.h>

typedef struct {
    const Fp8 *a, *bt;
    size_t n, k;
    double scale;
} Product;

typedef struct {
    double value;
    double magnitude; /* the sum of the absolute values of its terms */
} Element;

static Element element_of(const Product *product, size_t index)
{
    const Fp8 *row = &product->a[index / product->n * product->k];
    const Fp8 *col = &product->bt[index % product->n * product->k];
    Element element = {0, 0};
    for (size_t i = 0; i < product->k; i++) {
        double term = product->scale * fp8_value(row[i]) * fp8_value(col[i]);
        element.value += term;
        element.magnitude += fabs(term);
    }
    return element;
}
