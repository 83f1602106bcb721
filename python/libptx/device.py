"""Devices, and memory on them."""

from __future__ import annotations

import collections
import contextlib
import functools
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from ._calls import (
    Handle,
    Output,
    Switches,
    Text,
    c_string,
    decode,
    optional_member,
    sized,
    target_number,
)
from ._native import ffi, lib
from .arrays import Array, array_of
from .diagnostics import Diagnostic, LaunchError, Log
from .enums import Target
from .module import Module, as_module

if TYPE_CHECKING:
    from .program import Program

A = TypeVar("A")


class _Turns:
    """Lets one call use a device at a time, and frees things on it only between calls.

    The collector can run within a launch's callback, where to use the device would deadlock.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._garbage: collections.deque[Callable[[], object]] = collections.deque()

    @contextlib.contextmanager
    def take(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        finally:
            self._collect()

    def free(self, call: Callable[[Handle, Any], object], device: Handle, pointer: Any) -> None:
        self._garbage.append(functools.partial(call, device, pointer))
        self._collect()

    def _collect(self) -> None:
        while self._garbage and self._lock.acquire(blocking=False):
            try:
                while self._garbage:
                    self._garbage.popleft()()
            finally:
                self._lock.release()


def _release(device: Handle, address: int) -> None:
    lib.ptx_device_release(device.pointer, address)


class Device:
    """Where kernels run: `Device.cpu()` or `Device.gpu()`. Threads may share one."""

    name: str
    arch: Target | None
    """None for a GPU that is newer than libptx."""
    is_cpu: bool
    multiprocessors: int
    max_shared_bytes: int
    """For a block, static and dynamic together."""

    def __init__(self, open: Callable[..., int], options: Any, output: Output | None) -> None:
        log, made = Log(), ffi.new("ptx_device **")
        log.require(open(options, log.pointer, made))
        self._handle = Handle(made[0], lib.ptx_device_free)
        self._turns = _Turns()
        self._output = output
        info = lib.ptx_device_describe(made[0])
        self.name, self.is_cpu = decode(info.name), bool(info.is_cpu)
        self.arch = optional_member(Target, info.arch)
        self.multiprocessors, self.max_shared_bytes = info.multiprocessors, info.max_shared_bytes

    @classmethod
    def cpu(
        cls,
        arch: str | None = None,
        *,
        check: bool = True,
        disable: Iterable[str] = (),
        jobs: int = 0,
        max_instructions: int = 0,
        stack_bytes: int = 0,
        heap_bytes: int = 0,
    ) -> Device:
        """The CPU, as the GPU `arch` or else an sm_90. It checks each run, but for the codes in
        `disable`. The numbers are the limits of `ptxtool run`, where 0 is the default. What kernels
        print goes to sys.stdout."""
        output, switches = Output(), Switches((), disable)
        options = sized("ptx_cpu_options", arch=target_number(arch), jobs=jobs, **switches.members)
        options.max_instructions, options.unchecked = max_instructions, not check
        options.stack_bytes, options.heap_bytes = stack_bytes, heap_bytes
        options.output, options.on_progress = output.writer, lib.ptxpy_on_progress
        return cls(lib.ptx_device_open_cpu, options, output)

    @classmethod
    def gpu(cls, ordinal: int = 0, *, driver: str | None = None) -> Device:
        """The GPU of the thread's current context, or else that one. `driver` is the path of a
        libcuda. Raises NoDeviceError."""
        path = c_string(driver)
        options = sized("ptx_device_options", ordinal=ordinal, driver_path=path)
        return cls(lib.ptx_device_open, options, None)

    def load(self, module: Module | Text) -> Program:
        """Validates and loads a module. Raises InvalidError."""
        from .program import Program  # Which needs this module for a launch's arguments.

        return Program(self, as_module(module))

    def allocate(self, size: int) -> DeviceMemory:
        """Bytes that are not cleared. A checked run reports a use of those never written."""
        address = ffi.new("ptx_device_address *")
        self._call(lambda device, log: lib.ptx_device_allocate(device, size, log, address))
        return DeviceMemory(self, address[0], size, self._own(address[0], _release))

    def upload(self, array: object) -> DeviceMemory:
        """A copy of an array, which stays on the device between launches."""
        source = _on_host(array)
        memory = self.allocate(source.size)
        memory._write(source.pointer, 0, source.size)
        memory._shape, memory._type = source.shape, source.type
        return memory

    def __repr__(self) -> str:
        return f"<Device {self.name}>"

    def _own(self, pointer: Any, free: Callable[[Handle, Any], object]) -> Handle:
        """A handle for what must be freed before the device is."""
        return Handle(pointer, functools.partial(self._turns.free, free, self._handle))

    def _call(self, call: Callable[[Any, Any], int]) -> list[Diagnostic]:
        """Makes a C call, which is given the device and a list of diagnostics."""
        log = Log()
        with self._turns.take():
            status = call(self._handle.pointer, log.pointer)
            printed = self._output.take() if self._output else ""
        try:
            return log.require(status, LaunchError)
        finally:
            if printed:
                sys.stdout.write(printed.encode(errors="replace").decode())


def _on_host(array: object) -> Array:
    found = array_of(array)
    if found.is_on_gpu:
        raise ValueError("the array must be in the host's memory")
    return found


class DeviceMemory:
    """Bytes on a device, to pass to kernels as a pointer. They are freed with this object."""

    device: Device
    address: int
    size: int

    def __init__(self, device: Device, address: int, size: int, owner: Handle) -> None:
        self.device, self.address, self.size = device, address, size
        self._owner = owner
        self._shape: tuple[int, ...] = (size,)
        self._type = "u8"

    def write(self, array: object, offset: int = 0) -> None:
        """Copies an array here, from `offset` bytes on."""
        source = _on_host(array)
        self._write(source.pointer, offset, source.size)

    def read_into(self, array: A, offset: int = 0) -> A:
        """Fills an array from here, from `offset` bytes on, and gives it back."""
        target = _on_host(array)
        if not target.is_writable:
            raise ValueError("the array is read-only")
        self._read(target.pointer, offset, target.size)
        return array

    def read(self) -> bytearray:
        """A copy of all the bytes."""
        return self.read_into(bytearray(self.size))

    def __repr__(self) -> str:
        return f"<DeviceMemory of {self.size} bytes at {self.address:#x}>"

    def _at(self, offset: int, size: int) -> int:
        if not 0 <= offset <= self.size - size:
            raise ValueError(f"{size} bytes at offset {offset} do not fit in {self.size}")
        return self.address + offset if self._owner.pointer else 0

    def _write(self, pointer: Any, offset: int, size: int) -> None:
        to = self._at(offset, size)
        self.device._call(lambda device, log: lib.ptx_device_write(device, to, pointer, size, log))

    def _read(self, pointer: Any, offset: int, size: int) -> None:
        at = self._at(offset, size)
        self.device._call(lambda device, log: lib.ptx_device_read(device, pointer, at, size, log))
