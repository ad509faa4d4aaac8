#include "device/libraries/kiss.h"

#if __has_include(<kissfft/kissfft.hh>)
#include <kissfft/kissfft.hh>

#include <map>

using Complex = std::complex<double>;

/* Making a plan costs more than using it, and a program uses a few again and again. */
static const kissfft<double> &plan_for(size_t length, bool is_inverse)
{
    static std::map<std::pair<size_t, bool>, kissfft<double>> plans;
    const size_t most_plans = 8;
    auto key = std::make_pair(length, is_inverse);
    if (plans.size() == most_plans && !plans.count(key))
        plans.clear();
    return plans.try_emplace(key, length, is_inverse).first->second;
}

extern "C" KissTransform kiss_transform;

void kiss_transform(double *numbers, size_t outer, size_t length, size_t inner, bool is_inverse)
{
    if (length == 1)
        return;
    const kissfft<double> &plan = plan_for(length, is_inverse);
    std::vector<Complex> before(length), after(length);
    for (size_t line = 0; line < outer * inner; line++) {
        Complex *first =
            reinterpret_cast<Complex *>(numbers) + line / inner * length * inner + line % inner;
        for (size_t i = 0; i < length; i++)
            before[i] = first[i * inner];
        plan.transform(before.data(), after.data());
        for (size_t i = 0; i < length; i++)
            first[i * inner] = after[i];
    }
}
#endif
