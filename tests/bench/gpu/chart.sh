#!/bin/sh
# Draws the matmul ladder as SVG, from the output of `warpschool bench --references` on stdin.
LC_ALL=C exec awk '
NR == 1 { card = $0; gsub(/[<>&]/, "", card) }
/^  matmul_naive / && !count { reading = 1; size = heading }
/^[^ ]/ { heading = $0; sub(/ +median.*/, "", heading) }
/^$/ { reading = 0 }
reading {
    # A row ends in: median, spread, rate, share of the vendor, share of the limit, error.
    name = $1
    sub(/^matmul_/, "", name)
    label[++count] = name ($2 == "tuned" ? ", tuned" : "")
    rate[count] = $(NF - 3)
    if (rate[count] > best)
        best = rate[count]
}
END {
    if (!best) {
        print "chart.sh: the input has no matmul ladder" >"/dev/stderr"
        exit 1
    }
    left = 140; top = 60; row = 30; span = 440; width = 640; height = top + count * row + 10
    printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\"", width, height
    print " role=\"img\" font-family=\"sans-serif\" font-size=\"14\" fill=\"#222\">"
    print "<title>The matmul ladder, in TFLOP/s</title>"
    print "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>"
    print "<text x=\"12\" y=\"24\" font-weight=\"bold\">The matmul ladder, in TFLOP/s</text>"
    printf "<text x=\"12\" y=\"44\" fill=\"#666\">%s floats; %s</text>\n", size, card
    for (i = 1; i <= count; i++) {
        y = top + (i - 1) * row
        bar = span * rate[i] / best
        printf "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>\n", left - 8, y + 16, label[i]
        printf "<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"22\" fill=\"%s\"/>\n", left, y, bar,
            label[i] ~ /^cublas/ ? "#999" : "#2b6cb0"
        printf "<text x=\"%.1f\" y=\"%d\">%s</text>\n", left + bar + 6, y + 16, rate[i]
    }
    print "</svg>"
}'
