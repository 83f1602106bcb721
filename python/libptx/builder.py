"""Building PTX from Python."""

from __future__ import annotations

import ast
import contextlib
import functools
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from types import FrameType
from typing import TYPE_CHECKING, Any, TypeVar

from ._calls import (
    Version,
    c_string,
    extents,
    modifier_number,
    number,
    sized,
    target_number,
    version_number,
)
from ._native import ffi, lib
from .diagnostics import Diagnostic, Error, InvalidError, Log
from .enums import Directive, Linkage
from .model import Node
from .values import Argument, Value, axis_number, integer_struct, struct_of, structs_of

if TYPE_CHECKING:
    from .module import Module

B = TypeVar("B", bound="Builder")
_interned = functools.lru_cache(maxsize=4096)(c_string)


@functools.lru_cache(maxsize=4096)
def _integer_bytes(value: int) -> bytes:
    struct = integer_struct(value)
    return bytes(ffi.buffer(ffi.addressof(struct)))


def _caller() -> FrameType:
    frame = sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    return frame


def _raise_at_its_line(error: Error) -> None:
    """Ends the traceback at the call that built the faulty statement, which has long returned."""
    places = [d.location for d in error.diagnostics if d.severity == "error"]
    if not places or not places[0].file or not places[0].line or places[0].column:
        raise error
    tree = ast.parse("raise error")
    for node in ast.walk(tree.body[0]):
        vars(node).update(lineno=places[0].line, end_lineno=places[0].line)
        vars(node).update(col_offset=-1, end_col_offset=-1)
    exec(compile(tree, places[0].file, "exec"), {"error": error})


class _Block:
    """Makes the C call that ends a block, when its `with` does."""

    def __init__(self, builder: Builder, end: Callable[..., None], value: Any = None) -> None:
        self._builder, self._end, self._value = builder, end, value

    def __enter__(self) -> Any:
        return self._value

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with contextlib.suppress(Error) if kind else contextlib.nullcontext():
            self._builder._call(self._end)


class Builder:
    """Builds a module, declares its registers, writes the lowest header that fits and validates it.

    `with Builder() as b:` finishes at the end of the block, and `b.module` is the result. A mistake
    raises InvalidError at the line that made it: at once, or at the finish if it takes the
    validator to tell. Every call after one raises it again. One thread may use a builder at a time.
    """

    module: Module
    diagnostics: list[Diagnostic]
    """The validator's warnings, after the finish."""

    def __init__(
        self,
        target: str | None = None,
        version: Version | None = None,
        *,
        relocatable: bool = False,
        validate: bool = True,
        _module: Module | None = None,
    ) -> None:
        from .module import Module  # Which needs this class for its editor.

        self.module = _module or Module._empty()
        self.diagnostics = []
        self._log = self.module._builder_log = Log()
        self._cell = self.module._handle._cell
        self._is_finished = False
        validation = sized("ptx_validate_options", relocatable=relocatable)
        options = sized("ptx_builder_options", validation=validation, skip_validation=not validate)
        options.target, options.version = target_number(target), version_number(version)
        made = ffi.new("ptx_builder **")
        module = self.module._handle.pointer
        self._log.require(lib.ptx_builder_new(module, options, self._log.pointer, made))
        self._address = made[0]

    def finish(self) -> Module:
        """Completes and validates the module."""
        if not self._is_finished:
            status = lib.ptx_builder_finish(self._pointer)
            self._is_finished = True
            self._finish_status = status
        try:
            self.diagnostics = self._log.require(self._finish_status, InvalidError)
        except Error as error:
            _raise_at_its_line(error.with_traceback(None))
        return self.module

    def __enter__(self: B) -> B:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with contextlib.suppress(Error) if kind else contextlib.nullcontext():
            self.finish()

    # ---- Functions ----

    def entry(self, name: str, *, block: Any = None) -> AbstractContextManager[Value]:
        """`with b.entry(name):` holds a kernel. `block` is its .reqntid: up to three numbers."""
        value = self._make(lib.ptx_begin_entry, c_string(name))
        if block is not None:
            self.function_directive("reqntid", *extents(block, "block"))
        return _Block(self, lib.ptx_end_function, value)

    def func(
        self, name: str | None = None, *, result: str | None = None, linkage: str = "internal"
    ) -> AbstractContextManager[Value]:
        """`with b.func(name) as f:` holds a func. Within another function, it goes before that."""
        kind = lib.PTX_FUNCTION_FUNC
        value = self._make(lib.ptx_begin_function, kind, number(Linkage, linkage), c_string(name))
        if result:
            self._call(lib.ptx_new_result, modifier_number(result))
        return _Block(self, lib.ptx_end_function, value)

    def declare_func(
        self, name: str, *parameters: str, result: str | None = None, linkage: str = "extern"
    ) -> Value:
        """Declares a func by the types of its parameters."""
        types = [modifier_number(each) for each in parameters]
        heading = lib.PTX_FUNCTION_FUNC, number(Linkage, linkage), c_string(name)
        returned = modifier_number(result) if result else 0
        return self._make(lib.ptx_declare_function, *heading, returned, types, len(types))

    def parameter(self, type: str, name: str | None = None) -> Value:
        """Adds a scalar parameter to the current function, and gives a register that holds it."""
        return self._make(lib.ptx_new_parameter, modifier_number(type), c_string(name))

    def struct_parameter(self, size: int, align: int, name: str | None = None) -> Value:
        """Adds a parameter of `size` bytes, such as a tensor map, and gives its name."""
        shape = ffi.new("uint64_t[]", [size])
        variable = sized("ptx_variable", space=lib.PTX_PARAM, type=lib.PTX_B8, align=align)
        variable.rank, variable.dimensions = 1, shape
        return self._make(lib.ptx_declare_parameter, c_string(name), variable)

    def function_directive(self, name: str, *operands: Argument) -> None:
        """Adds a directive such as "maxntid" to the heading of the current function."""
        self._emit_directive(lib.ptx_emit_function_directive, name, operands)

    # ---- Registers, variables and labels ----

    def register(self, type: str) -> Value:
        """A fresh register, for the whole of the current function."""
        return self._make(lib.ptx_new_register, modifier_number(type))

    def registers(self, type: str, count: int) -> tuple[Value, ...]:
        """Several, which as an operand make a vector."""
        return tuple(self.register(type) for _ in range(count))

    def constant(self, type: str, value: float) -> Value:
        """A literal of that type. A plain number takes the type of the place where it goes."""
        self._locate()
        return self._checked(lib.ptx_constant(modifier_number(type), struct_of(self, value)))

    def array(
        self,
        space: str,
        type: str,
        contents: int | Sequence[Argument] | None,
        name: str | None = None,
        *,
        align: int = 0,
    ) -> Value:
        """Declares an array from its length or its initial values. One that is "global", "const" or
        "shared" is the whole module's, and a shared one of length None is the dynamic memory."""
        length = len(contents) if isinstance(contents, Sequence) else contents
        shape = modifier_number(type), lib.PTX_UNSIZED if length is None else length, align
        array = self._make(lib.ptx_declare_array, c_string(name), modifier_number(space), *shape)
        if isinstance(contents, Sequence):
            self._call(lib.ptx_set_initializer, array._struct, struct_of(self, tuple(contents)))
        return array

    def shared(self, type: str, length: int, name: str | None = None, *, align: int = 0) -> Value:
        """Declares a .shared array that belongs to the current function."""
        element = modifier_number(type)
        return self._make(lib.ptx_declare_shared, c_string(name), element, length, align)

    def label(self, name: str | None = None) -> Value:
        """A label to branch to, before or after `place` places it."""
        return self._make(lib.ptx_new_label, c_string(name))

    def place(self, label: Value) -> None:
        """Puts a label here."""
        self._call(lib.ptx_emit_label, struct_of(self, label))

    # ---- Statements ----

    def emit(self, mnemonic: str, *operands: Argument, guard: Argument = None) -> None:
        """Adds an instruction: `b.emit("ld.global.v2.f32", (x, y), [p + 8], guard=~done)`.

        A number is a literal, a string such as "%tid.x" is a special register or a name at module
        scope, a list is an address, a tuple is a vector, and None is the sink.
        """
        # This is the hot path, so it makes one call to C for plain registers and integers.
        packed = b""
        for each in operands:
            if type(each) is Value:
                packed += each._bytes
            elif type(each) is int:
                packed += _integer_bytes(each)
            else:
                self._locate()
                packed += Value(self, struct_of(self, each))._bytes
        if guard is not None:
            self._guard(guard)
        frame = sys._getframe(1)
        b = self._address if self._cell and not self._is_finished else self._pointer
        file = _interned(frame.f_code.co_filename)
        status = lib.ptxpy_emit(b, file, frame.f_lineno, _interned(mnemonic), packed, len(operands))
        if status:
            self._log.require(status, InvalidError)

    def asm(self, text: str, *operands: Argument, guard: Argument = None) -> None:
        """Adds statements written as PTX, in which %0, %1 ... stand for the operands."""
        values = self._structs(operands)
        self._call(lib.ptx_emit_text, c_string(text), values, len(values), guard=guard)

    def directive(self, name: str, *operands: Argument) -> None:
        """Adds a directive, such as "pragma". Here a string is a string."""
        self._emit_directive(lib.ptx_emit_directive, name, operands)

    def loc(self, file: str, line: int, column: int = 0) -> None:
        """Says which line of your user's source the next instructions come from."""
        self._call(lib.ptx_emit_loc, c_string(file), line, column)

    def comment(self, text: str) -> None:
        """Adds a comment for each line of the text."""
        self._call(lib.ptx_emit_comment, c_string(text))

    def select(self, d: Value, predicate: Argument, if_true: Argument, if_false: Argument) -> None:
        """d = if_true if predicate else if_false"""
        self._call(lib.ptx_emit_select, *self._structs([d, predicate, if_true, if_false]))

    def convert(self, to: str, source: str, value: Argument) -> Value:
        """A fresh register with a value of the type `source` cast to the type `to`, as in C."""
        d = self.register(to)
        converted = modifier_number(source), struct_of(self, value)
        self._call(lib.ptx_emit_convert, modifier_number(to), d._struct, *converted)
        return d

    def thread_index(self, axis: str = "x", type: str = "u32") -> Value:
        """A fresh register with %ctaid * %ntid + %tid."""
        d = self.register(type)
        self._call(lib.ptx_emit_thread_index, d._struct, axis_number(axis))
        return d

    def address(self, memory: Argument, type: str = "u64") -> Value:
        """A fresh register with the address of a variable or an element, in its own space."""
        d = self.register(type)
        self._call(lib.ptx_emit_address, d._struct, struct_of(self, memory))
        return d

    def generic_address(self, memory: Argument, space: str | None = None) -> Value:
        """Likewise its generic address. `space` is the one that a register's address is in."""
        d, known = self.register("u64"), modifier_number(space) if space else 0
        self._call(lib.ptx_emit_generic_address, d._struct, struct_of(self, memory), known)
        return d

    def call(
        self, func: Argument, *arguments: Argument, result: Argument = None, guard: Argument = None
    ) -> None:
        """Calls a func, and puts what it returns in `result`. A tuple is a struct."""
        callee, *values = self._structs([func, *arguments])
        d = self._optional(result)
        self._call(lib.ptx_emit_call, d, callee, values, len(values), guard=guard)

    def printf(self, format: str, *arguments: Argument, guard: Argument = None) -> None:
        """Calls the device's printf, with arguments that are checked against the format."""
        values = self._structs(arguments)
        self._call(lib.ptx_emit_printf, c_string(format), values, len(values), guard=guard)

    # ---- Control flow ----

    def if_(self, predicate: Argument) -> AbstractContextManager[None]:
        """`with b.if_(p):` holds code that runs where p is true. See `else_`."""
        self._call(lib.ptx_begin_if, *self._structs([predicate]))
        return _Block(self, lib.ptx_end_if)

    def else_(self) -> None:
        """Within `with b.if_(p):`, begins the code that runs where p is false."""
        self._call(lib.ptx_begin_else)

    def for_(
        self, first: Argument, limit: Argument, step: Argument = 1, *, type: str = "s32"
    ) -> AbstractContextManager[Value]:
        """`with b.for_(0, n) as i:` counts as `range` does, in a fresh register."""
        counter = self.register(type)
        self._call(lib.ptx_begin_for, *self._structs([counter, first, limit, step]))
        return _Block(self, lib.ptx_end_loop, counter)

    def loop(self) -> AbstractContextManager[None]:
        """`with b.loop():` repeats until `break_` leaves it."""
        self._call(lib.ptx_begin_loop)
        return _Block(self, lib.ptx_end_loop)

    def break_(self, *, guard: Argument = None) -> None:
        """Leaves the innermost loop."""
        self._call(lib.ptx_emit_break, guard=guard)

    def continue_(self, *, guard: Argument = None) -> None:
        """Goes to the next iteration of the innermost loop."""
        self._call(lib.ptx_emit_continue, guard=guard)

    def return_(self, value: Argument = None, *, guard: Argument = None) -> None:
        """Sets the result of the current function, if one is given, and returns."""
        self._call(lib.ptx_emit_return, self._optional(value), guard=guard)

    def block(self) -> AbstractContextManager[None]:
        """`with b.block():` is a scope between braces."""
        self._call(lib.ptx_begin_block)
        return _Block(self, lib.ptx_end_block)

    # ---- Calls to C ----

    @property
    def _pointer(self) -> Any:
        if self._is_finished:
            raise Error("this builder has finished: edit its module with Module.edit")
        return self.module._handle.pointer and self._address

    def _own(self, part: Node) -> Any:
        if part._module is not self.module._handle:
            raise ValueError(f"{part!r} belongs to another module")
        return part._pointer

    def _locate(self) -> Any:
        frame = _caller()
        file = _interned(frame.f_code.co_filename)
        return lib.ptx_builder_locate(self._pointer, file, frame.f_lineno)

    def _require(self) -> None:
        if status := lib.ptx_builder_status(self._pointer):
            self._log.require(status, InvalidError)

    def _checked(self, struct: Any) -> Value:
        self._require()
        return Value(self, struct)

    def _make(self, call: Callable[..., Any], *arguments: Any) -> Value:
        return self._checked(call(self._locate(), *arguments))

    def _call(self, call: Callable[..., Any], *arguments: Any, guard: Argument = None) -> None:
        if guard is not None:
            self._guard(guard)
        call(self._locate(), *arguments)
        self._require()

    def _guard(self, guard: Argument) -> None:
        lib.ptx_guard_next(self._locate(), struct_of(self, guard))

    def _structs(self, values: Sequence[Argument]) -> list[Any]:
        self._locate()
        return structs_of(self, values)

    def _optional(self, value: Argument) -> Any:
        return lib.ptx_no_value() if value is None else self._structs([value])[0]

    def _emit_directive(self, call: Any, name: str, operands: Sequence[Argument]) -> None:
        b = self._locate()
        values = [
            lib.ptx_string(b, c_string(each)) if isinstance(each, str) else struct_of(self, each)
            for each in operands
        ]
        self._call(call, number(Directive, name.removeprefix(".")), values, len(values))
