enum { PRIME = 65521 };

static void atomic_cas(const int *keys, const unsigned *factors, unsigned *products, int n)
{
    for (int i = 0; i < n; i++)
        products[keys[i]] = products[keys[i]] * factors[i] % PRIME;
}
