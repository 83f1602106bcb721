"""The arguments of one launch: numbers typed by the signature, and arrays copied in and out."""

from __future__ import annotations

import numbers
import operator
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ._calls import decode
from ._native import ffi, lib
from .arrays import Array, TensorMap, array_of
from .device import Device, DeviceMemory
from .diagnostics import LaunchError

_FLOAT_LAYOUTS = {2: "<e", 4: "<f", 8: "<d"}


def _pack_number(value: Any, parameter: Any) -> bytes:
    kind, size = lib.ptx_type_kind_of(parameter.type), int(parameter.bytes)
    is_integer = isinstance(value, numbers.Integral) or not isinstance(value, numbers.Real)
    if is_integer and kind != lib.PTX_TYPE_FLOAT:
        integer = int(value)
        if not -(1 << 8 * size - 1) <= integer < 1 << 8 * size:
            raise OverflowError(f"{integer} does not fit")
        return integer.to_bytes(size, "little", signed=integer < 0)
    if kind == lib.PTX_TYPE_INTEGER:
        raise TypeError(f"{value} is not an integer")
    # Compilers declare floats as bits too, but 16 of them could be an f16 or a bf16.
    is_known = kind == lib.PTX_TYPE_FLOAT or size > 2 or getattr(value, "itemsize", 0) == 2
    if not is_known or size not in _FLOAT_LAYOUTS:
        raise TypeError("pass a numpy.float16, or the bits as an integer")
    return struct.pack(_FLOAT_LAYOUTS[size], value)


def _is_number(value: object) -> bool:
    """numpy's bool is no Number."""
    return isinstance(value, numbers.Real) or type(value).__name__ in ("bool", "bool_")


def _pack_struct(value: object, parameter: Any) -> bytes:
    if isinstance(value, int | float) and not hasattr(value, "itemsize"):
        raise TypeError("a struct needs its bytes, as from ctypes, struct.pack or numpy")
    array = array_of(value)
    if array.size != parameter.bytes or array.is_on_gpu:
        raise ValueError(f"it needs {parameter.bytes} bytes of the host's, not {array.size}")
    return _bytes_of(array)


@dataclass
class _Region:
    """The host's memory under arrays that overlap, which the kernel must see as overlapping."""

    start: int
    end: int
    arrays: list[Array]
    memory: DeviceMemory | None = None


def _regions(arrays: Sequence[Array]) -> list[_Region]:
    regions: list[_Region] = []
    for array in sorted(arrays, key=operator.attrgetter("address")):
        if not regions or array.address >= regions[-1].end:
            regions.append(_Region(array.address, array.address, []))
        regions[-1].end = max(regions[-1].end, array.address + array.size)
        regions[-1].arrays.append(array)
    return regions


class Arguments:
    """The values of a kernel's parameters, with copies of the host's arrays on the device."""

    def __init__(self, device: Device, signature: Any, values: Sequence[object]) -> None:
        self._device = device
        self._parameters = [signature.parameters[i] for i in range(signature.parameter_count)]
        if len(values) != len(self._parameters):
            name, wanted = decode(signature.name), ", ".join(map(_describe, self._parameters))
            count = len(self._parameters)
            raise TypeError(f"{name}({wanted}) takes {count} arguments, not {len(values)}")
        self._arrays: dict[int, Array] = {}
        self._addresses: dict[int, int] = {}  # By the id of an Array.
        for index, value in enumerate(values):
            with self._naming(index):
                self._find_array(index, value)
        self._regions = _regions([a for a in self._arrays.values() if id(a) not in self._addresses])
        for region in self._regions:
            self._upload(region)
        self._values = []
        for index, value in enumerate(values):
            with self._naming(index):
                self._values.append(ffi.from_buffer(self._pack(index, value)))
        self.array = ffi.new("ptx_argument[]", [(value, len(value)) for value in self._values])

    def download(self) -> None:
        """Copies back what the kernel may have written."""
        for region in self._regions:
            for array in sorted(region.arrays, key=operator.attrgetter("is_writable"))[::-1]:
                assert region.memory
                offset = array.address - region.start
                if array.is_writable:
                    region.memory._read(array.pointer, offset, array.size)
                elif region.memory.read_into(bytearray(array.size), offset) != _bytes_of(array):
                    index = next(i for i, each in self._arrays.items() if each is array)
                    raise LaunchError(f"the kernel wrote to args[{index}], which is read-only")

    @contextmanager
    def _naming(self, index: int) -> Iterator[None]:
        try:
            yield
        except (TypeError, ValueError, OverflowError) as error:
            cause = f"args[{index}] does not suit {_describe(self._parameters[index])}: {error}"
            kind = next(k for k in (TypeError, ValueError, OverflowError) if isinstance(error, k))
            raise kind(cause) from None

    def _find_array(self, index: int, value: object) -> None:
        parameter = self._parameters[index]
        if isinstance(value, TensorMap):
            if parameter.bytes != lib.PTX_TENSOR_MAP_BYTES:
                raise TypeError("a tensor map needs a parameter of 128 bytes")
            value = value.array
        elif parameter.is_array or _is_number(value):
            return
        elif isinstance(value, numbers.Number):
            raise TypeError(f"{value} is not an integer or a float")
        elif parameter.bytes != 8 or lib.ptx_type_kind_of(parameter.type) == lib.PTX_TYPE_FLOAT:
            raise TypeError(f"it needs a number, not a {type(value).__name__}")
        if value is not None:
            self._arrays[index] = self._array_of(value)

    def _array_of(self, value: object) -> Array:
        if isinstance(value, DeviceMemory):
            if value.device is not self._device:
                raise ValueError("the memory is on another device")
            array = Array(value, value.address, value.size, value._shape, value._type)
        else:
            array = array_of(value)
            if not array.is_on_gpu:
                return array
            if self._device.is_cpu:
                raise ValueError("the array is on a GPU, and this device is the CPU")
        self._addresses[id(array)] = array.address
        return array

    def _upload(self, region: _Region) -> None:
        region.memory = self._device.allocate(region.end - region.start)
        region.memory._write(region.arrays[0].pointer, 0, region.memory.size)
        for array in region.arrays:
            self._addresses[id(array)] = region.memory.address + array.address - region.start

    def _pack(self, index: int, value: object) -> bytes:
        parameter, array = self._parameters[index], self._arrays.get(index)
        if array and isinstance(value, TensorMap):
            layout = value._layout(array, self._addresses[id(array)])
            made = ffi.new("char[]", lib.PTX_TENSOR_MAP_BYTES)
            self._device._call(lambda on, log: lib.ptx_encode_tensor_map(on, layout, log, made))
            return bytes(ffi.buffer(made))
        if parameter.is_array:
            return _pack_struct(value, parameter)
        if array or value is None:
            value = self._addresses[id(array)] if array else 0
        return _pack_number(value, parameter)


def _bytes_of(array: Array) -> bytes:
    return bytes(ffi.buffer(array.pointer, array.size))


def _describe(parameter: Any) -> str:
    length = f"[{parameter.bytes} bytes]" if parameter.is_array else ""
    return f".{decode(lib.ptx_modifier_name(parameter.type))} {decode(parameter.name)}{length}"
