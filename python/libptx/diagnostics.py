"""Errors, warnings and notes, and the exceptions that carry them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ._calls import Output, decode, decode_optional, member, take_exception
from ._native import ffi, lib
from .enums import Severity


@dataclass(frozen=True, slots=True)
class Location:
    """A place in PTX text, or in the program that built the code. What is unknown is None or 0."""

    file: str | None
    line: int
    """From 1, after any #line markers."""
    column: int
    """From 1, in bytes of UTF-8, as `offset` and `length` are."""
    offset: int
    length: int

    @property
    def end(self) -> int:
        """The offset just past it."""
        return self.offset + self.length


@dataclass(frozen=True, slots=True)
class Replacement:
    """Text to put in the place of the bytes at `location`."""

    location: Location
    text: str


@dataclass(frozen=True, slots=True, repr=False)
class Diagnostic:
    """One finding. Its `str` is the text that ptxtool prints, with the line and a caret."""

    severity: Severity
    """Equal to "error", "warning" or "note"."""
    code: str
    """Stable, such as "operand-type". `libptx.explain` knows each."""
    message: str
    location: Location
    help: str | None
    function: str | None
    source: Location | None
    """The original source line, where a .loc names one."""
    notes: tuple[Diagnostic, ...]
    fix: tuple[Replacement, ...]
    """Replacements that together do what `help` says, where a program can."""
    text: str = field(compare=False)

    @property
    def line(self) -> int:
        """From 1, or 0 where there is no place."""
        return self.location.line

    @property
    def column(self) -> int:
        """From 1, in bytes."""
        return self.location.column

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<{self.severity} at {self.line}:{self.column}: {self.message} [{self.code}]>"


class Error(Exception):
    """The base of libptx's own exceptions. Its `str` is the text of its `diagnostics`."""

    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = list(diagnostics)


class InvalidError(Error):
    """The PTX has errors, or a builder was asked for something that it cannot build."""


class LaunchError(Error):
    """A launch was refused, or the kernel faulted, or a checked run found errors."""


class NoDeviceError(Error):
    """There is no usable CUDA driver, or no GPU."""


_ERRORS: dict[int, type[Error]] = {
    lib.PTX_ERROR_INVALID: InvalidError,
    lib.PTX_ERROR_NO_DRIVER: NoDeviceError,
    lib.PTX_ERROR_NO_DEVICE: NoDeviceError,
}


def location_of(place: Any) -> Location:
    return Location(
        decode_optional(place.file), place.line, place.column, place.offset, place.length
    )


def _diagnostic_of(found: Any) -> Diagnostic:
    fix = (found.fix[i] for i in range(found.fix_count))
    return Diagnostic(
        member(Severity, found.severity),
        decode(found.code),
        decode(found.message),
        location_of(found.location),
        decode_optional(found.help),
        decode_optional(found.function),
        location_of(found.source) if found.source.line else None,
        tuple(_diagnostic_of(found.notes[i]) for i in range(found.note_count)),
        tuple(Replacement(location_of(each.location), decode(each.text)) for each in fix),
        written(lib.ptx_print_diagnostic, found, ffi.NULL).rstrip("\n"),
    )


def raise_for(
    status: int, diagnostics: Sequence[Diagnostic] = (), otherwise: type[Error] = Error
) -> None:
    """Raises what a callback raised, or else the exception for a status other than PTX_OK."""
    if error := take_exception():
        raise error
    if status == lib.PTX_ERROR_MEMORY:
        raise MemoryError("\n".join(map(str, diagnostics)))
    if status:
        message = "\n".join(map(str, diagnostics)) or decode(lib.ptx_status_message(status))
        raise _ERRORS.get(status, otherwise)(message, diagnostics)


def written(call: Callable[..., int], *arguments: Any) -> str:
    """The text that a C call gives to the writer that is its last parameter."""
    output = Output()
    raise_for(call(*arguments, output.writer))
    return output.take()


class Log:
    """A C list of diagnostics, for calls to append to."""

    __slots__ = ("pointer",)

    def __init__(self, limit: int | None = None) -> None:
        made = ffi.new("ptx_diagnostics **")
        if lib.ptx_diagnostics_new(ffi.NULL, made):
            raise MemoryError
        self.pointer = ffi.gc(made[0], lib.ptx_diagnostics_free)
        if limit is not None:
            lib.ptx_diagnostics_set_limit(self.pointer, limit)

    def diagnostics(self) -> list[Diagnostic]:
        count = lib.ptx_diagnostics_count(self.pointer)
        return [_diagnostic_of(lib.ptx_diagnostics_at(self.pointer, i)) for i in range(count)]

    def verdict(self, status: int) -> list[Diagnostic]:
        """The diagnostics of a call for which invalid PTX is an answer, in the text's order."""
        if status > lib.PTX_ERROR_INVALID:
            self.require(status)
        if not lib.ptx_diagnostics_count(self.pointer):
            return []
        lib.ptx_diagnostics_sort(self.pointer)
        return self.diagnostics()

    def require(self, status: int, otherwise: type[Error] = Error) -> list[Diagnostic]:
        """The diagnostics of a call that must succeed."""
        interruption = take_exception()  # Printing the diagnostics would raise it too soon.
        diagnostics = self.diagnostics()
        if interruption:
            if diagnostics and hasattr(interruption, "add_note"):
                interruption.add_note("\n".join(map(str, diagnostics)))
            raise interruption
        raise_for(status, diagnostics, otherwise)
        return diagnostics
