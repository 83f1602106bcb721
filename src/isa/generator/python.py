"""Writes libptx.enums, for the Python package, from the description and the public headers."""

from __future__ import annotations

import re

from .ids import ENUMS, LIST, Ids, constant
from .lines import DescriptionError

HEADERS = LIST.parents[2] / "include/ptx"
PROLOGUE = """\
# Generated from the ISA description and the C headers. Do not edit.
\"""The enums of the C API.\"""

import enum


class Word(str, enum.Enum):
    \"""Each member is the string that spells it, and they come in the order of their C values.\"""

    __str__ = str.__str__
    __format__ = str.__format__  # type: ignore[assignment]
"""

DESCRIBED = {
    "opcode": ("Opcode", "All the words that ptxas takes as an instruction's name."),
    "modifier": ("Modifier", "What follows an opcode, types and state spaces included."),
    "class": ("ModifierClass", "A set of modifiers, such as the roundings."),
    "target": ("Target", "A GPU architecture."),
    "register": ("SpecialRegister", "A register that the hardware provides."),
}
# For each C type: the class, its base and its docstring.
DECLARED = {
    "ptx_severity": ("Severity", "Word", "How much a diagnostic matters."),
    "ptx_statement_kind": ("StatementKind", "Word", "What a statement is."),
    "ptx_directive": ("Directive", "Word", "A directive, without its dot."),
    "ptx_operand_kind": ("OperandKind", "Word", "What an operand is."),
    "ptx_symbol_kind": ("SymbolKind", "Word", "What a name stands for."),
    "ptx_function_kind": ("FunctionKind", "Word", "An entry, a func or a .callprototype."),
    "ptx_linkage": ("Linkage", "Word", "What a name is to other modules."),
    "ptx_memory_kind": ("MemoryKind", "Word", "What lies behind an address."),
    "ptx_tensor_type": ("TensorType", "Word", "The elements of a tensor map."),
    "ptx_access": ("Access", "enum.IntFlag", "What an instruction does with an operand."),
    "ptx_effect": ("Effect", "enum.IntFlag", "What an instruction does besides computing."),
}


def enum_class(name: str, base: str, docstring: str, members: dict[str, str]) -> str:
    lines = [f"    {'_' * key[0].isdigit()}{key} = {value}\n" for key, value in members.items()]
    return f'\n\nclass {name}({base}):\n    """{docstring}"""\n\n{"".join(lines)}'


def declared_members(headers: str, c_type: str, base: str) -> dict[str, str]:
    body = re.search(rf"typedef enum {c_type} {{(.*?)}}", headers, re.S)
    found = re.findall(r"PTX_[A-Z]+_(\w+) = ([\d <]*\d)", body[1] if body else "")
    if base != "Word":
        return dict(found)
    if not found or [int(value) for _, value in found] != list(range(len(found))):
        raise DescriptionError(f"the values of {c_type} must count from 0")
    return {name: f'"{name.lower()}"' for name, _ in found if name != "NONE"}


def python_enums(ids: Ids) -> str:
    text = "".join(path.read_text(encoding="utf-8") for path in sorted(HEADERS.glob("*.h")))
    headers = re.sub(r"/\*.*?\*/", "", text, flags=re.S)
    parts = [PROLOGUE]
    for kind, (name, docstring) in DESCRIBED.items():
        prefix = ENUMS[kind].prefix
        members = {constant(kind, w).removeprefix(prefix): f'"{w}"' for w in ids.values[kind]}
        parts.append(enum_class(name, "Word", docstring, members))
    for c_type, (name, base, docstring) in DECLARED.items():
        parts.append(enum_class(name, base, docstring, declared_members(headers, c_type, base)))
    return "".join(parts)
