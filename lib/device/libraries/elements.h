/* The types of a library's arrays. All arithmetic is done in doubles and rounded once, so that one
 * routine serves every type, and results hardly depend on the host's processor. */
#ifndef WARPSCHOOL_DEVICE_LIBRARIES_ELEMENTS_H
#define WARPSCHOOL_DEVICE_LIBRARIES_ELEMENTS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    NO_TYPE,
    TYPE_HALF,
    TYPE_BFLOAT,
    TYPE_TF32, /* only to round floats to */
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_COMPLEX,
    TYPE_DOUBLE_COMPLEX,
    TYPE_INT8,
    TYPE_INT32,
    TYPE_UINT32,
    TYPE_INT64,
} ElementType;

ElementType type_from_cuda(int data_type); /* of a cudaDataType; NO_TYPE for those that we lack */
ElementType type_of_parts(ElementType type);
size_t type_size(ElementType type);

static inline bool type_is_complex(ElementType type)
{
    return type == TYPE_COMPLEX || type == TYPE_DOUBLE_COMPLEX;
}

/* How many doubles stand for one element. */
static inline size_t type_parts(ElementType type)
{
    return type_is_complex(type) ? 2 : 1;
}

void elements_load(ElementType type, const void *bytes, double *numbers, size_t count);
void elements_store(ElementType type, void *bytes, const double *numbers, size_t count);

/* To the precision in which tensor cores take their inputs. This counts doubles. */
void numbers_round(ElementType type, double *numbers, size_t count);

#endif
