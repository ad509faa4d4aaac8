/* CUDA's math library, which is built from the instructions, against the host's in long double.
 * Each function must stay within the error that the CUDA programming guide gives it. */
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>

enum { SAMPLES = 256 };
typedef long double Exact;
static const Exact PI = 3.14159265358979323846264338327950288L;

static Exact exact_sinpi(Exact x)
{
    Exact whole = rintl(x);
    return sinl(PI * (x - whole)) * (fmodl(whole, 2) ? -1 : 1);
}

static Exact exact_normcdf(Exact x)
{
    return erfcl(-x / sqrtl(2)) / 2;
}

/* By bisection; the function is monotonic. */
static Exact inverse(Exact (*function)(Exact), Exact y)
{
    Exact low = -30, high = 30;
    for (int i = 0; i < 90; i++) {
        Exact middle = (low + high) / 2;
        ((function(middle) < y) == (function(0) < function(1)) ? low : high) = middle;
    }
    return low;
}

static Exact bessel_i(int order, Exact x)
{
    Exact term = order ? x / 2 : 1, sum = 0;
    for (int k = 1; k < 100; k++) {
        sum += term;
        term *= x * x / 4 / k / (k + order);
    }
    return sum;
}

/* Functions with two results are called for their second. */
#define SECOND(name, Second, call)                        \
    template <class T> __device__ static T name(T x, T y) \
    {                                                     \
        Second second;                                    \
        T first;                                          \
        call;                                             \
        return (T)second;                                 \
    }
SECOND(sincos_cos, T, sincos(x, &first, &second))
SECOND(sincospi_cos, T, sincospi(x, &first, &second))
SECOND(frexp_exponent, int, first = frexp(x, &second); (void)first)
SECOND(modf_whole, T, first = modf(x, &second); (void)first)
SECOND(remquo_bits, int, first = remquo(x, y, &second); second %= 8; (void)first)

#define BY_TYPE(name, ...) (sizeof(T) == sizeof(float) ? name##f(__VA_ARGS__) : name(__VA_ARGS__))

/* The call, its exact value, the range of x and y, and the ulps allowed in float and in double.
 * A range from 0 is sampled by exponent, over every magnitude up to its end. */
// clang-format off
#define FUNCTIONS(X)                                                                  \
    X(sqrt(x),           sqrtl(x),            0,     1e38,  0.5, 0.5)                 \
    X(rsqrt(x),          1 / sqrtl(x),        0,     1e38,  2,   1)                   \
    X(cbrt(x),           cbrtl(x),            0,     -1e38, 1,   1)                   \
    X(rcbrt(x),          1 / cbrtl(x),        0,     1e38,  1,   1)                   \
    X(x / y,             x / y,               0,     1e38,  0.5, 0.5)                 \
    X(hypot(x, y),       hypotl(x, y),        0,     1e38,  3,   2)                   \
    X(BY_TYPE(rhypot, x, y),       1 / hypotl(x, y),           -9, 9, 2, 1)           \
    X(BY_TYPE(norm3d, x, y, 1),    sqrtl(x * x + y * y + 1),   -9, 9, 3, 2)           \
    X(BY_TYPE(rnorm4d, x, y, 1, 2), 1 / sqrtl(x * x + y * y + 5), -9, 9, 2, 1)        \
    X(exp(x),            expl(x),             -110,  95,    2,   1)                   \
    X(exp2(x),           exp2l(x),            -155,  130,   2,   1)                   \
    X(exp10(x),          powl(10, x),         -46,   40,    2,   1)                   \
    X(expm1(x),          expm1l(x),           0,     -80,   1,   1)                   \
    X(log(x),            logl(x),             0,     1e38,  1,   1)                   \
    X(log2(x),           log2l(x),            0,     1e38,  1,   1)                   \
    X(log10(x),          log10l(x),           0,     1e38,  2,   1)                   \
    X(log1p(x),          log1pl(x),           -1.5,  3,     1,   1)                   \
    X(pow(x, y),         powl(x, y),          -1,    30,    4,   2)                   \
    X(pow(x, rint(y)),   powl(x, rintl(y)),   -20,   20,    4,   2)                   \
    X(sin(x),            sinl(x),             -10,   10,    2,   2)                   \
    X(sin(-x),           sinl(-x),            0,     1e38,  2,   2)                   \
    X(cos(x),            cosl(x),             0,     1e38,  2,   2)                   \
    X(tan(x),            tanl(x),             0,     1e38,  4,   2)                   \
    X(sincos_cos(x, y),  cosl(x),             -1e6,  1e6,   2,   2)                   \
    X(sinpi(x),          exact_sinpi(x),      -9,    9,     1,   2)                   \
    X(cospi(x),          exact_sinpi(x + .5), -9,    9,     1,   2)                   \
    X(sincospi_cos(x, y), exact_sinpi(x + .5), -9,   9,     1,   2)                   \
    X(asin(x),           asinl(x),            -1.1,  1.1,   2,   2)                   \
    X(acos(x),           acosl(x),            -1.1,  1.1,   2,   2)                   \
    X(atan(x),           atanl(x),            0,     1e38,  2,   2)                   \
    X(atan2(x, y),       atan2l(x, y),        -9,    9,     3,   2)                   \
    X(sinh(x),           sinhl(x),            -92,   92,    3,   2)                   \
    X(cosh(x),           coshl(x),            -92,   92,    2,   1)                   \
    X(tanh(x),           tanhl(x),            -4,    4,     2,   1)                   \
    X(asinh(x),          asinhl(x),           0,     -1e38, 3,   3)                   \
    X(acosh(x),          acoshl(x),           0.5,   50,    4,   3)                   \
    X(atanh(x),          atanhl(x),           -1.1,  1.1,   3,   2)                   \
    X(erf(x),            erfl(x),             -5,    5,     2,   2)                   \
    X(erfc(x),           erfcl(x),            -3,    11,    4,   5)                   \
    X(erfcx(x),          erfcl(x) * expl(x * x), -5, 20,    4,   4)                   \
    X(erfinv(x),         inverse(erfl, x),    -0.99, 0.99,  2,   5)                   \
    X(erfcinv(x),        inverse(erfcl, x),   1e-9,  0.9,   4,   6)                   \
    X(normcdf(x),        exact_normcdf(x),    -9,    5,     5,   5)                   \
    X(normcdfinv(x),     inverse(exact_normcdf, x), 1e-9, 0.45, 5, 8)                 \
    X(lgamma(x),         lgammal(x),          0,     1e30,  6,   4)                   \
    X(tgamma(x),         tgammal(x),          -20,   36,    5,   10)                  \
    X(j0(x),             j0l(x),              -2,    2,     9,   7)                   \
    X(j1(x),             j1l(x),              -3,    3,     9,   7)                   \
    X(y0(x),             y0l(x),              1.5,   3,     9,   7)                   \
    X(y1(x),             y1l(x),              0.1,   1.5,   9,   7)                   \
    X(1 + jn(3, x),      1 + jnl(3, x),       -40,   40,    40,  45000)               \
    X(1 + yn(3, x),      1 + ynl(3, x),       8,     40,    40,  45000)               \
    X(cyl_bessel_i0(x),  bessel_i(0, x),      -20,   20,    6,   6)                   \
    X(cyl_bessel_i1(x),  bessel_i(1, x),      -20,   20,    6,   6)                   \
    X(fmod(x, y),        fmodl(x, y),         0,     1e38,  0,   0)                   \
    X(remainder(x, y),   remainderl(x, y),    0,     1e38,  0,   0)                   \
    X(remquo_bits(x, y), fmodl(rintl(x / y), 8), -99, 99,   0,   0)                   \
    X(frexp_exponent(x, y), ilogbl(x) + 1,    0,     1e38,  0,   0)                   \
    X(modf_whole(x, y),  truncl(x),           -99,   99,    0,   0)                   \
    X(ldexp(x, (int)y),  ldexpl(x, (int)y),   -160,  160,   0.5, 0)                   \
    X(scalbln(x, (long)y), ldexpl(x, (int)y), -160,  160,   0.5, 0)                   \
    X(logb(x),           logbl(x),            0,     1e38,  0,   0)                   \
    X(ilogb(x),          ilogbl(x),           0,     1e38,  0,   0)                   \
    X(nextafter(x, y),   x,                   -9,    9,     1,   1)                   \
    X(fdim(x, y),        fdiml(x, y),         -9,    9,     0.5, 0.5)                 \
    X(fmin(x, y),        fminl(x, y),         -9,    9,     0,   0)                   \
    X(fmax(x, fabs(y)),  fmaxl(x, fabsl(y)),  -9,    9,     0,   0)                   \
    X(copysign(x, y),    copysignl(x, y),     -9,    9,     0,   0)                   \
    X(fma(x, y, x),      fmal(x, y, x),       -9,    9,     0.5, 0.5)                 \
    X(round(x),          roundl(x),           -99,   99,    0,   0)                   \
    X(floor(x) + ceil(y), floorl(x) + ceill(y), -99, 99,    0,   0)                   \
    X(nearbyint(x),      rintl(x),            -99,   99,    0,   0)                   \
    X(llround(x) + lrint(y), roundl(x) + rintl(y), -99, 99, 0,   0)                   \
    X(isnan(sqrt(x)) + 2 * isinf(x) + 4 * signbit(x), 5 * (x < 0), -9, 9, 0, 0)

/* The intrinsics, over ranges where their bounds come to a number of ulps. */
#define INTRINSICS(X)                                                                 \
    X(__expf(x),         expl(x),             -8,    8,     11,  0)                   \
    X(__exp10f(x),       powl(10, x),         -3,    3,     10,  0)                   \
    X(__logf(x),         logl(x),             2,     1e6,   3,   0)                   \
    X(__log2f(x),        log2l(x),            2,     1e6,   2,   0)                   \
    X(__log10f(x),       log10l(x),           2,     1e6,   3,   0)                   \
    X(__powf(x, y),      powl(x, y),          2,     4,     24,  0)                   \
    X(__sinf(x),         sinl(x),             0.6,   2.5,   6,   0)                   \
    X(__cosf(x),         cosl(x),             -1,    1,     7,   0)                   \
    X(__tanf(x),         tanl(x),             0.6,   1,     16,  0)                   \
    X(__fdividef(x, y),  x / y,               -99,   99,    2,   0)                   \
    X(__frsqrt_rn(x),    1 / sqrtl(x),        0,     1e38,  0.5, 0)                   \
    X(__saturatef(x),    fminl(fmaxl(x, 0), 1), -2,  2,     0,   0)
// clang-format on

#define CASE(call, ...)        \
    if (which == number++) {   \
        *x_then_result = call; \
        return;                \
    }

template <class T> __global__ void evaluate(int which, T *xs, const T *ys)
{
    T *x_then_result = &xs[threadIdx.x], x = *x_then_result, y = ys[threadIdx.x];
    int number = 0;

    FUNCTIONS(CASE)
    INTRINSICS(CASE)
}

static double draw(double from, double to)
{
    static uint64_t state;
    state = state * 6364136223846793005u + 1442695040888963407u;
    double share = (state >> 11) * 0x1p-53;
    return from ? from + share * (to - from) : to * pow(fabs(to) / 1e-44, -share);
}

template <class T> static bool is_within(T got, Exact exact, double ulps)
{
    bool is_float = sizeof(T) == sizeof(float);

    if (isnan(exact) || isinf((T)exact))
        return isnan(exact) ? isnan(got) : got == (T)exact;
    int exponent = exact ? ilogbl(exact) : INT16_MIN, least = is_float ? -126 : -1022;
    Exact ulp = ldexpl(1, (exponent > least ? exponent : least) - (is_float ? 23 : 52));
    /* The guide counts ulps from the correctly rounded result. */
    return ulps < 1 ? fabsl(got - exact) <= (ulps + 0.001) * ulp
                    : fabsl(got - (T)exact) <= ulps * ulp;
}

template <class T>
static int check(int which, const char *name, Exact (*exact)(Exact, Exact), double from, double to,
                 double ulps)
{
    T *xs, kept[SAMPLES];
    int failed = 0;

    if (cudaMallocManaged(&xs, 2 * SAMPLES * sizeof(T)) != cudaSuccess)
        return 1;
    T *ys = xs + SAMPLES;
    for (int i = 0; i < SAMPLES; i++) {
        kept[i] = xs[i] = (T)draw(from, to);
        ys[i] = (T)draw(from, to);
    }
    evaluate<<<1, SAMPLES>>>(which, xs, ys);
    failed = cudaDeviceSynchronize() != cudaSuccess;
    for (int i = 0; i < SAMPLES && !failed; i++) {
        failed = !is_within(xs[i], exact(kept[i], ys[i]), ulps);
        if (failed)
            printf("%s in %zu bytes, of %a and %a: %a, not %La\n", name, sizeof(T), kept[i], ys[i],
                   xs[i], exact(kept[i], ys[i]));
    }
    return cudaFree(xs) != cudaSuccess || failed;
}

#define CHECK_AS(T, call, value, from, to, ulps) \
    failures += check<T>(                        \
        which, #call, [](Exact x, Exact y) -> Exact { return value; }, from, to, ulps);
#define CHECK_FLOAT(call, value, from, to, float_ulps, double_ulps) \
    CHECK_AS(float, call, value, from, to, float_ulps) which++;
#define CHECK_BOTH(call, value, from, to, float_ulps, double_ulps) \
    CHECK_AS(double, call, value, from, to, double_ulps)           \
    CHECK_FLOAT(call, value, from, to, float_ulps, double_ulps)

int main(void)
{
    int which = 0, failures = 0;

    FUNCTIONS(CHECK_BOTH)
    INTRINSICS(CHECK_FLOAT)
    printf("%d functions, %d failures\n", which, failures);
    return failures != 0;
}
