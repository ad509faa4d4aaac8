# Draws predicted against measured time, from two files of predict.sh's lines: fitted, then unseen.
function at(microseconds) { return 400 * log(microseconds / 3) / log(100000) }
function line(factor, style) {
    printf "<path d=\"M%.1f %.1f L%.1f %.1f\" stroke=\"#555\" %s/>\n", 70 + at(4), 415 - at(4 * factor),
        70 + at(200000), 415 - at(200000 * factor), style
}
BEGIN {
    print "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"500\" height=\"465\" font-family=\"sans-serif\" font-size=\"12\">"
    print "<rect width=\"500\" height=\"465\" fill=\"white\"/>"
    split("10 us,100 us,1 ms,10 ms,100 ms", labels, ",")
    for (i = 1; i <= 5; i++) {
        p = at(10 ^ i)
        printf "<path d=\"M%.1f 15 V415 M70 %.1f H470\" stroke=\"#ddd\"/>\n", 70 + p, 415 - p
        printf "<text x=\"%.1f\" y=\"432\" text-anchor=\"middle\">%s</text>\n", 70 + p, labels[i]
        printf "<text x=\"64\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n", 419 - p, labels[i]
    }
    line(1, ""); line(1.3, "stroke-dasharray=\"3\""); line(0.7, "stroke-dasharray=\"3\"")
    print "<text x=\"270\" y=\"455\" text-anchor=\"middle\">measured</text>"
    print "<text transform=\"translate(14 215) rotate(-90)\" text-anchor=\"middle\">predicted</text>"
    print "<circle cx=\"90\" cy=\"32\" r=\"3\" fill=\"#999\"/><text x=\"100\" y=\"36\">fitted</text>"
    print "<circle cx=\"90\" cy=\"50\" r=\"3\" fill=\"#d6451f\"/><text x=\"100\" y=\"54\">kept out of the fitting</text>"
    print "<text x=\"100\" y=\"72\">dashes: 30% off</text>"
}
{
    printf "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\" fill=\"%s\" opacity=\".75\"/>\n", 70 + at($2), 415 - at($3),
        NR == FNR ? "#999" : "#d6451f"
}
END { print "</svg>" }
