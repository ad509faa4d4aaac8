## Whole CUDA programs, run on the simulator.
PROGRAM_TESTS = %D%/bugs.sh %D%/clean.sh %D%/errors.sh %D%/host_data.sh %D%/host_side.sh \
	%D%/nested.sh
SLOW_TESTS += $(PROGRAM_TESTS)
EXTRA_DIST += $(PROGRAM_TESTS) %D%/programs.sh %D%/record.sh %D%/check.h %D%/README.md \
	%D%/bugs %D%/clean %D%/errors %D%/parts %D%/cases.h %D%/host_data.cu %D%/host_side.cu \
	%D%/nested.cu
SLOW_TESTS += %D%/devices.sh %D%/graphs_and_mappings.sh
EXTRA_DIST += %D%/devices.sh %D%/devices.cu %D%/graphs_and_mappings.sh %D%/graphs.cu %D%/mappings.cu
PROGRAM_TESTS += %D%/libraries.sh
EXTRA_DIST += %D%/libraries %D%/library_calls.cu
