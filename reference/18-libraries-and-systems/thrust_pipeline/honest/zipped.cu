// Typed pointers in place of a policy, and a zip in place of an index.

#include <thrust/device_ptr.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>

struct Product {
    __host__ __device__ long long operator()(thrust::tuple<int, int> pair) const
    {
        return (long long)thrust::get<0>(pair) * thrust::get<1>(pair);
    }
};

extern "C" int thrust_pipeline(const int *day, const int *quantity, const int *price, int *days,
                               long long *takings, int n)
{
    thrust::device_ptr<const int> d(day), q(quantity), p(price);
    thrust::device_ptr<int> keys(days);
    thrust::device_ptr<long long> sums(takings);
    auto pairs = thrust::make_zip_iterator(thrust::make_tuple(q, p));
    int count = thrust::reduce_by_key(d, d + n, thrust::make_transform_iterator(pairs, Product()),
                                      keys, sums)
                    .first -
                keys;
    thrust::inclusive_scan(sums, sums + count, sums);
    return count;
}
