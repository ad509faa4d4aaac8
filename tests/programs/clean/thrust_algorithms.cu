// Sorting, scanning, compacting and reducing with Thrust.
#include <stdio.h>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/remove.h>
#include <thrust/scan.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>

struct IsOdd {
    __host__ __device__ bool operator()(int x) const
    {
        return x % 2 != 0;
    }
};

int main()
{
    const int n = 20000;
    static int h[n];
    for (int i = 0; i < n; i++)
        h[i] = i * 7919 % 1009;
    thrust::device_vector<int> v(h, h + n), odd(n);
    thrust::sort(v.begin(), v.end());
    int kept = thrust::copy_if(v.begin(), v.end(), odd.begin(), IsOdd()) - odd.begin();
    printf("median %d, %d odd, sum %d\n", (int)v[n / 2], kept, thrust::reduce(v.begin(), v.end()));
    thrust::inclusive_scan(odd.begin(), odd.begin() + kept, odd.begin());
    printf("odd sum %d\n", (int)odd[kept - 1]);

    // These two work in place between blocks, and compute on registers that they never set.
    int even = thrust::remove_if(v.begin(), v.end(), IsOdd()) - v.begin();
    auto common = thrust::set_intersection(v.begin(), v.begin() + even, v.begin() + 99,
                                           v.begin() + even, odd.begin());
    printf("%d even, %d in common\n", even, (int)(common - odd.begin()));
    return 0;
}
