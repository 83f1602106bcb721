"""Between Python and C: strings, numbers, enums, ownership and callbacks."""

from __future__ import annotations

import functools
import operator
import re
import threading
import weakref
from collections.abc import Callable, Iterable
from types import TracebackType
from typing import Any, TypeVar

from ._native import ffi, lib
from .enums import Linkage, Modifier, Severity, Target, TensorType, Word

W = TypeVar("W", bound=Word)
Text = str | bytes
Version = str | tuple[int, int]

# ---- Strings. Bytes that are not UTF-8 survive a round trip. ----


def encode(text: Text) -> bytes:
    if isinstance(text, str):
        return text.encode("utf-8", "surrogateescape")
    if isinstance(text, bytes | bytearray):
        return bytes(text)
    raise TypeError(f"expected str or bytes, not {type(text).__name__}")


def c_string(text: Text | None) -> Any:
    """A `const char *` that lasts as long as the result."""
    if text is None:
        return ffi.NULL
    encoded = encode(text)
    if 0 in encoded:
        raise ValueError(f"embedded null character in {text!r}")
    return ffi.new("char[]", encoded)


def c_strings(texts: str | Iterable[str]) -> list[Any]:
    return [c_string(text) for text in ([texts] if isinstance(texts, str) else texts)]


def decode(pointer: Any) -> str:
    text: bytes = ffi.string(pointer)
    return text.decode("utf-8", "surrogateescape")


def decode_optional(pointer: Any) -> str | None:
    return decode(pointer) if pointer else None


# ---- Enums ----


@functools.cache
def _members(kind: type[Word]) -> list[Any]:
    """By their C values. In most enums, 0 stands for none."""
    return [*kind] if kind in (Severity, Linkage, TensorType) else [None, *kind]


@functools.cache
def _numbers(kind: type[Word]) -> dict[str, int]:
    return {member: number for number, member in enumerate(_members(kind)) if member}


def member(kind: type[W], number: int) -> W:
    found: W = _members(kind)[number]
    return found


def optional_member(kind: type[W], number: int) -> W | None:
    return member(kind, number) if number else None


def number(kind: type[Word], word: str) -> int:
    """The C value of a member, or of its spelling."""
    if word not in _numbers(kind):
        raise ValueError(f"{word!r} is not a {kind.__name__} that libptx knows")
    return _numbers(kind)[word]


def modifier_number(word: str) -> int:
    return number(Modifier, word.removeprefix(".") if isinstance(word, str) else word)


def target_number(target: str | None) -> int:
    return 0 if target is None else number(Target, target)


def version_number(version: Version | None) -> int:
    if version is None:
        return 0
    text = ".".join(map(str, version)) if isinstance(version, tuple) else str(version)
    if not re.fullmatch(r"[1-9][0-9]?\.[0-9]", text):
        raise ValueError(f"{version!r} is not a PTX ISA version, such as '8.5'")
    return int(text[:-2]) * 100 + int(text[-1])


# ---- Structs ----


def sized(c_type: str, **members: Any) -> Any:
    """A pointer to a struct that begins with its size. It keeps no member's memory alive."""
    return ffi.new(c_type + " *", {"size": ffi.sizeof(c_type), **members})


def extents(shape: int | Iterable[int], what: str) -> list[int]:
    """The x, y and z of a number, or of up to three."""
    given = [operator.index(n) for n in (shape if isinstance(shape, Iterable) else [shape])]
    if not 1 <= len(given) <= 3 or not all(0 < n < 2**32 for n in given):
        raise ValueError(f"{what} must be one to three positive 32-bit numbers, not {shape!r}")
    return given + [1] * (3 - len(given))


class Switches:
    """An array of ptx_lint_switch, with the strings that it points to."""

    def __init__(self, enable: Iterable[str], disable: Iterable[str]) -> None:
        # So that `disable="all", enable=CODE` leaves one on, and the reverse leaves one off.
        pairs = [(c, True) for c in c_strings(enable)] + [(c, False) for c in c_strings(disable)]
        self._pairs = sorted(pairs, key=lambda pair: decode(pair[0]) != "all")
        self.members = {
            "switches": ffi.new("ptx_lint_switch[]", self._pairs),
            "switch_count": len(pairs),
        }


# ---- Ownership ----


class Handle:
    """Owns a C object, which `free(pointer)` frees once nothing refers to this.

    The collector finalizes a cycle in any order. So whatever must outlive the object belongs in
    `free`, which is kept outside the cycle, and a pointer that is asked for too late is refused.
    """

    __slots__ = ("__weakref__", "_cell")

    def __init__(self, pointer: Any, free: Callable[[Any], object]) -> None:
        self._cell = cell = [pointer]
        weakref.finalize(self, lambda: free(cell.pop())).atexit = False

    @property
    def pointer(self) -> Any:
        if not self._cell:
            raise ReferenceError("the garbage collector has freed this object")
        return self._cell[0]

    def __reduce__(self) -> Any:
        raise TypeError("this object cannot be copied or pickled")


# ---- Callbacks. One that raises, as on Ctrl-C, returns false, which stops the C call. ----

_raised: dict[int, BaseException] = {}


def _keep_exception(_: type, error: BaseException, traceback: TracebackType | None) -> None:
    _raised.setdefault(threading.get_ident(), error.with_traceback(traceback))


def take_exception() -> BaseException | None:
    """What a callback on this thread has raised, if anything."""
    return _raised.pop(threading.get_ident(), None) if _raised else None


def _write(context: Any, text: Any, length: int) -> bool:
    ffi.from_handle(context).extend(ffi.buffer(text, length))
    return True


def _on_progress(_context: Any, _progress: Any) -> bool:
    """To run any Python is enough for the handlers of signals to run."""
    return True


ffi.def_extern("ptxpy_write", False, _keep_exception)(_write)
ffi.def_extern("ptxpy_on_progress", False, _keep_exception)(_on_progress)


class Output:
    """Gathers what C gives to `writer`."""

    def __init__(self) -> None:
        self._bytes = bytearray()
        self._handle = ffi.new_handle(self._bytes)
        self.writer = (lib.ptxpy_write, self._handle)

    def take(self) -> str:
        text = self._bytes.decode("utf-8", "surrogateescape")
        self._bytes.clear()
        return text
