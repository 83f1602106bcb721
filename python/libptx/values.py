"""The operands that a builder takes."""

from __future__ import annotations

import numbers
import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

from ._calls import c_string, optional_member
from ._native import ffi, lib
from .enums import Modifier
from .model import Function, Operand, Symbol

if TYPE_CHECKING:
    from .builder import Builder

Argument: TypeAlias = (
    "Value | int | float | str | Operand | Symbol | Function | Sequence[Argument] | None"
)
"""A number is a literal, a string such as "%tid.x" is a special register or a name at module
scope, a list is an address, a tuple is a vector, and None is the sink."""


class Value:
    """A register, a variable, a label, a function or any other operand of one builder.

    No operator emits code: `p + 8` is a name with an offset, as in the address `[p + 8]`; `~p` is
    !p; `d | p` is a pair of destinations; and `table[i]` is an element.
    """

    __slots__ = ("_builder", "_bytes", "_struct")

    def __init__(self, builder: Builder, struct: Any) -> None:
        self._builder = builder  # So that no later builder takes this for its own.
        self._struct = struct
        self._bytes: bytes = ffi.buffer(ffi.addressof(struct))[:]

    @property
    def type(self) -> Modifier | None:
        """The declared type of the register or variable that it names."""
        return optional_member(Modifier, lib.ptx_value_type(self._builder._pointer, self._struct))

    def __add__(self, offset: int) -> Value:
        if not isinstance(offset, numbers.Integral):
            raise TypeError("only a number can be an offset: emit an add to add two registers")
        return self._builder._make(lib.ptx_plus, self._struct, int(offset))

    def __sub__(self, offset: int) -> Value:
        return self + -offset

    def __invert__(self) -> Value:
        return Value(self._builder, lib.ptx_not(self._struct))

    def __or__(self, other: Value | None) -> Value:
        return self._builder._make(lib.ptx_pair, self._struct, struct_of(self._builder, other))

    def __getitem__(self, index: Value | int) -> Value:
        items = structs_of(self._builder, [self, index])
        return self._builder._make(lib.ptx_compound, lib.PTX_OPERAND_ELEMENT, items, 2)

    def __iter__(self) -> NoReturn:
        raise TypeError("a Value is not iterable")

    def __bool__(self) -> NoReturn:
        raise TypeError("a Value is known only when the kernel runs: use `with b.if_(p):`")


def axis_number(axis: str) -> int:
    if axis not in ("x", "y", "z", "w"):
        raise ValueError(f"{axis!r} is not x, y, z or w")
    return int(getattr(lib, f"PTX_SELECTOR_{axis.upper()}"))


def integer_struct(value: int) -> Any:
    if not -(2**63) <= value < 2**64:
        raise OverflowError(f"{value} does not fit in 64 bits")
    return lib.ptx_int(value) if value < 2**63 else lib.ptx_uint(value)


def _named(b: Any, name: str) -> Any:
    stem, _, axis = name.partition(".")
    if special := lib.ptx_special_register_named(c_string(stem)):
        return lib.ptx_special(b, special, axis_number(axis) if axis else 0)
    return lib.ptx_named(b, c_string(name))


def _part(builder: Builder, part: Operand | Symbol | Function) -> Any:
    if isinstance(part, Operand):
        return lib.ptx_operand_value(builder._pointer, builder._own(part))
    symbol = part.symbol if isinstance(part, Function) else part
    return lib.ptx_symbol_value(builder._pointer, builder._own(symbol))


def struct_of(builder: Builder, value: Argument) -> Any:
    """The ptx_value of any argument. A failure sticks in the builder."""
    b = builder._pointer
    if isinstance(value, Value):
        return value._struct
    if isinstance(value, numbers.Integral):
        return integer_struct(operator.index(value))
    if isinstance(value, numbers.Real):
        return lib.ptx_double(float(value))
    if isinstance(value, str):
        return _named(b, value)
    if isinstance(value, list) and len(value) == 1:
        return lib.ptx_at(b, struct_of(builder, value[0]), 0)
    if isinstance(value, list | tuple):
        kind = lib.PTX_OPERAND_TUPLE if isinstance(value, list) else lib.PTX_OPERAND_VECTOR
        return lib.ptx_compound(b, kind, structs_of(builder, value), len(value))
    if isinstance(value, Operand | Symbol | Function):
        return _part(builder, value)
    if value is None:
        return lib.ptx_sink()
    raise TypeError(f"a {type(value).__name__} cannot be an operand")


def structs_of(builder: Builder, values: Sequence[Argument]) -> list[Any]:
    return [struct_of(builder, value) for value in values]
