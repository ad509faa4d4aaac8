/* Any floating-point format to and from long double, by arithmetic alone. */
#include "sim/isa/number.h"

G_STATIC_ASSERT(LDBL_MANT_DIG >= 64);

typedef struct {
    int exponent_bits, fraction_bits;
    int padding;      /* unused bits below the fraction */
    bool no_infinity; /* the highest exponent holds numbers, and one NaN */
} Format;

static Format format_of(PtxType type)
{
    switch (type) {
    case PTX_E4M3:
    case PTX_E4M3X2:
        return (Format){4, 3, 0, true};
    case PTX_E5M2:
    case PTX_E5M2X2:
        return (Format){5, 2, 0, false};
    case PTX_F16:
    case PTX_F16X2:
        return (Format){5, 10, 0, false};
    case PTX_BF16:
    case PTX_BF16X2:
        return (Format){8, 7, 0, false};
    case PTX_TF32:
        return (Format){8, 10, 13, false};
    case PTX_F32:
        return (Format){8, 23, 0, false};
    default:
        return (Format){11, 52, 0, false};
    }
}

static int least_exponent(Format format)
{
    return 2 - (1 << (format.exponent_bits - 1));
}

static u64 sign_bit(Format format)
{
    return UINT64_C(1) << (format.exponent_bits + format.fraction_bits);
}

static u64 largest_finite(Format format)
{
    return sign_bit(format) - 1 - (format.no_infinity ? 1 : UINT64_C(1) << format.fraction_bits);
}

long double isa_decode_float(u64 bits, PtxType type)
{
    Format format = format_of(type);
    u64 magnitude = bits >> format.padding & (sign_bit(format) - 1);
    int binade = MAX((int)(magnitude >> format.fraction_bits) - 1, 0);
    u64 significand = magnitude - ((u64)binade << format.fraction_bits);
    long double value = ldexpl(significand, binade + least_exponent(format) - format.fraction_bits);

    if (magnitude > largest_finite(format))
        value = magnitude == largest_finite(format) + 1 && !format.no_infinity ? INFINITY : NAN;
    return bits >> format.padding & sign_bit(format) ? -value : value;
}

long double isa_round_to_integer(long double value, Mode mode)
{
    if (mode & RZ)
        return truncl(value);
    if (mode & RM)
        return floorl(value);
    if (mode & RP)
        return ceill(value);
    return mode & RNA ? roundl(value) : rintl(value);
}

static u64 encode_magnitude(long double value, Format format, Mode mode)
{
    u64 largest = largest_finite(format);

    if (value == 0)
        return 0;
    if (isinf(value))
        return mode & SATFINITE ? largest : largest + 1;

    int exponent = MAX(ilogbl(value), least_exponent(format));
    long double units = isa_round_to_integer(ldexpl(value, format.fraction_bits - exponent), mode);
    /* The leading bit lands in the exponent field, and so does a carry out of the fraction. */
    u64 magnitude =
        ((u64)(exponent - least_exponent(format)) << format.fraction_bits) + (u64)fabsl(units);
    bool stays_finite = mode & (SATFINITE | RZ | (value < 0 ? RP : RM));
    return MIN(magnitude, stays_finite ? largest : largest + 1);
}

u64 isa_encode_float(long double value, PtxType type, Mode mode)
{
    Format format = format_of(type);

    if (isnan(value))
        return type == PTX_F64 ? NAN64 : (sign_bit(format) - 1) << format.padding;
    if ((mode & RELU) && signbit(value))
        return 0;
    return (encode_magnitude(value, format, mode) | (signbit(value) ? sign_bit(format) : 0))
           << format.padding;
}

u64 isa_convert_nan(u64 bits, PtxType to, PtxType from)
{
    Format target = format_of(to), source = format_of(from);
    u64 payload = bits << (64 - source.fraction_bits) | SIGN64;
    return (bits & sign_bit(source) ? sign_bit(target) : 0) | (largest_finite(target) + 1) |
           payload >> (64 - target.fraction_bits);
}
