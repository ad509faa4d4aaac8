// Three steps and two passes. The amounts are worked out as reduce_by_key reads them, so they are
// never stored. Their type is long long, and that makes it the type of the sums.

#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>

struct Amount {
    const int *quantity, *price;

    __host__ __device__ long long operator()(int sale) const
    {
        return quantity[sale] * price[sale];
    }
};

extern "C" int thrust_pipeline(const int *day, const int *quantity, const int *price, int *days,
                               long long *takings, int n)
{
    auto sales = thrust::make_counting_iterator(0);
    auto amounts = thrust::make_transform_iterator(sales, Amount{quantity, price});

    auto ends = thrust::reduce_by_key(thrust::device, day, day + n, amounts, days, takings);
    thrust::inclusive_scan(thrust::device, takings, ends.second, takings);
    return ends.first - days;
}
