"""Writes <ptx/typed_calls.h>: a macro for each opcode, list of types and number of operands."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator

from .description import LITERALS, OPAQUE, Description, Form, Operand, Slot
from .expression import Binding, Expression
from .headers import guarded
from .ids import constant
from .lines import DescriptionError
from .tables import Tables

Holders = frozenset[str]
Call = tuple[str, tuple[str, ...], int]  # Opcode, types, number of operands.

# No register has these types, but the builder keeps track of them.
HELD_AS_BITS = {"bf16": "b16", "bf16x2": "b32"}


def _depends_on(expression: Expression, slot: Slot) -> bool:
    root = expression.root
    return slot.name in root.words_of("slot") or not set(slot.members).isdisjoint(
        root.words_of("written")
    )


class _Calls:
    """What each operand of each call can hold, over all the forms that the call reaches."""

    def __init__(self, description: Description, tables: Tables) -> None:
        self.description = description
        self.tables = tables
        self.bits = description.type_bits()
        names = list(description.types)
        self.registers = names[: min(map(names.index, OPAQUE))]
        self.holders = [*self.registers, *LITERALS]
        self.operands: dict[Call, list[Holders]] = {}
        for block in description.blocks:
            for form in block.forms:
                for types, operands in set(self._variants(form)):
                    for opcode in block.opcodes:
                        self._add((opcode, types, len(operands)), operands)

    def _add(self, call: Call, operands: tuple[Holders, ...]) -> None:
        known = self.operands.get(call, operands)
        self.operands[call] = [a | b for a, b in zip(known, operands, strict=True)]

    def _is_type_slot(self, slot: Slot) -> bool:
        return any(member in self.description.types for member in slot.members)

    def _bindings(self, form: Form) -> Iterator[Binding]:
        """Each legal way to fill the slots that hold types or decide what the operands are."""
        deciding = [e for o in form.operands for e in (*o.types, o.condition) if e]
        varied = [
            slot
            for slot in form.slots
            if self._is_type_slot(slot) or any(_depends_on(e, slot) for e in deciding)
        ]
        others = [slot for slot in form.slots if not any(slot is one for one in varied)]
        requirements = [
            rule.condition
            for rule in form.rules
            if rule.kind == "require"
            and rule.condition
            and not rule.condition.looks_at_operands
            and not rule.condition.root.words_of("has")
            and not any(_depends_on(rule.condition, slot) for slot in others)
        ]
        choices = [[*slot.members, *[None] * slot.optional] for slot in varied]
        for choice in itertools.product(*choices):
            slots = {s.name: word for s, word in zip(varied, choice, strict=True) if s.name}
            binding = Binding(self.bits, [word for word in choice if word], slots)
            if all(map(binding.evaluate, requirements)):
                yield binding

    def _variants(self, form: Form) -> Iterator[tuple[tuple[str, ...], tuple[Holders, ...]]]:
        optional = [operand.name for operand in form.operands if operand.optional]
        for binding in self._bindings(form):
            types = tuple(word for word in binding.written if word in self.description.types)
            for wanted in itertools.product((False, True), repeat=len(optional)):
                binding.present = set(itertools.compress(optional, wanted))
                present = [
                    operand
                    for operand in form.operands
                    if (not operand.optional or operand.name in binding.present)
                    and binding.evaluate(operand.condition)
                ]
                yield types, tuple(self._holders(operand, form, binding) for operand in present)

    def _holders(self, operand: Operand, form: Form, binding: Binding) -> Holders:
        """The typed registers and C literals that it takes. It always takes a ptx_value."""
        if operand.shape == "any":
            return frozenset(self.holders)
        if operand.shape != "value" and "bare" not in operand.flags:
            return frozenset()
        held = set(operand.added_holders)
        for name in filter(None, map(binding.evaluate, operand.types)):
            held.update(self.description.types[name].holders)
            if "wider" in operand.flags:
                held.update(self.tables.wider_holders(name))
        return frozenset(held - self.tables.removed_holders(operand, form) - set(OPAQUE))

    def mask(self, holders: Iterable[str]) -> str:
        return hex(sum(1 << self.holders.index(holder) for holder in holders))


def _call_macros(calls: _Calls) -> Iterator[str]:
    """The call with the fewest operands has the plain name, and the others end in their number."""
    names: set[str] = set()
    previous = None
    for call, operands in sorted(calls.operands.items()):
        opcode, types, count = call
        suffix = [str(count)] if (opcode, types) == previous else []
        previous = opcode, types
        stem = constant("opcode", opcode).removeprefix("PTX_OP_").lower()
        name = "_".join(["ptx", stem, *types, *suffix])
        if name in names:
            raise DescriptionError(f"two instructions would both be called {name}")
        names.add(name)
        modifiers = ",".join(constant("modifier", word) for word in types) or "PTX_MODIFIER_NONE"
        fixed = ",".join([constant("opcode", opcode), f"({modifiers})", *map(calls.mask, operands)])
        yield f"#define {name}(...) PTX_CALL{count}_({fixed},__VA_ARGS__,)\n"


def _arity_macro(count: int) -> str:
    """A call's arguments end with an empty one, so `...` is the modifiers, each with its comma."""
    numbers = range(count)
    parameters = ["op", "types", *(f"m{n}" for n in numbers), "b", *(f"x{n}" for n in numbers)]
    operands = ",".join(f"PTX_TAKE_(m{n},x{n})" for n in numbers)
    return (
        f"#define PTX_CALL{count}_({','.join(parameters)},...) (ptx_emit)(PTX_HERE(b),op,"
        "PTX_ARRAY_(ptx_modifier,__VA_ARGS__ PTX_UNWRAP_ types),"
        + (f"PTX_ITEMS_(ptx_value,{operands}),{count})\n" if count else "NULL,0)\n")
    )


def _register_macros(calls: _Calls) -> Iterator[str]:
    for holder in calls.holders:
        yield f"#define PTX_HOLDS_{holder}_ {calls.mask([holder])}\n"
    for name, holder in HELD_AS_BITS.items():
        yield f"#define PTX_HOLDS_{name}_ {calls.mask([holder])}\n"
    registers = [*calls.registers, *HELD_AS_BITS]
    yield f"#define PTX_EACH_REGISTER_(X) {' '.join(f'X({name})' for name in registers)}\n"
    for name in registers:
        modifier = constant("modifier", name)
        yield f"#define ptx_new_{name}(b) ptx_as_{name}(ptx_new_register(b,{modifier}))\n"
        made = f"ptx_as_{name}(ptx_new_parameter(b,{modifier},name))"
        yield f"#define ptx_new_parameter_{name}(b,name) {made}\n"


def typed_header(description: Description, tables: Tables) -> str:
    calls = _Calls(description, tables)
    arities = sorted({count for _, _, count in calls.operands})
    parts = _register_macros(calls), map(_arity_macro, arities), _call_macros(calls)
    note = "/* Part of <ptx/typed.h>, which explains it. Include that. */\n"
    return guarded("PTX_TYPED_CALLS_H", note + "\n".join(map("".join, parts)))
