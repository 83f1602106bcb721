"""The ways to write sm_90a's instructions that compute, drawn from the ISA description."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from generator.description import Description, Form, Operand
from generator.expression import Binding, shape_part
from headers import Headers
from operands import OperandWriter

# How many to draw from a form that has more, by family.
DRAWN = {
    **dict.fromkeys(("integer", "logic", "float", "half", "convert", "warp", "mma"), 2000),
    **{"compare": 150, "video": 24, "atomic": 60, "wmma": 40, "wgmma": 48},
}
LEFT_OUT = {"bar.warp", "red.async", "wgmma.fence", "wgmma.commit_group", "wgmma.wait_group"}
LONGEST_WGMMA_N = 64  # So that b fits its tile in any layout.


class Register(NamedTuple):
    name: str
    operand: Operand
    type: str  # Of its value, which may be narrower.
    bits: int


class Writer(OperandWriter):
    """Writes registers wherever it can, and lists them."""

    def __init__(self, description: Description, binding: Binding, random: Random) -> None:
        super().__init__(description, binding, random)
        self.registers: list[Register] = []
        self._operand: Operand

    def _write(self, operand: Operand) -> str:
        self._operand = operand
        return super()._write(operand)

    def _register_type(self, operand: Operand, holders: list[str]) -> str:
        untyped = next(holder for holder in holders if holder[0] in "bp")
        return "b16" if untyped == "b8" and "wider" in operand.flags else untyped

    def _register(self, type_name: str) -> str:
        name = super()._register(type_name)
        held = "pred" if type_name == "pred" else self._binding.evaluate(self._operand.types[0])
        bits = 32 if type_name == "pred" else self._description.types[type_name].bits
        self.registers.append(Register(name, self._operand, held, bits))
        return name

    def _value(self, operand: Operand) -> str:
        stride = "256" if "b1" in self._binding.written else "64"
        fixed = {"members": "-1", "policy": "policy", "stride": stride}
        if operand.name in fixed or operand.name.endswith("_desc"):
            return fixed.get(operand.name, operand.name)
        if operand.name == "scale_d":
            return self._random.choice("1110")
        if operand.name == "table":
            return str(self._random.randrange(256))
        if "const" in operand.flags:
            return self._literal(operand, [])
        return self._register(self._register_type(operand, self._holders(operand)))

    def _address(self, operand: Operand) -> str:
        return "[place]"


class Instruction(NamedTuple):
    family: str
    opcode: str
    modifiers: tuple[str, ...]
    text: str
    registers: list[Register]
    types: list[str]
    stores: bool


def _repeats(family: str, opcode: str, form: Form) -> int:
    """More than one where a selector or a literal has much to say."""
    if family == "video" or opcode == "lop3":
        return 8
    return 3 if "sp" in form.slots[0].members else 1


def _choices(form: Form, repeats: int, random: Random) -> Iterator[tuple[str | None, ...]]:
    slots = [(*slot.members, *[None] * slot.optional) for slot in form.slots]
    every = list(itertools.product(*slots))
    for _ in range(repeats):
        random.shuffle(every)
        yield from every


def _runs(form: Form, binding: Binding, headers: Headers) -> bool:
    """Whether it is valid, documented, and known to the CPU device."""
    applying = [rule for rule in form.rules if binding.evaluate(rule.condition)]
    return (
        all(rule in applying for rule in form.rules if rule.kind == "require")
        and not any(rule.kind == "undocumented" for rule in applying)
        and any(header.target.name == "sm_90a" for header in headers.allowed(applying))
        and binding.evaluate(form.semantics.condition)
    )


def _instructions(
    description: Description, family: str, opcode: str, form: Form
) -> Iterator[Instruction]:
    random = Random(f"{opcode} {[slot.words for slot in form.slots]}")
    headers, bits = Headers(description, 900, [90], 900), description.type_bits()
    stores = any("store" in operand.flags for operand in form.operands)
    for chosen in _choices(form, _repeats(family, opcode, form), random):
        modifiers = tuple(word for word in chosen if word)
        slots = {slot.name: word for slot, word in zip(form.slots, chosen, strict=True)}
        if family == "wgmma" and shape_part(slots["shape"], "n") > LONGEST_WGMMA_N:
            continue
        binding = Binding(bits, modifiers, slots)
        writer = Writer(description, binding, random)
        text = f"{'.'.join((opcode, *modifiers))} {', '.join(writer.write_all(form.operands))};"
        types = [word for word in modifiers if word in bits]
        if _runs(form, binding, headers):
            yield Instruction(family, opcode, modifiers, text, writer.registers, types, stores)


def instructions(description: Description) -> list[Instruction]:
    by_text = {}
    for block in description.blocks:
        for opcode, form in itertools.product(block.opcodes, block.forms):
            if block.family in DRAWN and opcode not in LEFT_OUT and form.semantics:
                every = _instructions(description, block.family, opcode, form)
                by_text |= {it.text: it for it in itertools.islice(every, DRAWN[block.family])}
    return list(by_text.values())
