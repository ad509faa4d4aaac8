## The stand-in for libcudart and libcuda.
