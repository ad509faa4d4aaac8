# As in NVIDIA's samples: nvcc by its path, and machine code only.
reverse: reverse.cu
	$(NVCC) -O2 -gencode arch=compute_80,code=sm_80 -o $@ $<
test: reverse
	./reverse correct
	./reverse $(CASE)
