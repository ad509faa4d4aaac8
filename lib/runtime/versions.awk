# From the preprocessed cudaTypedefs.h, makes the table for cuGetProcAddress, and each function that
# cuda.h no longer declares. A call's versions, oldest first, are f, f_v2, f_v3 and so on. One that
# has the parameters of the next goes on to that; the others are left to stop the program.
function symbol(call, n) { return n > 1 ? call "_v" n : call }

function types(list,    count, each, i, all) {
    count = split(list, each, ",")
    for (i = 1; i <= count; i++) {
        sub(/[A-Za-z0-9_]+ *$/, "", each[i])
        gsub(/ /, "", each[i])
        all = all "," each[i]
    }
    return all
}

function names(list,    count, each, i, all) {
    count = split(list, each, ",")
    for (i = 1; i <= count; i++) {
        sub(/ +$/, "", each[i])
        sub(/.*[ *]/, "", each[i])
        all = all (i > 1 ? ", " : "") each[i]
    }
    return all
}

match($0, /PFN_cu[A-Za-z0-9]+_v[0-9]+\) *\(/) {
    split(substr($0, RSTART, RLENGTH), words, /[_)]/)
    call = words[2]
    since = substr(words[3], 2) + 0
    list = substr($0, RSTART + RLENGTH)
    sub(/\) *$/, "", list)
    if (!(call in versions))
        calls[++call_count] = call
    for (n = ++versions[call]; n > 1 && first[call, n - 1] > since; n--) {
        first[call, n] = first[call, n - 1]
        parameters[call, n] = parameters[call, n - 1]
    }
    first[call, n] = since
    parameters[call, n] = list
}

END {
    print "#include \"runtime/entry_points.h\""
    print "#include <cudaTypedefs.h>"
    print "#pragma GCC diagnostic ignored \"-Wdeprecated-declarations\""
    for (c = 1; c <= call_count; c++) {
        call = calls[c]
        for (n = versions[call]; n >= 1; n--) {
            own = parameters[call, n]
            if (n < versions[call] && types(own) == types(parameters[call, n + 1]))
                printf "RENAMED(\"%s\", \"%s\", f%d, (%s), (%s))\n", symbol(call, n),
                    symbol(call, n + 1), ++made, own, names(own)
            else if (versions[call] > 1)
                printf "LACKING(\"%s\", f%d)\n", symbol(call, n), ++made
            table = table sprintf("    {\"%s\", %d, \"%s\"},\n", call, first[call, n], symbol(call, n))
        }
    }
    print "const EntryPoint entry_points[] = {\n" table "    {0},\n};"
}
