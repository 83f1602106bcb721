"""Checks a PTX file through the shared library, with ctypes alone. Usage: check_ptx.py FILE

LIBPTX may give the path of the library.
"""

import ctypes
import json
import os
import sys
from ctypes import byref, c_bool, c_char_p, c_size_t, c_void_p
from pathlib import Path
from typing import Any

PTX_ERROR_INVALID = 1
PTX_PRINT_JSON = 2

Write = ctypes.CFUNCTYPE(c_bool, c_void_p, c_void_p, c_size_t)


class Writer(ctypes.Structure):
    _fields_ = [("write", Write), ("context", c_void_p)]


ptx = ctypes.CDLL(os.environ.get("LIBPTX", "libptx.so.1"))
ptx.ptx_status_message.restype = c_char_p


def require(status: int) -> None:
    """Errors in the PTX are for the diagnostics to tell."""
    if status > PTX_ERROR_INVALID:
        raise RuntimeError(ptx.ptx_status_message(status).decode())


def check(text: bytes) -> Any:
    """The diagnostics of a module, as a list of dictionaries."""
    output = bytearray()

    def write(_context: int, start: int, length: int) -> bool:
        output.extend(ctypes.string_at(start, length))
        return True

    diagnostics, module = c_void_p(), c_void_p()
    try:
        require(ptx.ptx_diagnostics_new(None, byref(diagnostics)))
        require(ptx.ptx_read(text, c_size_t(len(text)), None, diagnostics, byref(module)))
        require(ptx.ptx_validate(module, None, diagnostics))
        require(ptx.ptx_diagnostics_print(diagnostics, PTX_PRINT_JSON, Writer(Write(write), None)))
    finally:
        ptx.ptx_module_free(module)
        ptx.ptx_diagnostics_free(diagnostics)
    return json.loads(output)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    found = check(Path(sys.argv[1]).read_bytes())
    for each in found:
        print(f"line {each['line']}: {each['severity']}: {each['message']}")
    sys.exit(any(each["severity"] == "error" for each in found))
