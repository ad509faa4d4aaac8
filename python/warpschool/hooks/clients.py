"""What each client needs. Getting PTX from NVIDIA's own tools is the work of lib/loader."""

from __future__ import annotations

import functools
import inspect
import os
import warnings
from pathlib import Path
from types import ModuleType
from typing import Any

from warpschool.hooks.sources import with_lines
from warpschool.hooks.standin import standin

being_assigned: list[str] = []  # the variable that Numba is compiling a value for


def folder_of(module: ModuleType) -> str:
    return os.path.dirname(inspect.getfile(module))


def adjust_numba(dispatcher: ModuleType) -> None:
    """Every kernel gets source lines, and arrays that have no name take their parameter's."""
    start, launch = dispatcher.CUDADispatcher.__init__, dispatcher._Kernel.launch
    prepare = dispatcher._Kernel._prepare_args

    @functools.wraps(start)
    def start_with_lines(self: Any, *args: Any, **kwargs: Any) -> None:
        start(self, *args, **kwargs)
        if not self.targetoptions.get("debug"):
            self.targetoptions["lineinfo"] = True

    @functools.wraps(launch)
    def launch_with_names(self: Any, *args: Any, **kwargs: Any) -> None:
        function = getattr(self, "py_func", None)  # a kernel from the cache has none
        self._unnamed = list(function.__code__.co_varnames if function else ())
        launch(self, *args, **kwargs)

    @functools.wraps(prepare)
    def prepare_and_name(self: Any, kind: Any, *args: Any) -> None:
        names, self._unnamed = self._unnamed, []  # a tuple's members come through here too
        *_, words = args
        before = len(words)
        prepare(self, kind, *args)
        if names and isinstance(kind, dispatcher.types.Array):
            address = words[before + 4]  # after its owners, and the count and size of its items
            standin.warpschool_name_memory(getattr(address, "value", address), names[0].encode())
        self._unnamed = names[1:]

    warnings.filterwarnings("ignore", "Could not find source for function")  # of a lambda
    dispatcher.CUDADispatcher.__init__ = start_with_lines
    dispatcher._Kernel._unnamed = []
    dispatcher._Kernel.launch = launch_with_names
    dispatcher._Kernel._prepare_args = prepare_and_name


def adjust_numba_lowering(lowering: ModuleType) -> None:
    lower = lowering.Lower.lower_assign

    @functools.wraps(lower)
    def lower_and_note(self: Any, kind: Any, instruction: Any) -> Any:
        being_assigned[:] = [instruction.target.unversioned_name]
        return lower(self, kind, instruction)

    lowering.Lower.lower_assign = lower_and_note


def adjust_numba_arrays(implementations: Any) -> None:
    """A shared array's symbol is mangled as a C++ function's own variable would be."""
    make_symbol = implementations._get_unique_smem_id

    def make_symbol_with_name(prefix: str) -> str:
        symbol, name = str(make_symbol(prefix)), "".join(being_assigned)
        is_plain = name.isascii() and name.isidentifier()
        return f"_ZZ{len(symbol)}{symbol}E{len(name)}{name}" if is_plain else symbol

    implementations._get_unique_smem_id = make_symbol_with_name


def adjust_triton_launch(jit: ModuleType) -> None:
    run = jit.JITFunction.run

    @functools.wraps(run)
    def run_with_names(self: Any, *args: Any, **kwargs: Any) -> Any:
        for name, value in (*zip(self.arg_names, args), *kwargs.items()):
            if hasattr(value, "data_ptr"):
                standin.warpschool_name_memory(value.data_ptr(), name.encode())
        return run(self, *args, **kwargs)

    jit.JITFunction.run = run_with_names


def adjust_triton(compiler: ModuleType) -> None:
    def keep_ptx(self: object, ptx: str, *args: object, **kwargs: object) -> bytes:
        return ptx.encode() + b"\0"

    compiler.CUDABackend.make_cubin = keep_ptx


def adjust_pycuda(compiler: Any) -> None:
    compile_source = compiler.compile

    @functools.wraps(compile_source)
    def compile_with_lines(source: object, *args: Any, **kwargs: Any) -> Any:
        lined = with_lines(str(source), folder_of(compiler), compiler.__file__)
        return compile_source(lined, *args, **kwargs)

    compiler.compile = compile_with_lines


def adjust_cuda_core(core: Any) -> None:
    if not hasattr(core, "Program") or hasattr(core.Program, "adds_lines"):
        return

    class Program(core.Program):  # type: ignore[misc]
        adds_lines = True

        def __init__(self, code: Any, code_type: Any, *args: Any, **kwargs: Any) -> None:
            if isinstance(code, str) and str(code_type).lower() == "c++":
                code = with_lines(code, folder_of(core))
            super().__init__(code, code_type, *args, **kwargs)

    core.Program = Program


def adjust_nvrtc(nvrtc: Any) -> None:
    create = nvrtc.nvrtcCreateProgram

    @functools.wraps(create)
    def create_with_lines(src: bytes, *args: Any, **kwargs: Any) -> Any:
        lined = with_lines(src.decode(errors="replace"), folder_of(nvrtc))
        return create(lined.encode(), *args, **kwargs)

    nvrtc.nvrtcCreateProgram = create_with_lines


def adjust_jupyter(compiler: Any) -> None:
    """A cell has the name of a file. For findings to quote, that file must exist."""
    folder = Path(os.environ["WARPSCHOOL_EXEC"], f"ipykernel_{os.getpid()}")
    folder.mkdir(exist_ok=True)
    name_cell = compiler.XCachingCompiler.get_code_name

    @functools.wraps(name_cell)
    def name_and_save(self: Any, raw_code: str, code: str, number: int) -> Any:
        path = name_cell(self, raw_code, code, number)
        if Path(path).parent == folder:
            Path(path).write_text(code, encoding="utf-8")
        return path

    compiler.get_tmp_directory = lambda: str(folder)
    compiler.XCachingCompiler.get_code_name = name_and_save
