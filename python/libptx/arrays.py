"""Other libraries' arrays, through the buffer protocol and DLPack."""

from __future__ import annotations

import ctypes
import math
import re
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from ._calls import number, sized
from ._native import ffi
from .enums import TensorType

# Of DLPack's types of device: the CPU and pinned memory; then CUDA, and managed memory.
_HOST, _CUDA = (1, 3), (2, 13)
_DLPACK_KINDS = {0: "s", 1: "u", 2: "f", 4: "bf"}
_BUFFER_KINDS = {"s": "bhilq", "u": "BHILQ", "f": "efd"}
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@dataclass(frozen=True)
class Array:
    """Contiguous memory, which lasts as long as `owner`."""

    owner: object
    address: int
    size: int
    shape: tuple[int, ...]
    type: str
    """Such as "f32", or "" if PTX has no name for it."""
    is_writable: bool = True
    is_on_gpu: bool = False

    @property
    def pointer(self) -> Any:
        return ffi.cast("char *", self.address)


def _refuse_strides() -> ValueError:
    return ValueError("the array is not C-contiguous, and a kernel gets only its address")


def _from_buffer(view: memoryview) -> Array:
    codes = re.sub(r":[^:]*:", "", view.format)  # Without the names of fields.
    if "O" in codes or ">" in codes or "!" in codes:
        raise ValueError("the array holds Python objects or big-endian numbers")
    if not view.c_contiguous:
        raise _refuse_strides()
    code = codes.lstrip("@=<")
    kinds = [kind for kind, letters in _BUFFER_KINDS.items() if code in set(letters)]
    type = f"{kinds[0]}{8 * view.itemsize}" if kinds else ""
    address = int(ffi.cast("uintptr_t", ffi.from_buffer(view)))
    return Array(view, address, view.nbytes, view.shape or (), type, not view.readonly)


def _from_dlpack(source: Any) -> Array:
    # None makes the default stream, which launches use, wait for the array. Left out, PyTorch
    # waits for nothing. While nobody consumes the capsule, it keeps the memory alive.
    capsule = source.__dlpack__(stream=None)
    tensor = ffi.cast("ptxpy_tensor *", _capsule_pointer(capsule, b"dltensor"))
    if tensor.device_type not in _HOST + _CUDA:
        raise ValueError("the array is neither in the host's memory nor on a CUDA device")
    shape = tuple(tensor.shape[i] for i in range(tensor.rank))
    for axis in range(tensor.rank if tensor.strides and all(shape) else 0):
        if shape[axis] > 1 and tensor.strides[axis] != math.prod(shape[axis + 1 :]):
            raise _refuse_strides()
    kind = _DLPACK_KINDS.get(tensor.type_code)
    return Array(
        capsule,
        int(ffi.cast("uintptr_t", tensor.data)) + tensor.byte_offset,
        (math.prod(shape) * tensor.type_bits * tensor.type_lanes + 7) // 8,
        shape,
        f"{kind}{tensor.type_bits}" if kind else "",
        is_on_gpu=tensor.device_type in _CUDA,
    )


def array_of(source: Any) -> Array:
    """Raises TypeError for what is no array, and ValueError for one that a kernel cannot use."""
    try:
        view = memoryview(source)
    except TypeError:
        if hasattr(source, "__dlpack__"):
            return _from_dlpack(source)
        raise TypeError(f"a {type(source).__name__} is not an array") from None
    except ValueError as error:
        raise ValueError(f"{error}: pass a view of it as unsigned integers") from None
    return _from_buffer(view)


@dataclass(frozen=True)
class TensorMap:
    """The argument for a parameter that cp.async.bulk.tensor reads: an array cut into boxes."""

    array: object
    box: Sequence[int]
    """In elements, with the axes in the array's order."""
    _: KW_ONLY
    swizzle: int = 0
    """0, 32, 64 or 128 bytes."""
    type: str | None = None
    """A TensorType such as "bf16", in place of the array's own."""

    def _layout(self, array: Array, address: int) -> Any:
        swizzles, rank = (0, 32, 64, 128), len(array.shape)
        if len(self.box) != rank or not 1 <= rank <= 5:
            raise ValueError("a tensor map needs one to five axes, and as many in its box")
        if self.swizzle not in swizzles:
            raise ValueError(f"the swizzle must be one of {swizzles}")
        element = array.size // max(math.prod(array.shape), 1)
        own = array.type if array.type in list(TensorType) else f"u{8 * element}"
        return sized(  # A map counts its axes from the contiguous one.
            "ptx_tensor_layout",
            address=address,
            type=number(TensorType, self.type or own),
            rank=rank,
            dimensions=array.shape[::-1],
            strides=[element * math.prod(array.shape[-axis:]) for axis in range(1, rank)],
            box=list(self.box)[::-1],
            swizzle=swizzles.index(self.swizzle),
        )
