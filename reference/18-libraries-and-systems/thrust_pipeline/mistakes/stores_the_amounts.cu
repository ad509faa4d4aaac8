// Right, but every amount goes to memory and back, in an array as large as two of the inputs.
// expect: technique: allocated

#include <thrust/execution_policy.h>
#include <thrust/functional.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/transform.h>

extern "C" int thrust_pipeline(const int *day, const int *quantity, const int *price, int *days,
                               long long *takings, int n)
{
    long long *amounts;
    cudaMalloc(&amounts, n * sizeof *amounts);
    thrust::transform(thrust::device, quantity, quantity + n, price, amounts,
                      thrust::multiplies<int>());
    auto ends = thrust::reduce_by_key(thrust::device, day, day + n, amounts, days, takings);
    thrust::inclusive_scan(thrust::device, takings, ends.second, takings);
    cudaFree(amounts);
    return ends.first - days;
}
