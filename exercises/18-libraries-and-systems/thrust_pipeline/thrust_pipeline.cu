// A pipeline with no kernel of your own. The lesson is in README.md.

// TODO: include the header of each algorithm and iterator that you use.

extern "C" int thrust_pipeline(const int *day, const int *quantity, const int *price, int *days,
                               long long *takings, int n)
{
    // TODO: multiply, add up by day, and keep a running total. Return the number of days.
    return 0;
}
