/* The reals that are narrower than a float, to and from doubles. */
#include "judge/suite.h"

/* A sign bit, then the exponent, then the fraction. Magnitudes above the largest are not finite. */
typedef struct {
    int exponent_bits, fraction_bits;
    unsigned largest, nan;
    bool has_infinity; /* just above the largest; without one, what is too large saturates */
} Format;

static const Format HALF = {5, 10, 0x7bff, 0x7e00, true};
static const Format BFLOAT = {8, 7, 0x7f7f, 0x7fc0, true};
static const Format E4M3 = {4, 3, 0x7e, 0x7f, false};

static unsigned sign_bit(const Format *format)
{
    return 1u << (format->exponent_bits + format->fraction_bits);
}

/* Of the least normal number, which the subnormal ones share. */
static int least_exponent(const Format *format)
{
    return 2 - (1 << (format->exponent_bits - 1));
}

static double decode(const Format *format, unsigned bits)
{
    double sign = bits & sign_bit(format) ? -1 : 1;
    bits &= ~sign_bit(format);
    if (bits > format->largest)
        return format->has_infinity && bits == format->largest + 1 ? sign * INFINITY : NAN;
    unsigned field = bits >> format->fraction_bits, doublings = field ? field - 1 : 0;
    unsigned steps = bits - (doublings << format->fraction_bits);
    return sign * ldexp(steps, least_exponent(format) + (int)doublings - format->fraction_bits);
}

static unsigned encode(const Format *format, double value)
{
    unsigned sign = signbit(value) ? sign_bit(format) : 0;
    if (isnan(value))
        return sign | format->nan;
    double magnitude = fmin(fabs(value), 0x1p128); /* too large for every format */
    int least = least_exponent(format);
    int exponent = magnitude < ldexp(1, least) ? least : ilogb(magnitude);
    /* A fraction that rounds up to the next power of two carries into the exponent. */
    unsigned steps = (unsigned)nearbyint(ldexp(magnitude, format->fraction_bits - exponent));
    unsigned bits = ((unsigned)(exponent - least) << format->fraction_bits) + steps;
    return sign | (bits > format->largest ? format->largest + format->has_infinity : bits);
}

double half_value(Half half)
{
    return decode(&HALF, half.bits);
}

Half half_nearest(double value)
{
    return (Half){(uint16_t)encode(&HALF, value)};
}

double bfloat_value(Bfloat bfloat)
{
    return decode(&BFLOAT, bfloat.bits);
}

Bfloat bfloat_nearest(double value)
{
    return (Bfloat){(uint16_t)encode(&BFLOAT, value)};
}

double fp8_value(Fp8 fp8)
{
    return decode(&E4M3, fp8.bits);
}

Fp8 fp8_nearest(double value)
{
    return (Fp8){(uint8_t)encode(&E4M3, value)};
}
