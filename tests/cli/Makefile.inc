## A command-line test is one bash script that sources tap.sh, and one line at the end here.
EXTRA_DIST += %D%/tap.sh %D%/class.sh $(CLI_TESTS)
SLOW_TESTS += $(CLI_TESTS)

CLI_TESTS =
CLI_TESTS += %D%/cuda-macro.sh
CLI_TESTS += %D%/bench.sh
CLI_TESTS += %D%/grade.sh
CLI_TESTS += %D%/grade-cheats.sh
CLI_TESTS += %D%/grade-slurm.sh
CLI_TESTS += %D%/handout.sh
CLI_TESTS += %D%/new.sh
CLI_TESTS += %D%/assignments.sh
CLI_TESTS += %D%/installed.sh
CLI_TESTS += %D%/mishaps.sh
CLI_TESTS += %D%/docs.sh
CLI_TESTS += %D%/check.sh
CLI_TESTS += %D%/learning.sh
CLI_TESTS += %D%/projects.sh
CLI_TESTS += %D%/cache.sh
CLI_TESTS += %D%/scale.sh
CLI_TESTS += %D%/upgrade.sh
EXTRA_DIST += %D%/scale.cu %D%/format1

CLI_TESTS += %D%/hopper.sh
EXTRA_DIST += tests/simulator/hopper.cuh tests/simulator/hopper_guilty.cu

CLI_TESTS += %D%/ordering.sh
EXTRA_DIST += tests/simulator/cases.sh tests/simulator/ordering_innocent.cu \
	tests/simulator/ordering_guilty.cu

CLI_TESTS += %D%/simulator.sh
EXTRA_DIST += tests/simulator/harness.cuh tests/simulator/innocent.cu tests/simulator/guilty.cu tests/simulator/whole.cu \
	tests/simulator/addressing.cu
CLI_TESTS += %D%/trace.sh %D%/report.sh
EXTRA_DIST += %D%/inspect/access_patterns.cu %D%/inspect/reader.js %D%/inspect/sample.cu
CLI_TESTS += %D%/gradebooks.sh
EXTRA_DIST += %D%/release-1/grades
CLI_TESTS += %D%/libraries.sh
