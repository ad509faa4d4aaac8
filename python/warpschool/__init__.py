"""`%load_ext warpschool` in a notebook, and the hooks of `warpschool exec`."""

from __future__ import annotations

# Every Python under exec imports this as it starts, and `typing` is slow to load.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell


def load_ipython_extension(shell: InteractiveShell) -> None:
    from warpschool.notebook import CudaMagics

    shell.register_magics(CudaMagics)
