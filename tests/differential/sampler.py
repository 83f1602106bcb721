"""Draws cases from the description: each form in turn, as it stands and nearly so."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

from case import Case
from cases.frames import PREFIXES
from generator.description import Description, Form, Registers, Rule
from generator.expression import Binding
from headers import Choices, Headers
from mutations import Mutator
from operands import OperandWriter

ATTEMPTS = 300  # To find modifiers and operands that meet a form's requirements.


@dataclass(frozen=True, eq=False)
class Source:
    family: str
    name: str  # An opcode, or a special register.
    described: Form | Registers


class Instance(NamedTuple):
    modifiers: tuple[str, ...]
    operands: tuple[str, ...]
    rules: list[Rule]  # The `needs`, `removed` and `undocumented` that apply to it.
    broken: list[Rule]  # Each `require` that does not hold.


def sources_of(description: Description) -> list[Source]:
    forms = [
        Source(block.family, opcode, form)
        for block in description.blocks
        for opcode in block.opcodes
        for form in block.forms
    ]
    registers = [Source("registers", name, r) for r in description.registers for name in r.names]
    return forms + registers


class Sampler:
    def __init__(self, description: Description, headers: Headers, seed: int) -> None:
        self._description = description
        self._bits = description.type_bits()
        self._headers = headers
        self._random = Random(seed)
        self._mutator = Mutator(description, self._random)

    def cases(self, sources: list[Source]) -> Iterator[Case]:
        """Without end. The first round has each source as it stands, if any header allows it."""
        sources = list(sources)
        first = True
        while sources:
            self._random.shuffle(sources)
            drawn = [(source, self._draw(source, plain=first)) for source in sources]
            if first:
                sources = [source for source, case in drawn if case]
            yield from (case for _, case in drawn if case)
            first = False

    def _draw(self, source: Source, plain: bool) -> Case | None:
        roll = 0 if plain else self._random.random()
        for _ in range(ATTEMPTS):
            modifiers, operands, rules, broken = self.instance(source)
            choices, met = self._headers.choices(rules), not broken
            if choices and (met or roll > 0.95):
                break
        else:
            return None
        described = source.described
        place, opcode = (
            (described.place, source.name) if isinstance(described, Form) else (source.name, "mov")
        )
        usual = choices["none" if self._random.random() < 0.7 else "any_header"]
        case = Case(place, opcode, modifiers, operands, self._random.choice(usual))
        if not met:
            return replace(case, mutation="unmet_requirement")
        if roll < 0.3:
            return case
        return self._at_edge(case, choices) if roll < 0.47 else self._mutator.mutate(case)

    def _at_edge(self, case: Case, choices: Choices) -> Case:
        edge = self._random.choice([name for name in choices if name != "none"])
        return replace(case, header=self._random.choice(choices[edge]), mutation=edge)

    def instance(self, source: Source) -> Instance:
        form = source.described
        if isinstance(form, Registers):
            element = "." + self._random.choice("xyzw") if form.vector else ""
            type_name = self._random.choice((form.type, form.type, *form.legacy_types))
            moved = f"%{PREFIXES[type_name]}0", source.name + element
            return Instance((type_name,), moved, form.clauses.rules, [])
        omitted = self._random.choice((0.3, 0.6, 0.9))
        chosen = [
            None
            if slot.optional and self._random.random() < omitted
            else self._random.choice(slot.members)
            for slot in form.slots
        ]
        modifiers = tuple(word for word in chosen if word)
        slots = {
            slot.name: word for slot, word in zip(form.slots, chosen, strict=True) if slot.name
        }
        binding = Binding(self._bits, modifiers, slots)
        operands = OperandWriter(self._description, binding, self._random).write_all(form.operands)
        holds = [(rule, binding.evaluate(rule.condition)) for rule in form.rules]
        applying = [rule for rule, held in holds if held and rule.kind not in ("require", "effect")]
        broken = [rule for rule, held in holds if rule.kind == "require" and not held]
        return Instance(modifiers, tuple(operands), applying, broken)
