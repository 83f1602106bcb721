"""Writes the C source of libptx._native: bindings.py OUTPUT COMPILER ARGUMENT...

cffi learns the API from the preprocessed headers, so no declaration is written twice.
"""

import re
import subprocess
import sys

import cffi

CONSTANTS = ["PTX_MAX_MODIFIERS", "PTX_TENSOR_MAP_BYTES", "PTX_UNSIZED"]
CONSTANTS += [f"PTX_SELECTOR_{axis}" for axis in "XYZW"]
CALLBACKS = """
extern "Python" bool ptxpy_write(void *, const char *, size_t);
extern "Python" bool ptxpy_on_progress(void *, const ptx_progress *);
"""


def own_declarations(preprocessed: str) -> str:
    """Leaves out what came from the system's headers."""
    _, *pieces = re.split(r'^# \d+ "(.*)".*\n', preprocessed, flags=re.M)
    texts = zip(pieces[::2], pieces[1::2], strict=True)
    return "".join(text for path, text in texts if re.search(r"(\bptx/\w+|\bglue)\.h$", path))


def main(output: str, *compiler: str) -> None:
    command = [*compiler, "-E", "-std=c11", "-D__attribute__(x)="]
    declarations = own_declarations(subprocess.check_output(command, text=True))
    ffi = cffi.FFI()
    ffi.cdef(declarations + CALLBACKS + "".join(f"#define {name} ...\n" for name in CONSTANTS))
    ffi.set_source("libptx._native", '#include "glue.h"')
    ffi.emit_c_code(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
