"""Adjusts each CUDA client as it is imported, so that findings can name the user's own lines."""

from __future__ import annotations

import sys

from warpschool.hooks import clock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

# A module, and the function of clients.py that adjusts it.
ADJUSTERS = {
    "cuda.bindings.nvrtc": "adjust_nvrtc",
    "cuda.core": "adjust_cuda_core",
    "cuda.core.experimental": "adjust_cuda_core",
    "ipykernel.compiler": "adjust_jupyter",
    "numba.cuda.dispatcher": "adjust_numba",
    "numba.cuda.lowering": "adjust_numba_lowering",
    "numba.cuda.cudaimpl": "adjust_numba_arrays",
    "pycuda.compiler": "adjust_pycuda",
    "triton.backends.nvidia.compiler": "adjust_triton",
    "triton.runtime.jit": "adjust_triton_launch",
}
CLIENTS = {"cuda", "numba", "pycuda", "triton"}


class AdjustingLoader:
    def __init__(self, spec: ModuleSpec) -> None:
        assert spec.loader
        self.spec, self.loader = spec, spec.loader

    def __getattr__(self, name: str) -> object:
        return getattr(self.loader, name)

    def exec_module(self, module: ModuleType) -> None:
        from warpschool.hooks import clients

        self.spec.loader = module.__loader__ = self.loader
        self.loader.exec_module(module)
        getattr(clients, ADJUSTERS[self.spec.name])(module)


class Finder:
    """Leaves the finding to the others. It must be first: numba-cuda has a finder of its own."""

    def __init__(self) -> None:
        self.asked: set[str] = set()

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in CLIENTS:
            clock.start()
        if name not in ADJUSTERS or name in self.asked:
            return None
        self.asked.add(name)
        try:
            specs = (finder.find_spec(name, path, target) for finder in list(sys.meta_path))
            spec = next(filter(None, specs), None)
        finally:
            self.asked.remove(name)
        if spec and spec.loader:
            spec.loader = AdjustingLoader(spec)  # type: ignore[assignment]
        return spec


def install() -> None:
    sys.meta_path.insert(0, Finder())
    clock.install()
