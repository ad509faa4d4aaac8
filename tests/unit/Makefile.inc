## A unit test is one file, NAME.c, that defines test_suite(), and one line at the end here.
check_LIBRARIES += %D%/libmain.a
%C%_libmain_a_SOURCES = %D%/main.c %D%/unit.h
LDADD = %D%/libmain.a $(INTERNAL_LIBS) $(SYSTEM_LIBS)
check_PROGRAMS += $(UNIT_TESTS)
TESTS += $(UNIT_TESTS)

UNIT_TESTS =
UNIT_TESTS += %D%/helper
UNIT_TESTS += %D%/ptx %D%/cost %D%/launches
EXTRA_DIST += %D%/access_patterns_h100.tsv tests/fuzz/readers.sh tests/fuzz/readers.h \
	tests/fuzz/ptx_reader.c tests/fuzz/fatbin_reader.c tests/fuzz/sample.cu tests/fuzz/handwritten.ptx
UNIT_TESTS += %D%/judge
UNIT_TESTS += tests/fuzz/messages
EXTRA_DIST += tests/fuzz/grades_reader.c tests/fuzz/grades.seeds
UNIT_TESTS += %D%/answers
EXTRA_DIST += tests/fuzz/answers_reader.c tests/fuzz/answers.seeds
EXTRA_DIST += tests/fuzz/model_reader.c tests/fuzz/model.seeds
