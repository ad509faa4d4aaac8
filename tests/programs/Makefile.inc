## Whole CUDA programs, run on the simulator.
