"""The clocks that programs time kernels with, as they would run beside a real GPU.

A C program gets the stand-in's clocks from the loader. Python has bound the C library's long
before it loads CUDA. time.monotonic stays real, since timeouts are measured with it.
"""

from __future__ import annotations

import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Clock:
    """Not a function, which would turn into a method where a class keeps it."""

    offset_ns: Callable[[], int] | None = None

    def __init__(self, real: Callable[[], float], nanosecond: float) -> None:
        self.real, self.nanosecond = real, nanosecond
        self.__name__, self.__doc__, self.__module__ = real.__name__, real.__doc__, "time"

    def __reduce__(self) -> str:
        return self.__name__

    def __call__(self) -> float:
        offset = Clock.offset_ns() if Clock.offset_ns else 0
        return self.real() + offset * self.nanosecond


def install() -> None:
    for name in ("perf_counter", "time"):
        setattr(time, name, Clock(getattr(time, name), 1e-9))
        setattr(time, f"{name}_ns", Clock(getattr(time, f"{name}_ns"), 1))


def start() -> None:
    from warpschool.hooks.standin import standin

    Clock.offset_ns = standin.warpschool_clock_offset
