"""Modules: reading, checking, printing, editing and linking."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ._calls import (
    Handle,
    Switches,
    Text,
    Version,
    c_string,
    c_strings,
    encode,
    number,
    optional_member,
    sized,
    target_number,
    version_number,
)
from ._native import ffi, lib
from .builder import Builder
from .diagnostics import Diagnostic, InvalidError, Log, raise_for, written
from .enums import Linkage, Target
from .model import Function, Statement, Symbol, statements_from


def reading(file_name: Any) -> Any:
    """The options for reading. The caller keeps the C string alive."""
    return sized("ptx_read_options", file_name=file_name) if file_name else ffi.NULL


def validation(arch: str | None, max_version: Version | None, relocatable: bool) -> Any:
    if arch is None and max_version is None and not relocatable:
        return ffi.NULL
    options = sized("ptx_validate_options", arch=target_number(arch), relocatable=relocatable)
    options.max_version = version_number(max_version)
    return options


class Module:
    """A PTX module. It may hold invalid code: only `check` says that it does not.

    Syntax errors raise InvalidError. With `partial` they do not: the module then holds what could
    be read, which can be walked and checked but not printed. `name` is for diagnostics, and `limit`
    is the most of each severity that a call gives. Threads may share a module that nobody edits.
    """

    diagnostics: list[Diagnostic]
    """What reading or linking it found."""

    def __init__(
        self,
        text: Text,
        *,
        name: str | None = None,
        partial: bool = False,
        limit: int | None = None,
    ) -> None:
        log, encoded, made = Log(limit), encode(text), ffi.new("ptx_module **")
        file_name = c_string(name)
        status = lib.ptx_read(encoded, len(encoded), reading(file_name), log.pointer, made)
        if not made[0]:
            log.require(status)
        self._adopt(made[0])
        self._limit = limit
        self.diagnostics = log.verdict(status) if partial else log.require(status)

    @classmethod
    def from_file(cls, path: str | os.PathLike[str], *, partial: bool = False) -> Module:
        """Reads a file."""
        return cls(Path(path).read_bytes(), name=os.fspath(path), partial=partial)

    # ---- Walking ----

    @property
    def version(self) -> tuple[int, int] | None:
        """Its .version, such as (8, 5)."""
        version: int = lib.ptx_module_version(self._handle.pointer)
        return divmod(version, 100) if version else None

    @property
    def target(self) -> Target | None:
        """Its .target."""
        return optional_member(Target, lib.ptx_module_target(self._handle.pointer))

    @property
    def statements(self) -> list[Statement]:
        """Those at module scope, as they now stand."""
        return statements_from(self._handle, lib.ptx_module_statements(self._handle.pointer))

    @property
    def functions(self) -> list[Function]:
        """Its entries and funcs, declarations included."""
        return [function for statement in self.statements if (function := statement.function)]

    def symbol(self, name: str) -> Symbol:
        """What a name means at module scope. Raises KeyError if it means nothing."""
        if pointer := lib.ptx_module_find_symbol(self._handle.pointer, c_string(name)):
            return Symbol(self._handle, pointer)
        raise KeyError(name)

    def function(self, name: str) -> Function:
        """Its definition, or else its first declaration. Raises KeyError if there is none."""
        if function := self.symbol(name).function:
            return function
        raise KeyError(name)

    # ---- Checking ----

    def check(
        self,
        arch: str | None = None,
        *,
        max_version: Version | None = None,
        relocatable: bool = False,
    ) -> list[Diagnostic]:
        """As `libptx.check`, but without what reading it found."""
        log, options = Log(self._limit), validation(arch, max_version, relocatable)
        return log.verdict(lib.ptx_validate(self._handle.pointer, options, log.pointer))

    def lint(self, *, enable: Iterable[str] = (), disable: Iterable[str] = ()) -> list[Diagnostic]:
        """Finds likely bugs. It does not check the module, and says little of invalid code."""
        log, switches = Log(self._limit), Switches(enable, disable)
        options = sized("ptx_lint_options", **switches.members)
        return log.verdict(lib.ptx_lint(self._handle.pointer, options, log.pointer))

    def requirements(self, at_least: str | None = None) -> tuple[tuple[int, int], Target | None]:
        """The lowest .version and .target under which its contents are legal."""
        log, found, floor = Log(), sized("ptx_requirements"), target_number(at_least)
        log.require(lib.ptx_find_requirements(self._handle.pointer, floor, log.pointer, found))
        return divmod(found.version, 100), optional_member(Target, found.target)

    # ---- Printing, copying and editing ----

    def render(self, *, compact: bool = False) -> str:
        """Its text. The compact style has no comments and no spare space."""
        try:
            return written(lib.ptx_render, self._handle.pointer, compact)
        except InvalidError:
            cause = "the module has syntax errors, or a builder has not completed it"
            raise InvalidError(cause, self.diagnostics) from None

    def copy(self) -> Module:
        """A module that shares nothing with this one."""
        made = ffi.new("ptx_module **")
        raise_for(lib.ptx_module_clone(self._handle.pointer, ffi.NULL, made))
        clone = Module._of(made[0], self.diagnostics)
        clone._limit = self._limit
        return clone

    def extract(self, *names: str) -> Module:
        """A module of these functions and all that they reach."""
        log, made, strings = Log(), ffi.new("ptx_module **"), c_strings(names)
        status = lib.ptx_extract(self._handle.pointer, strings, len(strings), log.pointer, made)
        log.require(status)
        return Module._of(made[0])

    def edit(
        self,
        target: str | None = None,
        version: Version | None = None,
        *,
        relocatable: bool = False,
        validate: bool = True,
    ) -> Editor:
        """`with module.edit() as b:` changes it in place, and its header if one is given. An edit
        that cannot be completed leaves a module that cannot be printed, so try it on a `copy`."""
        return Editor(target, version, relocatable=relocatable, validate=validate, _module=self)

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return f"<Module for {self.target} with {len(self.functions)} functions>"

    def __copy__(self) -> Module:
        return self.copy()

    def __deepcopy__(self, _: object) -> Module:
        return self.copy()

    def __reduce__(self) -> tuple[type[Module], tuple[str]]:
        return Module, (self.render(),)

    # ---- Ownership ----

    def _adopt(self, pointer: Any) -> None:
        self._handle = Handle(pointer, lib.ptx_module_free)
        self._builder_log: Log | None = None  # An unfinished builder in the module points to it.
        self._limit = None

    @classmethod
    def _of(cls, pointer: Any, diagnostics: Iterable[Diagnostic] = ()) -> Module:
        module = cls.__new__(cls)
        module._adopt(pointer)
        module.diagnostics = list(diagnostics)
        return module

    @classmethod
    def _empty(cls) -> Module:
        made = ffi.new("ptx_module **")
        raise_for(lib.ptx_module_new(ffi.NULL, made))
        return cls._of(made[0])


class Editor(Builder):
    """A builder on a module that has contents, which `Module.edit` makes. It adds statements at its
    cursor, which starts at the end. The module's operands and symbols serve as its values."""

    def before(self, statement: Statement) -> None:
        """Moves the cursor before a statement."""
        self._call(lib.ptx_edit_before, self._own(statement))

    def after(self, statement: Statement) -> None:
        """Moves the cursor after a statement."""
        self._call(lib.ptx_edit_after, self._own(statement))

    def at_end(self, function: Function | None = None) -> None:
        """Moves the cursor to the end of a function, or of the module."""
        self._call(lib.ptx_edit_at_end, self._own(function) if function else ffi.NULL)

    def remove(self, statement: Statement) -> None:
        """Removes a statement, which may declare a whole function."""
        self._call(lib.ptx_edit_remove, self._own(statement))

    def replace(self, statement: Statement) -> None:
        """Removes a statement, and leaves the cursor in its place."""
        self._call(lib.ptx_edit_replace, self._own(statement))

    def rename(self, symbol: Symbol, name: str) -> None:
        """Renames a symbol, with its uses."""
        self._call(lib.ptx_edit_rename, self._own(symbol), c_string(name))

    def set_linkage(self, symbol: Symbol, linkage: str) -> None:
        """Makes a function or a variable "internal", "visible", "weak" and so on."""
        self._call(lib.ptx_edit_linkage, self._own(symbol), number(Linkage, linkage))

    def copy(self, source: Module, *names: str) -> None:
        """Copies functions or variables from another module, with all that they reach."""
        self._call(lib.ptx_edit_copy, source._handle.pointer, c_strings(names), len(names))


def as_module(module: Module | Text) -> Module:
    return module if isinstance(module, Module) else Module(module)


def link(
    modules: Iterable[Module | Text], *, kernels: Iterable[str] = (), relocatable: bool = False
) -> Module:
    """Joins modules as nvlink does. With `kernels`, keeps only what those reach, and with
    `relocatable`, lets externs stay unresolved. Raises InvalidError."""
    inputs, names = [as_module(each) for each in modules], c_strings(kernels)
    array, checks = ffi.new("const char *[]", names), validation(None, None, relocatable)
    options = sized("ptx_link_options", validation=checks, kernels=array, kernel_count=len(names))
    log, made = Log(), ffi.new("ptx_module **")
    pointers = [each._handle.pointer for each in inputs]
    status = lib.ptx_link(pointers, len(pointers), options, log.pointer, made)
    linked = Module._of(made[0])
    linked.diagnostics = log.require(status)
    return linked
