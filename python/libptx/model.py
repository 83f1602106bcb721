"""Walking a module. Each object here keeps its module alive, and stays good through edits."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ._calls import Handle, decode, decode_optional, member, optional_member, sized
from ._native import ffi, lib
from .diagnostics import Location, location_of, raise_for, written
from .enums import (
    Access,
    Directive,
    Effect,
    FunctionKind,
    Linkage,
    MemoryKind,
    Modifier,
    Opcode,
    OperandKind,
    StatementKind,
    SymbolKind,
)


class Node:
    """A part of a module. Two are equal if they are the same part."""

    __slots__ = ("_address", "_module")

    def __init__(self, module: Handle, pointer: Any) -> None:
        self._module = module
        self._address = pointer

    @property
    def _pointer(self) -> Any:
        return self._module.pointer and self._address

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._address == other._address

    def __hash__(self) -> int:
        return hash(self._address)

    def _symbol(self, pointer: Any) -> Symbol | None:
        return Symbol(self._module, pointer) if pointer else None

    def _function(self, pointer: Any) -> Function | None:
        return Function(self._module, pointer) if pointer else None


def statement_of(module: Handle, pointer: Any) -> Statement:
    is_instruction = lib.ptx_statement_kind_of(pointer) == lib.PTX_STATEMENT_INSTRUCTION
    return (Instruction if is_instruction else Statement)(module, pointer)


def statements_from(module: Handle, pointer: Any) -> list[Statement]:
    statements = []
    while pointer:
        statements.append(statement_of(module, pointer))
        pointer = lib.ptx_statement_next(pointer)
    return statements


@dataclass(frozen=True, slots=True)
class Variable:
    """How a register, a parameter or any other variable is declared."""

    space: Modifier
    type: Modifier
    linkage: Linkage
    vector: int
    """4 for .v4, and 0 for a scalar."""
    range: int | None
    """N for name<N>."""
    shape: tuple[int | None, ...]
    """None stands for []."""
    alignment: int
    bytes: int
    initializer: Operand | None


@dataclass(frozen=True, slots=True)
class MemoryOperand:
    """The memory that an operand addresses. What the instruction does not say is None or 0."""

    kind: MemoryKind
    space: Modifier | None
    access: Access
    alignment: int
    bytes: int


class Symbol(Node):
    """What one declaration declares. The range %r<9> is one symbol, named "%r"."""

    __slots__ = ()

    @property
    def name(self) -> str:
        """As it is written."""
        return decode(lib.ptx_symbol_name(self._pointer))

    @property
    def kind(self) -> SymbolKind:
        """What the name stands for."""
        return member(SymbolKind, lib.ptx_symbol_kind_of(self._pointer))

    @property
    def location(self) -> Location:
        """Its name, where it is declared."""
        return location_of(lib.ptx_symbol_location(self._module.pointer, self._pointer))

    @property
    def statement(self) -> Statement | None:
        """Its declaration. Special registers and undeclared names have none."""
        pointer = lib.ptx_symbol_statement(self._pointer)
        return statement_of(self._module, pointer) if pointer else None

    @property
    def owner(self) -> Function | None:
        """The function that it is local to."""
        return self._function(lib.ptx_symbol_owner(self._pointer))

    @property
    def definition(self) -> Symbol:
        """Of all the declarations of its name, the one that defines it, or else the first."""
        return Symbol(self._module, lib.ptx_symbol_definition(self._pointer))

    @property
    def function(self) -> Function | None:
        """The entry, func or .callprototype that it names."""
        return self._function(lib.ptx_symbol_function(self._pointer))

    @property
    def variable(self) -> Variable | None:
        """The variable that it names."""
        found = lib.ptx_symbol_variable(self._pointer)
        if not found:
            return None
        shape = (found.dimensions[i] for i in range(found.rank))
        declaration = lib.ptx_symbol_statement(self._pointer)
        return Variable(
            member(Modifier, found.space),
            member(Modifier, found.type),
            member(Linkage, found.linkage),
            found.vector,
            found.range if found.is_range else None,
            tuple(None if length == lib.PTX_UNSIZED else length for length in shape),
            lib.ptx_variable_alignment(found),
            lib.ptx_variable_bytes(found),
            Operand(self._module, found.initializer, declaration) if found.initializer else None,
        )

    def __repr__(self) -> str:
        return f"<Symbol {self.name}>"


def _literal(kind: int, bits: int, is_unsigned: bool) -> int | float:
    if kind == lib.PTX_OPERAND_INTEGER:
        return bits - 2**64 if bits >= 2**63 and not is_unsigned else bits
    layout = "<f" if kind == lib.PTX_OPERAND_FLOAT32 else "<d"
    return float(struct.unpack_from(layout, bits.to_bytes(8, "little"))[0])


class Operand(Node):
    """A part of an instruction, a directive or an initializer."""

    __slots__ = ("_statement",)

    def __init__(self, module: Handle, pointer: Any, statement: Any) -> None:
        super().__init__(module, pointer)
        self._statement = statement

    @property
    def kind(self) -> OperandKind:
        """Which says what the other properties hold."""
        return member(OperandKind, lib.ptx_operand_kind_of(self._pointer))

    @property
    def location(self) -> Location:
        """All its text."""
        module = self._module.pointer
        return location_of(lib.ptx_operand_location(module, self._statement, self._pointer))

    @property
    def symbol(self) -> Symbol | None:
        """What a name or an address names."""
        return self._symbol(lib.ptx_operand_symbol(self._pointer))

    @property
    def name(self) -> str | None:
        """That of its symbol, with the index where that is a range: "%r7"."""
        symbol = lib.ptx_operand_symbol(self._pointer)
        if not symbol:
            return None
        variable = lib.ptx_symbol_variable(symbol)
        index = lib.ptx_operand_index(self._pointer) if variable and variable.is_range else ""
        return f"{decode(lib.ptx_symbol_name(symbol))}{index}"

    @property
    def offset(self) -> int:
        """The 8 of [p+8] or table+8."""
        return int(lib.ptx_operand_offset(self._pointer))

    @property
    def is_negated(self) -> bool:
        """Whether it is written !p."""
        return bool(lib.ptx_operand_flags(self._pointer) & lib.PTX_FLAG_NOT)

    @property
    def items(self) -> list[Operand]:
        """The operands nested in it, as in a vector."""
        if self.kind == OperandKind.PACKED:
            return []
        count = lib.ptx_operand_count(self._pointer)
        pointers = (lib.ptx_operand_item(self._pointer, i) for i in range(count))
        return [Operand(self._module, pointer, self._statement) for pointer in pointers]

    @property
    def value(self) -> int | float | str | list[int | float] | None:
        """That of a literal, a string, a keyword, a target or a packed list of literals."""
        pointer = self._pointer
        is_unsigned = bool(lib.ptx_operand_flags(pointer) & lib.PTX_FLAG_UNSIGNED)
        if self.kind in (OperandKind.INTEGER, OperandKind.FLOAT32, OperandKind.FLOAT64):
            kind = lib.ptx_operand_kind_of(pointer)
            return _literal(kind, lib.ptx_operand_bits(pointer), is_unsigned)
        if self.kind == OperandKind.PACKED:
            kind, count = lib.ptx_operand_packed_kind(pointer), lib.ptx_operand_count(pointer)
            bits = (lib.ptx_operand_packed_bits(pointer, i) for i in range(count))
            return [_literal(kind, each, is_unsigned) for each in bits]
        return decode_optional(
            lib.ptx_operand_string(pointer)
            or lib.ptx_keyword_name(lib.ptx_operand_keyword(pointer))
            or lib.ptx_target_name(lib.ptx_operand_target(pointer))
        )

    def walk(self) -> Iterator[Operand]:
        """This operand, and then all that are nested in it."""
        yield self
        for item in self.items:
            yield from item.walk()

    def __repr__(self) -> str:
        return f"<Operand {self.kind} {self.name or self.items or self.value}>"


class Statement(Node):
    """An instruction, a declaration, a directive, a comment, or a brace of a nested block."""

    __slots__ = ()

    @property
    def kind(self) -> StatementKind:
        """What it is. An instruction is also of the class Instruction."""
        return member(StatementKind, lib.ptx_statement_kind_of(self._pointer))

    @property
    def location(self) -> Location:
        """Its first word, which for a guarded instruction is the mnemonic."""
        return location_of(lib.ptx_statement_location(self._module.pointer, self._pointer))

    @property
    def extent(self) -> Location:
        """All its text, which may be a whole function."""
        return location_of(lib.ptx_statement_extent(self._module.pointer, self._pointer))

    @property
    def symbol(self) -> Symbol | None:
        """What it declares."""
        return self._symbol(lib.ptx_statement_symbol(self._pointer))

    @property
    def function(self) -> Function | None:
        """The function that it declares."""
        return self._function(lib.ptx_symbol_function(lib.ptx_statement_symbol(self._pointer)))

    @property
    def directive(self) -> Directive | None:
        """Which directive it is."""
        return optional_member(Directive, lib.ptx_statement_directive(self._pointer))

    @property
    def operands(self) -> list[Operand]:
        """Those of an instruction or a directive. A guard is not one of them."""
        pointer = self._pointer
        return [
            Operand(self._module, lib.ptx_statement_operand(pointer, i), pointer)
            for i in range(lib.ptx_statement_operand_count(pointer))
        ]

    def render(self, *, compact: bool = False) -> str:
        """Its text, as `libptx.format` would write it."""
        module = self._module.pointer
        return written(lib.ptx_render_statement, module, self._pointer, compact).strip()

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return f"<Statement {self.kind} at line {self.location.line}>"


class Instruction(Statement):
    """A statement that runs."""

    __slots__ = ()

    @property
    def opcode(self) -> Opcode:
        """Such as "ld" or "mad.lo"."""
        return member(Opcode, lib.ptx_instruction_opcode(self._pointer))

    @property
    def modifiers(self) -> tuple[Modifier, ...]:
        """In their written order, types and state spaces included."""
        found = lib.ptx_instruction_mnemonic(self._pointer)
        return tuple(member(Modifier, found.modifiers[i]) for i in range(found.modifier_count))

    @property
    def mnemonic(self) -> str:
        """Such as "ld.global.f32"."""
        return ".".join([self.opcode, *self.modifiers])

    @property
    def guard(self) -> Operand | None:
        """The predicate after @."""
        pointer = lib.ptx_instruction_guard(self._pointer)
        return Operand(self._module, pointer, self._pointer) if pointer else None

    @property
    def effects(self) -> Effect:
        """What it does besides computing its result."""
        return Effect(lib.ptx_instruction_effects(self._pointer))

    def access(self, index: int) -> Access:
        """What it does with an operand."""
        return Access(lib.ptx_instruction_access(self._pointer, index))

    def memory(self, index: int) -> MemoryOperand | None:
        """The memory that an operand addresses, if it does."""
        found = sized("ptx_memory_operand")
        if not lib.ptx_instruction_memory(self._pointer, index, found):
            return None
        kind, space = member(MemoryKind, found.kind), optional_member(Modifier, found.space)
        return MemoryOperand(kind, space, Access(found.access), found.alignment, found.bytes)

    def explain(self) -> str:
        """Describes its exact form, its operands and what it needs. Error if it has no form."""
        return written(lib.ptx_explain_instruction, self._pointer)

    def __repr__(self) -> str:
        return f"<Instruction {self.mnemonic} at line {self.location.line}>"


class Function(Node):
    """An entry, a func or a .callprototype."""

    __slots__ = ()

    @property
    def name(self) -> str:
        """As it is written."""
        return decode(lib.ptx_function_name(self._pointer))

    @property
    def kind(self) -> FunctionKind:
        """Equal to "entry", "func" or "prototype"."""
        return member(FunctionKind, lib.ptx_function_kind_of(self._pointer))

    @property
    def linkage(self) -> Linkage:
        """What it is to other modules."""
        return member(Linkage, lib.ptx_function_linkage(self._pointer))

    @property
    def symbol(self) -> Symbol:
        """What operands name it by."""
        return Symbol(self._module, lib.ptx_function_symbol(self._pointer))

    @property
    def is_defined(self) -> bool:
        """Whether it has a body."""
        return bool(lib.ptx_function_is_defined(self._pointer))

    @property
    def parameters(self) -> list[Symbol]:
        """In order."""
        return self._declared(lib.ptx_function_parameters(self._pointer))

    @property
    def results(self) -> list[Symbol]:
        """Those of a func."""
        return self._declared(lib.ptx_function_results(self._pointer))

    @property
    def directives(self) -> list[Statement]:
        """Those of its heading, such as .maxntid."""
        return statements_from(self._module, lib.ptx_function_directives(self._pointer))

    @property
    def body(self) -> list[Statement]:
        """Its statements as they now stand, with those of nested blocks between their braces."""
        return statements_from(self._module, lib.ptx_function_body(self._pointer))

    @property
    def instructions(self) -> list[Instruction]:
        """Those of its body."""
        return [statement for statement in self.body if isinstance(statement, Instruction)]

    @property
    def checksum(self) -> str:
        """The hash of its compact text, as `ptxtool ls` prints it."""
        checksum = ffi.new("ptx_checksum *")
        raise_for(lib.ptx_function_checksum(self._module.pointer, self._pointer, checksum))
        return decode(checksum.hex)

    def _declared(self, first: Any) -> list[Symbol]:
        return [symbol for each in statements_from(self._module, first) if (symbol := each.symbol)]

    def __str__(self) -> str:
        return str(self.symbol.statement)

    def __repr__(self) -> str:
        return f"<Function {self.name}>"
