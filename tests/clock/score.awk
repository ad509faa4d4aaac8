# Reads predict.sh's lines. Prints the number of cases, the median error and the share within 30%,
# then the pairs of variants that differ by a quarter and how many of them the model reverses.
{
    n++
    error = $3 / $2 - 1
    error = error < 0 ? -error : error
    within += error <= 0.3
    for (i = n; i > 1 && sorted[i - 1] > error; i--)
        sorted[i] = sorted[i - 1]
    sorted[i] = error
    family[n] = substr($1, 1, index($1, "/"))
    name[n] = $1; measured[n] = $2; modelled[n] = $3
}
END {
    for (a = 1; a <= n; a++)
        for (b = 1; b <= n; b++)
            if (family[a] == family[b] && measured[a] >= 1.25 * measured[b]) {
                pairs++
                if (modelled[a] <= modelled[b]) {
                    reversed++
                    print "reversed: " name[a] " is slower than " name[b] >"/dev/stderr"
                }
            }
    median = (sorted[int((n + 1) / 2)] + sorted[int(n / 2) + 1]) / 2
    printf "%d %.1f %.1f %d %d\n", n, 100 * median, 100 * within / n, pairs, reversed
}
