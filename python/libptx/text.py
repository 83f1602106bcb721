"""One call for each thing that is done with PTX text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ._calls import Output, Text, Version, c_string, encode, target_number
from ._native import ffi, lib
from .device import Device
from .diagnostics import Diagnostic, Log
from .module import Module, as_module, reading, validation
from .program import Shape


def check(
    text: Text,
    arch: str | None = None,
    *,
    name: str | None = None,
    max_version: Version | None = None,
    relocatable: bool = False,
) -> list[Diagnostic]:
    """ptxas's verdict: the module assembles unless the severity of a diagnostic is "error".

    `arch` is the GPU, such as "sm_90"; without it the module is judged by its own header. `name` is
    for diagnostics, `max_version` is the newest ISA that the driver takes, and with `relocatable`
    externs may stay unresolved.
    """
    log, options = Log(), validation(arch, max_version, relocatable)
    encoded, file_name = encode(text), c_string(name)
    status = lib.ptx_check(encoded, len(encoded), reading(file_name), options, log.pointer)
    return log.verdict(status)


def lint(
    text: Text,
    arch: str | None = None,
    *,
    name: str | None = None,
    relocatable: bool = False,
    enable: Iterable[str] = (),
    disable: Iterable[str] = (),
) -> list[Diagnostic]:
    """What `check` gives, and for a valid module the likely bugs that ptxas lets through. `enable`
    and `disable` take the codes of rules, or "all"."""
    module = Module(text, name=name, partial=True)
    found = module.diagnostics + module.check(arch, relocatable=relocatable)
    if all(each.severity != "error" for each in found):
        found += module.lint(enable=enable, disable=disable)
    return sorted(found, key=lambda each: each.location.offset)


def format(text: Text, *, compact: bool = False) -> str:
    """The module in the style of `ptxtool fmt`. Syntax errors raise InvalidError."""
    log, encoded, output = Log(), encode(text), Output()
    log.require(
        lib.ptx_format(encoded, len(encoded), ffi.NULL, compact, log.pointer, output.writer)
    )
    return output.take()


def run(
    text: Module | Text,
    kernel: str | None = None,
    grid: Shape = 1,
    block: Shape | None = None,
    args: Sequence[object] = (),
    *,
    shared: int = 0,
    cluster: Shape | None = None,
    cooperative: bool = False,
    arch: str | None = None,
    check: bool = True,
    disable: Iterable[str] = (),
) -> list[Diagnostic]:
    """Runs a kernel on the CPU, and checks it for races and bad accesses.

    Arrays are changed in place, and numbers are typed by the signature: see `Kernel.launch`. The
    kernel need not be named if it is the only one. `arch` is by default the module's target. Raises
    InvalidError or LaunchError, which carry the diagnostics, and else gives any warnings and notes.
    """
    module = as_module(text)
    if arch is None:
        is_modern = lib.ptx_target_number(target_number(module.target)) >= 70
        arch = module.target if is_modern else "sm_70"
    program = Device.cpu(arch, check=check, disable=disable).load(module)
    found = program.kernel(kernel).launch(
        grid, block, args, shared=shared, cluster=cluster, cooperative=cooperative
    )
    return module.diagnostics + program.diagnostics + found
