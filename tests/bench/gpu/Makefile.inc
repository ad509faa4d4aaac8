## This folder is installed with the course: `warpschool bench` compiles it for the GPU it finds.
EXTRA_DIST += %D%/chart.sh
CLEANFILES += bench-gpu.txt matmul-ladder.svg

.PHONY: bench-gpu
bench-gpu: all
	bash -o pipefail -c './warpschool bench --references --all-sizes | tee bench-gpu.txt'
	$(SHELL) $(srcdir)/%D%/chart.sh <bench-gpu.txt >matmul-ladder.svg
