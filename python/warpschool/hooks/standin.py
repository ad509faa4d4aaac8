"""What the stand-in offers the hooks: see lib/runtime/exchange.h."""

import ctypes
import os

standin = ctypes.PyDLL(os.path.join(os.environ["WARPSCHOOL_STANDIN"], "libstandin.so"))
standin.warpschool_clock_offset.restype = ctypes.c_int64
standin.warpschool_name_memory.argtypes = [ctypes.c_uint64, ctypes.c_char_p]
standin.warpschool_name_memory.restype = None
