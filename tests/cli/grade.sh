#!/bin/bash
# Grading a class: submissions as they come, the course file, the outputs, and resuming. Identical
# files are judged once, so many students cost little.
# shellcheck source=tests/cli/class.sh
. "$(dirname "$0")/class.sh"

overrun() { answer 'i <= n'; }
right='.score == 10 and .status == "graded"'
held='.score == null and .status == "review"'
grade() { run warpschool grade "$@" --exercises vector_add --out out; }

# ---- A folder or an archive for each student ----

answer | hand_in class/ann/vector_add.cu
overrun | hand_in class/bob/deep/er/vector_add.cu
stub | hand_in class/untouched/vector_add.cu
echo words | hand_in class/missing/report.txt
{ printf '\xef\xbb\xbf' && answer | sed 's/$/\r/'; } | hand_in class/windows/Vector_Add.CU
answer | hand_in $'class/Zoe\xcc\x88 de la Cruz/h w/vector_add.cu'
overrun | hand_in $'class/Zoe\xcc\x88 de la Cruz/h w/._vector_add.cu'
overrun | hand_in $'class/Zoe\xcc\x88 de la Cruz/__MACOSX/h w/vector_add.cu'
overrun | hand_in class/again/vector_add-2.cu
answer | hand_in class/again/vector_add-10.cu
stub | hand_in class/whole-tree/exercises/vector_add.cu
answer | hand_in class/whole-tree/mine/vector_add.cu
cp -R --no-preserve=mode "$top_srcdir/reference" class/whole-tree
mkdir -p class/whole-tree/tests/bench
cp -R --no-preserve=mode "$top_srcdir/tests/bench/gpu" class/whole-tree/tests/bench
answer | hand_in class/two/a/vector_add.cu
overrun | hand_in class/two/b/vector_add.cu
answer | hand_in class/misnamed/homework.cu
answer | hand_in class/as-c/vector_add.c
answer | hand_in 'class/twice-renamed/vector_add (1)-2.cu'
stub | hand_in class/beside-the-stub/vector_add.cu
answer | hand_in class/beside-the-stub/vector_add_final.cu
answer | hand_in class/spare/vector_add.cu
overrun | hand_in 'class/spare/old vector_add.cu'
answer | iconv -t UTF-16 | hand_in class/utf16/vector_add.cu
mkdir class/fifo && mkfifo class/fifo/vector_add.cu
overrun | hand_in 'class/=1+1 <b>&"/vector_add.cu'
answer | hand_in class/vector_add.cu

answer | hand_in 'pack/Übung 1/vector_add.cu'
(cd pack && zip -qr ../class/zipped.zip . && zip -qr -P secret ../class/locked.zip .)
tar -czf class/nested.tar.gz -C class zipped.zip
tar -cPf class/escapes.tar --transform 's|.*|../../escaped/vector_add.cu|' pack/*/*.cu 2>/dev/null
head -c 150 class/zipped.zip >class/broken.zip
truncate -s 200M pack/zeros
tar -czSf class/bomb.tgz -C pack .

LC_ALL=C grade class
expect "a class is graded" status 0 stdout 'Graded 14 of 23'
expect "identical files share their work" stderr 'to judge: 2$'
for student in ann windows 'Zoë de la Cruz' again twice-renamed spare whole-tree zipped nested \
    escapes; do
    check "$student has full marks" graded "$student" "$right"
done
for student in two misnamed as-c beside-the-stub utf16 fifo locked broken bomb; do
    check "$student is held for the instructor" graded "$student" "$held"
    check "$student is listed" grep -q "^$student: " out/attention.txt
done
check "a second attempt that was passed over is listed" grep -q '^spare: .*not old' out/attention.txt
check "an archive writes nothing" test -z "$(find "$tap_dir" -name escaped)"
check "a file that is nobody's is listed" grep -q '^vector_add.cu: ignored' out/attention.txt
check "an untouched stub is 0" graded untouched '.score == 0'
check "nothing handed in is 0, with a note" graded missing '.score == 0 and (.notes | length) == 1'
check "an overrun loses marks" graded bob '.score < 10 and .exercises[0].credit.safety == 0'
check "feedback names the line" grep -q 'vector_add.cu:5: error: out-of-bounds' out/feedback/bob.txt
check "the CSV has a row for each student" test "$(grep -c '' out/grades.csv)" = 24
check "the CSV has scores" grep -qx 'ann,,10,10,graded,0,10,' out/grades.csv
check "the CSV has no score for the held" grep -q '^two,,,10,review,' out/grades.csv
check "a name is no formula" grep -qF "\"'=1+1 <b>&\"\"\"," out/grades.csv
check "a name is no markup" grep -qF '>=1+1 &lt;b&gt;&amp;&quot;<' out/overview.html
check "the overview counts mistakes" grep -q '2 &times; <b>out-of-bounds' out/overview.html
check "the JUnit file has the failures" \
    test "$(xmllint --xpath 'count(//failure[@type="out-of-bounds"])' out/junit.xml)" = 2
check "sources are laid out for JPlag" cmp class/ann/vector_add.cu out/sources/vector_add/zipped/*.cu
check "the seed is private" test "$(stat -c %a out/seed.json)" = 600

cp -R out first
grade class
expect "a second run judges nothing" status 0 stderr 'to judge: 0$'
check "and writes the same" diff -r first out

sed -i 's/"nvcc": "[^"]*"/"nvcc": "11.1"/' out/.state/results/*
grade class
expect "a regrade under another nvcc is flagged" stderr 'another version of nvcc'
check "with both versions" grep -q '^ann: .*nvcc 11.1, but this is nvcc 1' out/attention.txt
cp first/.state/results/* out/.state/results

# ---- Canvas, and the course file ----

answer | hand_in canvas/doejane_11_901_vector_add.cu
overrun | hand_in canvas/doejane_12_902_vector_add.cu
answer | hand_in canvas/doejane_12_950_vector_add-1.cu
answer | hand_in canvas/roerich_LATE_13_903_vector_add.cu
answer | hand_in canvas/illman_LATE_14_904_vector_add.cu
cp class/broken.zip canvas/tarr_15_905_hw.tar.gz
cp class/nested.tar.gz canvas/tarr_15_906_hw.tar-1.gz
cp class/broken.zip canvas/broke_16_907_hw.zip
answer | hand_in canvas/LATE_anon_x7Yz1_908_vector_add.cu
(cd canvas && zip -qr ../canvas.zip .)
{ printf '\xef\xbb\xbf' && sed 's/$/\r/'; } >course.ini <<'END'
[course]
format = 1
title = Homework 2
exercises = vector_add
late_penalty = 10%
[points]
vector_add = 50
[weights]
value = 1
safety = 0
technique = 0
[late]
14 = 0
tarr = 2,5
nobody = 1
END
cat >export.csv <<'END'
Student,ID,SIS Login ID,Section,Homework 1 (70),Homework 2 (71)
    Points Possible,,,,5.00,100.00
"Doe, Jane",11,ann,A,,
"Doe, Jane",12,jd2,A,3,
"Roe, Rich",13,rr,A,,
"Illman, I",14,ii,A,,
"Tarr, T",15,tt,A,,
"Broke, B",16,bb,A,,7
"Absent, A",17,aa,A,1,
END
run warpschool grade canvas.zip --course course.ini --sheet export.csv --out out
expect "a Canvas download is read as it comes, and new points need no judging" \
    status 0 stdout 'Graded 6 of 7' stdout 'with 5 scores out of 100' stderr 'to judge: 0$'
check "namesakes stay apart" graded 'doejane (12)' '.score == 50 and .id == "12"'
check "the sheet is filled in, scaled, with late penalties" diff - out/gradebook.csv <<'END'
Student,ID,SIS Login ID,Section,Homework 1 (70),Homework 2 (71)
    Points Possible,,,,5.00,100.00
"Doe, Jane",11,ann,A,,100
"Doe, Jane",12,jd2,A,3,100
"Roe, Rich",13,rr,A,,90
"Illman, I",14,ii,A,,100
"Tarr, T",15,tt,A,,75
"Broke, B",16,bb,A,,7
"Absent, A",17,aa,A,1,
END
check "a student with no row is listed" grep -q '^anon: not in gradebook' out/attention.txt
check "an unknown name under [late] is listed" grep -q '^nobody: ' out/attention.txt
check "the last class's files are gone" test ! -e out/feedback/ann.txt

run warpschool grade class --course course.ini --sheet export.csv --column 'homework 1' --out out
check "a folder is matched to its row by login" grep -qx '"Doe, Jane",11,ann,A,5,' out/gradebook.csv
check "weights apply" graded bob '.score == 50 * .exercises[0].credit.value'
grade class --sheet export.csv
expect "a column is not guessed" status 2 stderr 'say with --column' stderr 'Homework 1 \(70\)'

sed '1s/Student/LastName,FirstName/; 2s/^/,/; s/^"\(.*\), \(.*\)"/\1,\2/' export.csv >split.csv
run warpschool grade canvas.zip --course course.ini --sheet split.csv --out out
check "Canvas's names may be split in two" grep -qx 'Roe,Rich,13,rr,A,,90' out/gradebook.csv
printf 'Name,Mark\nann,\n' >edited.csv
grade class --sheet edited.csv
expect "a sheet that is no export is refused" status 2 stderr 'has no students under'

# ---- Moodle, in German ----

answer | hand_in 'moodle/Jörg Weiß_301_assignsubmission_file_/vector_add.cu'
stub | hand_in 'moodle/Ann_Lee_302_assignsubmission_file_vector_add.cu'
cat >worksheet.csv <<'END'
ID;Vollständiger Name;Status;Bewertung;Bestwertung;Änderbar;Zuletzt geändert (Bewertung);Feedback
Teilnehmer/in301;Jörg Weiß;Abgegeben;;7,50;Ja;-;
Teilnehmer/in302;Ann_Lee;Abgegeben;;7,50;Ja;-;
Teilnehmer/in303;Nie Da;Keine Abgabe;;7,50;Ja;-;
END
grade moodle --sheet worksheet.csv
check "a translated worksheet is filled in" diff - <(cut -d';' -f1,4,8 out/gradebook.csv) <<'END'
ID;Bewertung;Feedback
Teilnehmer/in301;7,5;Score: 10 of 10<br>vector_add: 10 of 10, passed
Teilnehmer/in302;0;Score: 0 of 10<br>vector_add: 0 of 10, not started: the stub is untouched
Teilnehmer/in303;;
END

sed 's/7,50/Skala/' worksheet.csv >scale.csv
grade moodle --sheet scale.csv --column Bewertung
expect "scores are not fitted to a scale" status 2 stderr "'Skala', is not a number of points"

# ---- A kill, a change, and a copy of the solution ----

for student in 1 2 3; do
    answer "i < n + 0 * $student" | hand_in "resumed/s$student/vector_add.cu"
done
TMPDIR=$PWD warpschool grade resumed -e vector_add --out killed --jobs 1 &>/dev/null &
until compgen -G 'killed/.state/results/*.????????????????????????????????' >/dev/null ||
    ! kill -0 $!; do
    sleep 0.05
done
kill -STOP $!
run warpschool grade resumed -e vector_add --out killed
expect "two runs cannot share a folder" status 2 stderr 'another run'
{ kill -KILL $! && wait $!; } 2>/dev/null
run warpschool grade resumed -e vector_add --out killed
expect "a killed run resumes" status 0 stderr 'to judge: [012]$' stdout 'Graded 3 of 3'
overrun >resumed/s2/vector_add.cu
run warpschool grade resumed -e vector_add --out killed
expect "a changed submission alone is judged" stderr 'to judge: 1$'
check "and has its new score" graded s2 '.score < 10' killed

# Until its sandbox stands, bubblewrap's child does not die with its parent. This one never does.
hand_in slow/bwrap <<END
#!/bin/sh
[ "\$(grep -c '' '$PWD/starts')" -lt 0 ] && echo >>'$PWD/starts' && exec $(command -v bwrap) "\$@"
setsid sh -c 'echo \$\$ >"\$0"; exec sleep 30' '$PWD/stalled' &
wait
END
chmod +x slow/bwrap
ends() {
    for _ in {1..200}; do
        kill -0 "$1" 2>/dev/null || return 0
        sleep 0.05
    done
    false
}
for start in 0 1; do
    : >starts && rm -f stalled && sed -i "s/-lt [^ ]*/-lt $start/" slow/bwrap
    TMPDIR=$PWD PATH=$PWD/slow:$PATH warpschool grade resumed -e vector_add --out stalls -j 1 &>/dev/null &
    until [ -s stalled ] || ! kill -0 $!; do sleep 0.05; done
    { kill -KILL $! && wait $!; } 2>/dev/null
    check "a kill while sandbox $start starts leaves no process" ends "$(cat stalled || echo $$)"
done

{ echo '// All my own work.' && sed 's/\bsum\b/total/g; s/_kernel\b/_mine/g' \
    "$top_srcdir"/reference/*/matmul_tiled/solution.cu; } | hand_in copier/cy/matmul_tiled.cu
hand_in copier/cy/vector_add.cu <"$reference/solution.cu"
run warpschool grade copier -e vector_add,matmul_tiled --out out
check "a disguised stock solution is flagged, unless trivial, and keeps its score" graded cy \
    '[.exercises[] | .stock_solution, .status] == [false, "passed", true, "passed"]'

# These print, link given files, load a module, and use pinned memory and events.
for name in hello call_from_c driver_module overlap; do
    cat "$top_srcdir"/reference/*/$name/solution.cu | hand_in thorough/$name.cu
done
run warpschool grade --student thorough -e hello,call_from_c,driver_module,overlap
expect "the sandbox allows what the exercises need" status 0

# ---- One student, and bad requests ----

run make -s -C "$top_builddir" check SUBMISSION="$PWD/class/ann" \
    EXERCISES='vector_add matmul_tiled'
expect "make check SUBMISSION= fails what is missing" \
    status 2 stdout '^PASS: vector_add' stdout '^FAIL: matmul_tiled.*missing' stdout '^Score: 10 of'

refuses() {
    printf '%b\n' "$1" >bad.ini
    run warpschool grade class --course bad.ini --out never
    expect "a course file is refused: $2" status 2 stderr "bad.ini: .*$2"
}
refuses '[course]\nlate_penalti = 5' "unknown key 'late_penalti'"
refuses '[course]\nformat = 2' 'newer warpschool'
refuses '[course]\nexercises = vector_sub' 'vector_sub'
refuses '[course]\nexercises = vector_add\n[points]\nvector_ad = 3' 'names vector_ad'
refuses '[points]\nvector_add = -1' 'must be a number'
refuses '[weights]\nvalue = 1' 'needs all of'
echo mine | hand_in precious/sources/thesis.txt
run warpschool grade class --out precious
expect "the instructor's files are not replaced" status 2 stderr 'would replace'
finish
