// expect: hang
// with: --timeout 1
// An unsigned counter is never below zero.
int main()
{
    volatile unsigned sum = 0;
    for (unsigned i = 10; i >= 0; i--) // <- here
        sum += i;                      // <- here
    return 0;
}
