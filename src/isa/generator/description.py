"""The ISA description as data. docs/isa-description.md explains the terms."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from .expression import Expression, parse_expression, shape_part

LITERALS = ("integer", "float32", "float64")
OPAQUE = ("texref", "samplerref", "surfref")


@dataclass(frozen=True)
class Slot:
    name: str | None
    words: tuple[str, ...]  # As written, with spans such as m64n<8..256/8>k16.
    members: tuple[str, ...]
    optional: bool


@dataclass
class Operand:
    name: str
    text: str
    shape: str = "value"  # Or vector, address, tuple, label, list, any.
    optional: bool = False
    types: list[Expression] = field(default_factory=list)
    argument: Expression | None = None  # A vector's length, or an address's space.
    condition: Expression | None = None
    items: list[Operand] = field(default_factory=list)
    flags: set[str] = field(default_factory=set)
    # What bytes(), align() and masked() hold.
    extent: dict[str, Expression] = field(default_factory=dict)
    size_operand: str | None = None  # Where bytes() names an operand.
    # What also(), undocumented(), except(), only(), select() and spaces() hold.
    lists: dict[str, list[str]] = field(default_factory=dict)
    values: list[tuple[int, int, int]] = field(default_factory=list)  # Low, high, step.

    def walk(self) -> Iterator[Operand]:
        yield self
        for item in self.items:
            yield from item.walk()

    def expressions(self) -> list[Expression]:
        written = (*self.types, self.argument, self.condition, *self.extent.values())
        return [expression for expression in written if expression]

    @property
    def added_holders(self) -> list[str]:
        return [h for name in ("also", "undocumented", "only") for h in self.lists.get(name, [])]


@dataclass(frozen=True)
class Gate:
    version: int  # 708 for 7.8, or 0.
    targets: tuple[str, ...]  # As written; Description.targets_of expands them.


@dataclass(frozen=True)
class Rule:
    kind: str  # needs, removed, require, undocumented or effect.
    text: str
    condition: Expression | None
    gates: tuple[Gate, ...] = ()
    message: str = ""
    effects: tuple[str, ...] = ()
    place: str = field(default="", compare=False)  # Of its line, which may be in a macro.


@dataclass(frozen=True)
class Semantics:
    names: tuple[str, ...]  # One for all the opcodes of the block, or one for each.
    exceptions: tuple[str, ...]  # Modifiers with which it does not run.

    @property
    def condition(self) -> Expression | None:
        words = " ".join(self.exceptions)
        return parse_expression(f"not {{{words}}}", False) if words else None


@dataclass
class Clauses:
    about: str = ""
    operands: list[Operand] | None = None
    rules: list[Rule] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)
    registers: Expression | None = None
    semantics: Semantics | None = None


@dataclass
class Form:
    place: str
    slots: list[Slot]
    own: Clauses
    shared: Clauses  # Those of its block.

    @property
    def operands(self) -> list[Operand]:
        return (self.shared.operands or []) if self.own.operands is None else self.own.operands

    @property
    def all_operands(self) -> list[Operand]:
        return [nested for operand in self.operands for nested in operand.walk()]

    @property
    def rules(self) -> list[Rule]:
        return self.shared.rules + self.own.rules

    @property
    def checks(self) -> list[str]:
        return self.shared.checks + self.own.checks

    @property
    def registers(self) -> Expression | None:
        return self.own.registers or self.shared.registers

    @property
    def semantics(self) -> Semantics | None:
        return self.own.semantics or self.shared.semantics

    def expressions(self) -> list[Expression]:
        of_operands = [e for operand in self.all_operands for e in operand.expressions()]
        runs_if = self.semantics.condition if self.semantics else None
        others = (*(rule.condition for rule in self.rules), self.registers, runs_if)
        return of_operands + [expression for expression in others if expression]


@dataclass
class Block:
    family: str  # The name of its file.
    opcodes: list[str]
    shared: Clauses = field(default_factory=Clauses)
    forms: list[Form] = field(default_factory=list)

    def semantics_of(self, opcode: str, form: Form) -> str | None:
        names = form.semantics.names if form.semantics else ()
        return names[self.opcodes.index(opcode) % len(names)] if names else None


@dataclass
class Registers:
    type: str
    names: list[str]
    clauses: Clauses = field(default_factory=Clauses)
    vector: bool = False
    legacy_types: list[str] = field(default_factory=list)
    varies: str = "launch"
    values: tuple[int, int] = (0, 0)


@dataclass(frozen=True)
class Type:
    bits: int
    kind: str
    is_signed: bool
    lanes: int
    holders: tuple[str, ...]
    undocumented: tuple[str, ...]  # Those of the holders that only ptxas allows.


@dataclass(frozen=True)
class Target:
    name: str
    version: int
    number: int
    suffix: str
    family: int
    gpu: int  # The number that -arch knows it by.


@dataclass
class Description:
    blocks: list[Block] = field(default_factory=list)
    registers: list[Registers] = field(default_factory=list)
    types: dict[str, Type] = field(default_factory=dict)
    classes: dict[str, list[str]] = field(default_factory=dict)
    ordered: set[str] = field(default_factory=set)
    repeatable: set[str] = field(default_factory=set)
    ignorable: set[str] = field(default_factory=set)
    targets: dict[str, Target] = field(default_factory=dict)
    versions: list[int] = field(default_factory=list)
    releases: dict[str, int] = field(default_factory=dict)  # Of ptxas, with the newest ISA of each.

    def forms_by_opcode(self) -> dict[str, list[Form]]:
        forms: dict[str, list[Form]] = {}
        for block in self.blocks:
            for opcode in block.opcodes:
                forms.setdefault(opcode, []).extend(block.forms)
        return forms

    def semantics(self) -> list[str]:
        named = [form.semantics for block in self.blocks for form in block.forms]
        return sorted({name for semantics in named if semantics for name in semantics.names})

    def modifiers(self) -> list[str]:
        classed = [word for words in self.classes.values() for word in words]
        slots = [slot for block in self.blocks for form in block.forms for slot in form.slots]
        return list(dict.fromkeys([*self.types, *classed, *(m for s in slots for m in s.members)]))

    def class_of(self, modifier: str) -> str:
        if modifier in self.types:
            return "type"
        unlisted = "shape" if shape_part(modifier, "m") else "other"
        return next((name for name, words in self.classes.items() if modifier in words), unlisted)

    def type_bits(self) -> dict[str, int]:
        return {name: declared.bits for name, declared in self.types.items()}

    def targets_of(self, gate: Gate) -> list[str]:
        """Every target on which the gate can hold."""
        return [
            name
            for name, target in self.targets.items()
            if not gate.targets or any(self._covers(word, target) for word in gate.targets)
        ]

    def _covers(self, word: str, target: Target) -> bool:
        low, _, high = word.partition("..")
        named = self.targets[low]
        if high:
            return named.number <= target.number <= self.targets[high].number
        if named.suffix == "a":
            return (target.gpu, target.suffix) == (named.gpu, "a")
        if named.suffix == "f":
            return bool(target.suffix) and target.family == named.family and target.gpu >= named.gpu
        return target.number >= named.number


def version_text(version: int) -> str:
    return f"{version // 100}.{version % 100}"
