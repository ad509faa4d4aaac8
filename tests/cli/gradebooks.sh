#!/bin/bash
# Marks reach the right cell of each site's gradebook, and nothing that a person wrote is lost. All
# of it shares two answers and one set of results, so only two files are ever judged.
# shellcheck source=tests/cli/class.sh
. "$(dirname "$0")/class.sh"

overrun() { answer 'i <= n'; }
held='.score == null and .status == "review"'

# course [LINE]...: more lines for the course file.
course() {
    printf '%s\n' '[course]' 'title = Homework 2' 'exercises = vector_add' 'seed = fixed' \
        'late_penalty = 10' "$@" >course.ini
}
grade() { run warpschool grade "$@" --course course.ini --out out; }
afresh() {
    mkdir -p results && { [ ! -d out/.state/results ] || cp -R out/.state/results .; }
    rm -rf out && mkdir -p out/.state && cp -R results out/.state && course "$@"
}
column() { cut -d, -f"$1" out/gradebook.csv | tail -n +"${2:-2}" | paste -sd' '; }
is() { diff <(echo "$1") <(echo "$2"); }
# noted HEADING PATTERN: a line of that part of attention.txt matches.
noted() {
    cat out/attention.txt && sed -n "/^# $1/,/^\$/p" out/attention.txt | grep -Eq -- "$2"
}

# ---- Canvas: the column, the rows, and marks by hand ----

answer | hand_in canvas/doejane_11_901_vector_add.cu
overrun | hand_in canvas/doejane_12_902_vector_add.cu
answer | hand_in canvas/vandermüllerjörg_LATE_13_903_vector_add.cu
overrun | hand_in pack/vector_add.cu && (cd pack && zip -q ../canvas/okaytom_14_904_hw.zip ./*)
answer | hand_in canvas/wrongname_15_905_vector_add.cu
answer | hand_in canvas/excusedeve_16_906_vector_add.cu
cat >export.csv <<'END'
Student,ID,SIS Login ID,Section,Homework 2 (71),Homework 20 (72)
    Points Possible,,,,100.00,5.00
Jane Doe,11,jd1,A,,
Jane Doe,12,jd2,A,,
Jörg van der Müller,13,jm,A,,4
Tom O'Kay,14,to,A,85.50,
Other Person,15,op,A,,
Eve Excused,16,ee,A,EX,
Al Absent,17,aa,A,,
END
afresh
grade canvas --sheet export.csv
expect "the column is named" status 0 stdout "3 scores out of 100 filled in under 'Homework 2 \(71\)'"
check "EX and a mark by hand are kept" is "$(column 5 3)" '100 80 90 85.50  EX '
check "and listed with ours" noted Check '^okaytom: .*keeps 85.50, entered by hand; we would give 80$'
check "an id that is another's holds the mark back" graded wrongname "$held"
check "decisions come first" is "$(sed -n 2p out/attention.txt | cut -d';' -f1)" \
    'wrongname: in the sheet, id 15 is Other Person'
check "who handed in nothing is listed" noted For '^Al Absent: no work'
check "feedback goes back under the names that Canvas gave" \
    is "$(unzip -Z1 out/feedback-upload.zip | grep -o '_[0-9]*_9.*' | paste -sd' ')" \
    '_11_901_vector_add.cu _12_902_vector_add.cu _16_906_vector_add.cu _14_904_hw.zip _13_903_vector_add.cu'
unzip -p out/feedback-upload.zip 'okaytom*' >inner.zip
check "and opens as the kind of file that it answers" \
    cmp <(unzip -p inner.zip feedback.txt) out/feedback/okaytom.txt
cp out/gradebook.csv clean.csv

printf 'identifier,submission\n15,wrongname\n' >roster.csv
grade canvas --sheet export.csv --roster roster.csv
check "a roster settles whose work it is" is "$(column 5 3)" '100 80 90 85.50 100 EX '

sed 's/,80,/,80.00,/' clean.csv >imported.csv
mkdir fewer && cp canvas/doejane_11* fewer && grade fewer --sheet imported.csv
check "a mark of ours for work that has gone is listed" noted Check '^Jane Doe: .*keeps 80.00 from an earlier run'
grade canvas --sheet imported.csv
course '[weights]' 'value = 1' 'safety = 1' 'technique = 0'
grade canvas --sheet imported.csv
check "a mark of ours in a later export is updated" is "$(column 5 3)" '100 50 90 85.50  EX '
check "a regrade lists what moved" noted Marks '^doejane \(12\): score 8 -> 5, vector_add 8 -> 5 \(line 5'
check "and nothing else" is "$(grep -c -- '->' out/attention.txt)" 2

cp clean.csv out/gradebook.csv && grade canvas --sheet imported.csv
check "an old copy of the gradebook undoes no regrade" is "$(column 5 3)" '100 50 90 85.50  EX '
check "and is listed" noted Check "^Jane Doe: ignored '80' in gradebook.csv.*overrides.csv"

sed -i 's/^\(Jane Doe,12,jd2,A\),50,/\1,81,3/; s/85.50//; s/^\(Other.*A\),/\1,61/' out/gradebook.csv
grade canvas --sheet imported.csv
check "moves are remembered" grep -q 'score 8 -> 5' out/moved.txt
grade canvas
check "a gradebook is not left stale" test ! -e out/gradebook.csv
grade canvas --sheet imported.csv
check "what is typed into the gradebook stays, and a cleared cell is ours" \
    is "$(column 5,6 3)" '100, 81,3 90,4 50, 61, EX, ,'
sed 's/^\(Other.*A\),/\1,70/' imported.csv >later.csv
grade canvas --sheet later.csv
check "until the site has something newer" noted Check "^Other Person: kept the site's '70'.*'61'"

afresh
cut -d, -f1-4,6 export.csv >other.csv
grade canvas --sheet other.csv
expect "another assignment is not filled in" status 2 stderr 'Homework 20 \(72\)'
grade canvas --sheet other.csv --column 'homework 2'
expect "nor by a part of a word" status 2 stderr 'does not name'
run warpschool grade canvas -e vector_add --sheet other.csv --out out
expect "nor, with no title, one that has marks" status 2 stderr 'has marks already'

# ---- Sheets and course files as people save them ----

reads_alike() {
    "${@:2}" <export.csv >saved.csv
    afresh && grade canvas --sheet saved.csv
    check "a sheet reads alike with $1" diff <(tr -d ' ' <clean.csv) <(tr -d '\r "' <out/gradebook.csv | tr ';\t' ,,)
}
reads_alike 'sep= and semicolons' sed 's/,/;/g; 1i sep=;'
reads_alike 'titles and blank rows' sed -e '1i CS 179, spring' -e '1i,,,' -e '4i\ ' -e 's/$/\r/'
reads_alike 'ids as decimals' sed -E 's/,(1[0-9]),/,\1.0,/'
reads_alike 'tabs and quotes' sed -E 's/[^,]+/"&"/g; s/,/\t/g'
reads_alike 'spaces before quotes' sed -E 's/[^,]+/"&"/g; s/,/, /g'
# shellcheck disable=SC2016
reads_alike 'its columns moved' awk -F, -v OFS=, '{ print $5, $4, $2, $6, $3, $1 }'
iconv -t latin1 export.csv >saved.csv
grade canvas --sheet saved.csv
expect "a sheet that is not UTF-8 says so" status 2 stderr 'line 5 is not UTF-8'

printf '%s\r\n' '; mine' '[Course]  # this' $'TITLE\xc2\xa0= "Homework 2" ; quoted' "Seed = fixed" \
    'Exercises = vector_add  # one' "late_penalty = '10 %'" >course.ini
grade canvas --sheet export.csv
check "a course file reads alike" cmp clean.csv out/gradebook.csv
refuses() {
    printf '%b' "$1" >course.ini
    grade canvas
    expect "a course file is refused: $2" status 2 stderr "course.ini: .*$2"
}
refuses '# nothing\n' 'it is empty'
refuses '[course]\ntitle = \xdcbung\n' 'line 2 is not UTF-8'
refuses '[late]\nJane Doe = 1\njane doe = 2\n' 'line 3: .* set twice'
refuses '[course]\ndue = 14/03/2027\n' 'due must be like'

# ---- [late] ----

late() { jq -r '[.students[] | .late_days | (numbers + 0) // .] | join(" ")' out/grades.json; }
afresh '[late]' 'Jane Doe = 2' 'Van der Muller, Jörg = 0' "Tom O'Kay = 3"
grade canvas
check "names are found as people spell them" is "$(late)" '0 0 0 3 0 0'
check "namesakes are both held" is "$(grep -c "^doejane.*is unclear: write 'doejane (11)' or" out/attention.txt)" 2
course '[late]' 'Jane Doe (12) = 2' 'jd1 = 1' '13.0 = 4' 'Eve Excused (14) = 1'
grade canvas --sheet export.csv
check "an id or a login tells them apart" is "$(late)" '1 2 0 0 4 0'
check "a name with another's id is held" graded okaytom "$held"

# ---- Overrides ----

answer | hand_in class/ann/vector_add.cu
overrun | hand_in class/bob/vector_add.cu
answer | hand_in class/cy/final.cu
overrun | hand_in class/cy/vector_add.cu
echo words | hand_in class/di/report.txt
answer | hand_in class/ed/a/vector_add.cu
overrun | hand_in class/ed/b/vector_add.cu
answer | hand_in mailed/fixed.cu
scores() { jq -r '[.students[] | (.score | numbers + 0) // .status] | join(" ")' out/grades.json; }
afresh '[written]' 'Report = 5' '[late]' 'bob = 1'
cat >out/overrides.csv <<'END'
Student;Part;Mark;Add;File;Reason
ann;report;4,5;;;Clear, if short
bob;report;5;;;Good
bob;vector_add;;-3;;No comments
cy;vector_add;;;final.cu;The other was a draft
cy;report;1;;;Thin
di;;;;../mailed/fixed.cu;Sent by mail
ed;;EX;;;Ill
nobody;;1;;;Typo
END
grade class
check "overrides set, add, choose files and excuse" is "$(scores)" '14.5 9 11 review excused'
check "written work is waited for" noted No '^di: report: not marked yet'
check "a file from outside is graded" graded di '.exercises[0].score == 10'
check "the student reads the reason" grep -qx 'vector_add: -3 by hand: No comments' out/feedback/bob.txt
check "an override for nobody is listed" noted Check '^nobody: '

sed -i '1s/$/,TA/; s/^\(di,.*,10\),,/\1,2,/; s/^bob,,9,/bob,,12,/; /^ann/s/$/asked to meet,Jo/' out/grades.csv
echo 'See me about this.' >>out/feedback/cy.txt
grade class && cp out/overrides.csv adopted.csv && grade class
check "marks typed into grades.csv survive" is "$(scores)" '14.5 12 11 12 excused'
check "and are taken once" cmp adopted.csv out/overrides.csv
check "with where we differ" noted For '^bob: score: 12 by hand, where we would give 9$'
check "so do notes" graded ann '.notes == ["asked to meet", "ta: Jo"]'
check "which stay from the student" test -z "$(grep meet out/feedback/ann.txt)"
check "and words typed into feedback" is "$(grep -c 'See me about this' out/feedback/cy.txt)" 1
echo 'bob;;;1;;Neat' >>out/overrides.csv && grade class
sed -i 's/^bob,,13,/bob,,12,/' out/grades.csv && grade class
check "a mark of an earlier run is not taken for a new one" graded bob '.score == 13'
echo 'bob;score;12;;;Meant' >>out/overrides.csv && grade class
check "unless an override forces it" graded bob '.score == 12'
sed -i '/^bob;score/d; /Neat/d' out/overrides.csv
grade class
check "deleting an override undoes it" graded bob '.score == 9'
sed -i 's/^bob,,9,/bob,,good,/' out/grades.csv
grade class
expect "what is no mark stops the run" status 2 stderr "bob has 'good' under score"
check "and is left alone" grep -q '^bob,,good' out/grades.csv

overrides() { afresh && printf '%s\n' 'student,part,mark,add,file,reason' "$@" >out/overrides.csv; }
for row in 'ann,,5,,,:gives no reason' 'ann,esay,5,,,Good:neither an exercise' \
    'ann,,five,,,Good:a mark is a number' 'ann,,5,,,Good, really:more cells'; do
    overrides "${row%:*}" && grade class
    expect "an override is refused: ${row#*:}" status 2 stderr "overrides.csv: row 2 .*${row#*:}"
done
overrides 'ed,,,,a,Newer' 'ann,vector_add,,,typo.cu,Newer' 'bob,,80,,,Slip' && grade class
check "a folder is chosen, and a file that is not there is no 0" is "$(scores)" 'review 80 8 0 10'
check "a mark above the maximum is pointed out" noted Check '^bob: score: 80 by hand is more than'
stub | hand_in class/cy/start.cu
overrides 'cy,,,,start.cu,The rest came too late' && grade class
check "a chosen file is final, whatever lies beside it" graded cy '.score == 0'
overrides 'Al Absent,,7,,,Oral exam' '11,,EX,,,Ill' 'Jane Doe (12),late_days,5,,,Very late'
grade canvas --sheet export.csv
check "overrides reach the sheet, even with no work" is "$(column 5 3)" 'EX 40 90 85.50  EX 70'

# ---- Outputs that were open during a regrade, and edits to feedback ----

overrun | hand_in again/ann/vector_add.cu
answer | hand_in again/bob/vector_add.cu
answer | hand_in again/cy/vector_add.cu
overrides 'cy,,EX,,,Ill' 'ann,notes,,,,Old news' && grade again
cp out/grades.csv open.csv && cp out/feedback/ann.txt open.txt
answer | hand_in again/ann/vector_add.cu
sed -i '2,$d' out/overrides.csv && grade again && grade again
sed '/^bob/s/$/checked/' open.csv >out/grades.csv && cp open.txt out/feedback/ann.txt
grade again
check "an old copy of grades.csv undoes no regrade" is "$(scores)" '10 10 10'
check "only its new note is taken" is "$(tail -n +2 out/overrides.csv)" 'bob,notes,,,,checked'
check "the old mark is listed" noted Check "^ann: ignored '8' under score.*overrides.csv"
check "and the old feedback" noted Check "^ann: ignored an earlier run's lines"

letter=$'Dear Bob,\n\nTry:\n    x = 1;\n    x = 1;'
sed -i 's/^Score: 10/Score: 7/' out/feedback/bob.txt && echo "$letter" >>out/feedback/bob.txt
grade again
check "a score changed in feedback is listed" noted Check "^bob: 'Score: 7 of 10' in feedback/bob.txt"
grade again
check "and the student reads one score" is "$(grep -i score out/feedback/bob.txt)" 'Score: 10 of 10'
check "a marker's lines stay as typed" is "$(sed '1,/^From the marker/d' out/feedback/bob.txt)" "$letter"

# ---- Moodle: groups, lateness and comments ----

answer | hand_in 'moodle/Team 1_302_assignsubmission_file/vector_add.cu'
overrun | hand_in 'moodle/Team 11_7_assignsubmission_file/vector_add.cu'
answer | hand_in 'moodle/Gone_305_assignsubmission_file/vector_add.cu'
cat >worksheet.csv <<'END'
Identifier,Full name,Status,Group,Grade,Maximum Grade,Last modified (grade),Feedback comments
Participant 301,Ann Lee,Submitted for grading - 1 day 3 hours late -  - ,Team 1,,20.00,-,
Participant 302,Bob Roe,Submitted for grading – 5 mins 2 secs late,Team 11,,20.00,-,Nice report
Participant 303,Cy Fox,Submitted for grading - Extension granted until: 2 May 2027,Team 1,,20.00,-,
Participant 304,Di Poe,Submitted for grading,Team 11,,20.00,-,
Participant 305,Ed Yu,No submission - Assignment is overdue by: 3 days,Team 2,,20.00,-,
END
overrides 'Team 11,,,1,,Tidy' 'Di Poe,,,-4,,Did little'
grade moodle --sheet worksheet.csv
check "members get the group's mark, less their own lateness" is "$(column 5)" '16 16.4 20 10 '
check "a group's number is not taken for a student's" graded Gone "$held"
check "a marker's comment is kept" grep -q '^Participant 302.*,Nice report$' out/gradebook.csv
check "feedback is packed once for each group" is "$(unzip -Z1 out/feedback-upload.zip | tac | paste -sd' ')" \
    'Team-1_302_assignsubmission_file_feedback.txt Team-11_7_assignsubmission_file_feedback.txt'
check "without what is one member's" test -z "$(unzip -p out/feedback-upload.zip | grep 'Did little')"
check "a group is no plagiarist of itself" is "$(cd out/sources/vector_add && echo *)" 'Gone Team 1 Team 11'
sed 's/<br>/ /g' out/gradebook.csv >imported.csv
echo 'Cy Fox,,3,,,Regraded' >>out/overrides.csv
grade moodle --sheet imported.csv
check "our comment is updated after a trip through the site" grep -q '^Participant 303.*,6,.*Score: 3 of' out/gradebook.csv
sed -i '/^Participant 303/s/"$/<br>See me"/; /^Participant 301/s/passed/good/' out/gradebook.csv
printf '%s\n' 'Cy Fox,,4,,,Again' 'Ann Lee,,5,,,Again' >>out/overrides.csv
grade moodle --sheet imported.csv && grade moodle --sheet imported.csv
check "our part of a comment is updated, and a marker's kept" \
    grep -q '^Participant 303.*,8,.*,"Score: 4 of 10.*Again<br>See me"$' out/gradebook.csv
check "a reworded comment with an old score is listed" noted Check "^Ann Lee: .*does not say 'Score: 5 of 10'"
grade moodle
check "lateness without the worksheet is not ignored in silence" noted Check '^late_penalty: '

cat >worksheet.csv <<'END'
ID,Vollständiger Name,Status,Gruppe,Bewertung,Bestwertung,Zuletzt geändert (Bewertung),Feedback
Teilnehmer/in301,Ann Lee,Zur Bewertung abgegeben - 2 Tage später,Team 1,,20.00,-,Gut
Teilnehmer/in302,Bob Roe,Zur Bewertung abgegeben - 3 qux später,Team 11,,20.00,-,
Teilnehmer/in303,Cy Fox,Zur Bewertung abgegeben - 4 Stunden 1 Minute später,Team 1,,20.00,-,
END
afresh && grade moodle --sheet worksheet.csv
check "so it is in translation" is "$(column 5)" '16  18'
check "where lateness that cannot be read is held" noted No '^Bob Roe: cannot read how late'

answer | hand_in 'blind/Participant_301_assignsubmission_file/vector_add.cu'
printf '%s\n' 'Identifier,Status,Grade,Maximum grade,Last modified (grade)' 'Participant 301,Submitted,,10.00,-' >blind.csv
afresh && grade blind --sheet blind.csv
check "blind marking has no names to disagree" is "$(column 3)" 10

# ---- Blackboard ----

attempt() {
    printf 'Name: %s (%s)\nAssignment: HW_2\n' "$1" "$2" | hand_in "blackboard/HW_2_$2_attempt_$3.txt"
    cat >"blackboard/HW_2_$2_attempt_$3_vector_add.cu"
}
overrun | attempt 'Jane Doe' j_doe 2027-03-13-09-00-00
answer | attempt 'Jane Doe' j_doe 2027-03-15-00-00-01
overrun | attempt 'Rich Roe' 12345 2027-03-14-23-59-30
answer | attempt 'Not Him' ty 2027-03-14-10-00-00
{ printf '\xff\xfe' && tr , '\t' | iconv -t UTF-16LE; } >gc.xls <<'END'
"Last Name","First Name","Username","Total [Total Pts: up to 50 Score] |1","Homework 2 [Total Pts: 50 Score] |987","Feedback to Learner","Feedback Format"
"Doe","Jane","j_doe","","Needs Grading","",""
"Roe","Rich","12345","","Needs Grading","",""
"Yu","Ty","ty","","Needs Grading","",""
END
afresh 'due = 2027-03-14 23:59'
grade blackboard --sheet gc.xls
check "Blackboard's last attempt is graded, and its time sets the lateness" \
    diff - <(iconv -f UTF-16 out/gradebook.csv | cut -f3,5,7 | tail -n +2) <<END
j_doe	45	HTML
12345	40	HTML
ty	Needs Grading	
END
check "the attempt that was taken is listed" noted For '^Jane Doe: .*graded attempt-2/vector_add.cu'

# ---- Brightspace ----

answer | hand_in 'd2l/501-88 - Jane Doe - Mar 14, 2027 105 PM/vector_add.cu'
overrun | hand_in 'd2l/501-88 - Jane Doe - Mar 14, 2027 1230 AM/vector_add.cu'
overrun | hand_in 'd2l/502-88 - rr7 Rich Roe-Ng - 16 March, 2027 0915 - vector_add.cu'
answer | hand_in 'd2l/503-88 - Wei Li - Mar 1, 2027 900 AM - vector_add.cu'
echo '<html>' >d2l/index.html
(cd d2l && zip -qr ../d2l.zip .)
cat >d2l.csv <<'END'
OrgDefinedId,Username,Last Name,First Name,Homework 2 Points Grade <Numeric MaxPoints:25 Weight:10>,End-of-Line Indicator
#001,#jd,Doe,Jane,,#
#002,#rr7,Roe-Ng,Rich,,#
#003,#wl1,Li,Wei,,#
#004,#wl2,Li,Wei,,#
END
afresh 'due = 2027-03-14'
grade d2l.zip --sheet d2l.csv
check "Brightspace is matched by name, and its times are read" is "$(column 5)" '25 16  '
check "its namesakes are not guessed at" graded 'Wei Li' "$held"
printf 'identifier,submission\nwl2,Wei Li (503)\n' >roster.csv
grade d2l.zip --sheet d2l.csv --roster roster.csv
check "but the roster tells" is "$(column 5)" '25 16  25'

# ---- GitHub Classroom, and groups from a roster ----

answer | hand_in repos/hw-2-ann-lee/vector_add.cu
overrun | hand_in repos/hw-2-ann-lee/.git/vector_add.cu
overrun | hand_in repos/hw-2-Lee/vector_add.cu
answer | hand_in repos/hw-2-not-lee/vector_add.cu
overrun | hand_in repos/hw-2-team-rocket/vector_add.cu
cat >roster.csv <<'END'
"identifier","github_username","github_id","name","group_name"
"jd1","lee","1","",""
"jd2@example.edu","ann-lee","2","xX Ann Xx",""
"van der Müller, Jörg","jm","3","","Team Rocket!"
"15","op","4","","Team Rocket!"
"aa","","","",""
END
sed 's/,jd2,/,jd2@example.edu,/' export.csv >mail.csv
afresh && grade repos --roster roster.csv --sheet mail.csv
check "repositories reach their students' rows" is "$(column 5 3)" '80 100 80 85.50 80 EX '
check "one that is nobody's is listed" noted Check '^hw-2-not-lee: is in no row of the roster'

answer | hand_in teams/teamrocket_13_910_vector_add.cu
printf '%s\n' name,canvas_user_id,login_id,group_name 'Jane Doe,11,jd1,Team Rocket' \
    'Jörg van der Müller,13,jm,Team Rocket' >roster.csv
afresh && grade teams --roster roster.csv --sheet export.csv
check "Canvas's groups come from its file of them" is "$(column 5 3)" '100  100 85.50  EX '

answer | hand_in twice/jd1/vector_add.cu
overrun | hand_in twice/11/vector_add.cu
afresh && grade twice --sheet export.csv
check "two submissions for one row fill in neither" is "$(scores) $(column 5 3 | cut -d' ' -f1)" 'review review '

# ---- What release 1 wrote ----

cp -R --no-preserve=mode "$top_srcdir/tests/cli/release-1/grades" old && cd old || exit
answer | hand_in 'class/Ann Lee_301_assignsubmission_file/vector_add.cu'
overrun | hand_in 'class/Bob Roe_302_assignsubmission_file/vector_add.cu'
answer | hand_in 'class/Cy Fox_303_assignsubmission_file/homework.cu'
answer | hand_in 'class/Di Poe_304_assignsubmission_file/vector_add.cu'
seed=$(cat out/seed.json)
cp out/gradebook.csv imported.csv
sed -i '/Cy Fox/s/,,100/,55,100/' out/gradebook.csv
sed -i 's/^Ann Lee,301,20/Ann Lee,301,19/' out/grades.csv
echo 'Guard the index.' >>'out/feedback/Bob Roe.txt'
sed -i 's/^Di Poe = 1/Di Poe = 2/' course.ini
grade class --sheet imported.csv
expect "its course file and its folder open" status 0
check "with the same seed" is "$(cat out/seed.json)" "$seed"
check "and title" grep -q '^Homework #2: Ann' 'out/feedback/Ann Lee.txt'
check "its marks are ours to update, and what was typed is not" is "$(column 4)" '95 80 55 80'
check "so are its comments" is "$(grep -c 'Score: 1[69] of 20' out/gradebook.csv)" 3
check "its feedback keeps a marker's words, and only those" \
    is "$(sed -n '/^From the marker/,$p' 'out/feedback/Bob Roe.txt')" $'From the marker:\nGuard the index.'
check "the moves are listed" noted Marks '^Di Poe: score 18 -> 16, late_days 1 -> 2$'
run warpschool grade --student . --course gradescope.ini --exercises hello
expect "the course file that it wrote for Gradescope opens" stdout 'FAIL: hello'
finish
