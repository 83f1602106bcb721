"""Modules that are loaded on a device, and their kernels."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ._calls import Handle, c_string, decode, extents, sized
from ._native import ffi, lib
from .arguments import Arguments
from .device import Device, DeviceMemory
from .diagnostics import Diagnostic, LaunchError
from .module import Module

Shape = int | Sequence[int]
"""A number, or up to three: x, y and z."""


def _unload(_device: Handle, program: Any) -> None:
    lib.ptx_program_free(program)


class Program:
    """A module on a device, which `Device.load` makes. Its variables last between launches."""

    device: Device
    diagnostics: list[Diagnostic]
    """The warnings of loading it."""

    def __init__(self, device: Device, module: Module) -> None:
        made, source = ffi.new("ptx_program **"), module._handle
        self.device = device
        self.diagnostics = device._call(lambda on, log: lib.ptx_load(on, source.pointer, log, made))
        self._handle = device._own(made[0], _unload)
        symbols = (symbol for statement in module.statements if (symbol := statement.symbol))
        self._sizes = {s.name: found.bytes for s in symbols if (found := s.definition.variable)}

    @property
    def kernels(self) -> list[Kernel]:
        """Its entries, in order."""
        program = self._handle.pointer
        count = lib.ptx_program_kernel_count(program)
        return [Kernel(self, lib.ptx_program_kernel_at(program, i)) for i in range(count)]

    def kernel(self, name: str | None = None) -> Kernel:
        """The entry with that name, or the only one. Raises LaunchError if there is no such."""
        if found := lib.ptx_program_find_kernel(self._handle.pointer, c_string(name)):
            return Kernel(self, found)
        kernels = self.kernels
        if name is None and len(kernels) == 1:
            return kernels[0]
        cause = "the kernel must be named" if name is None else f"no kernel is named {name!r}"
        raise LaunchError(f"{cause}: the module has {[kernel.name for kernel in kernels]}")

    def variable(self, name: str) -> DeviceMemory:
        """A .global or .const variable. Raises KeyError if there is none."""
        address, program = ffi.new("ptx_device_address *"), self._handle.pointer
        if lib.ptx_program_find_variable(program, c_string(name), ffi.NULL, address):
            raise KeyError(name)
        return DeviceMemory(self.device, address[0], self._sizes[name], self._handle)


class Kernel:
    """An entry of a program."""

    program: Program
    name: str
    registers: int
    """For each thread. On the CPU it is an estimate."""
    shared_bytes: int
    """Static, for each block."""
    max_threads: int
    """The largest block that can launch."""

    def __init__(self, program: Program, kernel: Any) -> None:
        self.program, self._signature = program, kernel.signature
        self.name, self.registers = decode(kernel.signature.name), kernel.registers
        self.shared_bytes, self.max_threads = kernel.shared_bytes, kernel.max_threads

    def launch(
        self,
        grid: Shape = 1,
        block: Shape | None = None,
        args: Sequence[object] = (),
        *,
        shared: int = 0,
        cluster: Shape | None = None,
        cooperative: bool = False,
    ) -> list[Diagnostic]:
        """Runs the kernel to its end, and gives any warnings and notes. Raises LaunchError.

        `block` is by default the kernel's .reqntid, and `shared` is the dynamic shared memory.
        A number takes its parameter's type. A pointer is an array, DeviceMemory or None. An array
        of the host's is copied to the device and back, unless the kernel faults. A struct is any
        buffer of its size, or a TensorMap. On the CPU, Ctrl-C stops the run.
        """
        device, program = self.program.device, self.program._handle.pointer
        config = sized("ptx_launch_config", grid=extents(grid, "grid"), block=self._block(block))
        config.dynamic_shared_bytes, config.cooperative = shared, cooperative
        if cluster is not None:
            config.cluster = extents(cluster, "cluster")
        arguments, name = Arguments(device, self._signature, list(args)), self._signature.name
        status = lib.PTX_ERROR_DRIVER

        def run(on: Any, log: Any) -> int:
            nonlocal status
            status = lib.ptx_launch(program, name, config, arguments.array, len(args), log)
            status = status or lib.ptx_device_synchronize(on, log)
            return int(status)

        try:
            return device._call(run)
        finally:
            if status in (lib.PTX_OK, lib.PTX_ERROR_FINDINGS):
                arguments.download()

    def _block(self, block: Shape | None) -> Any:
        if block is not None:
            return extents(block, "block")
        if not self._signature.required_block.x:
            raise TypeError(f"{self.name} has no .reqntid, so `block` is needed")
        return self._signature.required_block

    def __repr__(self) -> str:
        return f"<Kernel {self.name}>"
