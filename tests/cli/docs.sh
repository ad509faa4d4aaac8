#!/bin/bash
# The manual's commands run as written, its links lead somewhere, and its options exist.
# shellcheck source=tests/cli/class.sh
. "$(dirname "$0")/class.sh"
export HOME=$scratch WARPSCHOOL_WORKSPACE=$scratch/course
warpschool init course >/dev/null
cd course || exit
ln -s "$top_builddir/warpschool" .

# What the examples take for granted: an attempt, a class, and the course file that teaching.md shows.
answer >exercises/01-first-steps/vector_add/vector_add.cu
answer | hand_in class/ann/vector_add.cu
answer 'i <= n' | hand_in class/bob/vector_add.cu
(cd class && zip -qr ../submissions.zip .)
sed -n '/^    \[course\]/,/^[^ ]/s/^    //p' "$top_srcdir/docs/teaching.md" >hw2.ini

# Not those that wait for keys, need a GPU, judge the whole course, or have a PLACEHOLDER.
commands_of() {
    sed -nE 's/^ {4}(\$ )?((\.\/)?warpschool |export WARPSCHOOL)/\2/p' "$1" | sed 's/  *#.*//' |
        grep -vE 'warpschool (watch|bench|prove$)| \[?[A-Z]{3,}([]. ]|$)'
}

# A program of the reader's own stands for any other.
provide_programs() {
    local word
    for word in $1; do
        [[ $word != +([[:alnum:]_-]).cu || -e $word ]] ||
            echo '__global__ void k() {} int main() { k<<<1, 1>>>(); }' >"$word"
    done
}

links_resolve() {
    local link
    while read -r link; do
        test -e "$(dirname "$1")/$link" || { echo "no $link" && return 1; }
    done < <(grep -oP '\]\(\K(?!https?:)[^)#]+' "$1")
}

options_exist() {
    local command options option
    while read -r _ command options; do
        warpschool "$command" --help >help || return
        for option in $options; do
            [[ $option != --?* ]] || grep -qe "${option%%=*}" help ||
                { echo "$command has no $option" && return 1; }
        done
    done < <(grep -oP '(^ {4}|\x60)(\$ )?(\./)?\Kwarpschool [a-z]+( (?!-- )[^\x60# ]+)*' "$1" | tr -d '[]')
}

lessons_links_resolve() {
    local lesson
    for lesson in exercises/*/*/*.md; do
        links_resolve "$lesson" || { echo "in $lesson" && return 1; }
    done
}
check "the lessons' links resolve in a workspace" lessons_links_resolve

for page in "$top_srcdir"/*.md "$top_srcdir"/docs/*.md; do
    [ -e "$page" ] || continue
    name=${page##*/}
    check "$name: its links resolve" links_resolve "$page"
    check "$name: its commands and options exist" options_exist "$page"
    while read -r command; do
        provide_programs "$command"
        run eval "$command"
        # Only the example of a mistake may fail, and it must.
        [[ $command == */mistakes/* ]] && wanted=1 || wanted=0
        expect "$name: $command" status "$wanted"
    done < <(commands_of "$page")
done
finish
