SLOW_TESTS += %D%/builds.sh %D%/clients.sh %D%/notebook.sh
EXTRA_DIST += %D%/builds.sh %D%/clients.sh %D%/notebook.sh %D%/exec.sh %D%/install_clients.sh \
	%D%/requirements.txt %D%/entry_points.c %D%/execute.py %D%/Reverse.cs %D%/project \
	%D%/with_cuda_core.py %D%/with_numba.py %D%/with_pycuda.py %D%/with_triton.py %D%/speed.py
