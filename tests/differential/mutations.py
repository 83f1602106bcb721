"""Near misses. Each makes one small change, which may or may not leave the instruction legal."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

from case import Case
from cases.frames import PREFIXES, REGISTER, TYPES
from generator.description import Description

LITERAL = re.compile(r"(?<![\w%.])-?(?:0x[0-9a-f]+|\d+)(?![\w.])")
SYMBOLS = ("gvar", "svar", "lvar", "cvar", "tex0", "surf0", "fn")
VALUES = (-1, 0, 1, 2, 3, 4, 5, 7, 8, 15, 16, 17, 31, 32, 33, 63, 64, 255, 256, 1024, 65536)

# The names of Mutator's methods, with their weights.
WEIGHTS = {
    **{"add_modifier": 13, "drop_modifier": 11, "swap_modifier": 8, "reorder_modifiers": 5},
    **{"duplicate_modifier": 4, "conflicting_modifier": 2},
    **{"other_type": 6, "other_type_and_registers": 4, "register_class": 8, "register_width": 8},
    **{"immediate_for_register": 6, "register_for_immediate": 3, "immediate_value": 5},
    **{"drop_operand": 4, "extra_operand": 4, "swap_operands": 2, "non_register_operand": 2},
    **{"sink": 3, "negate_operand": 2, "selector": 1, "predicate_pair": 1, "guard": 2},
    **{"braces": 2, "vector_length": 4, "address_form": 4, "other_symbol": 2},
}


class Mutator:
    """Each method returns the case itself where it finds nothing to change."""

    def __init__(self, description: Description, random: Random) -> None:
        self._random = random
        self._pick = random.choice
        self._bits = description.type_bits()
        self._modifiers = description.modifiers()
        self._class_of = {word: description.class_of(word) for word in self._modifiers}
        self._slots = {
            opcode: [slot.members for form in forms for slot in form.slots]
            for opcode, forms in description.forms_by_opcode().items()
        }
        self._all_slots = [slot for slots in self._slots.values() for slot in slots]

    def mutate(self, case: Case) -> Case:
        while True:
            (name,) = self._random.choices(list(WEIGHTS), list(WEIGHTS.values()))
            changed: Case = getattr(self, name)(case)
            if changed != case:
                return replace(changed, mutation=name)

    def _splice(self, items: Sequence[str], start: int, drop: int, *new: str) -> tuple[str, ...]:
        return (*items[:start], *new, *items[start + drop :])

    def _insert(self, items: Sequence[str], item: str) -> tuple[str, ...]:
        return self._splice(items, self._random.randint(0, len(items)), 0, item)

    def _change_word(self, case: Case, change: Callable[[str], list[str]]) -> Case:
        """Any word after the first, since some that look like modifiers belong to the name."""
        name, *words = *case.opcode.split("."), *case.modifiers
        if not words:
            return case
        i = self._random.randrange(len(words))
        changed = self._splice(words, i, 1, *change(words[i]))
        return case if list(changed) == words else _renamed(case, name, changed)

    def _rival(self, case: Case, word: str) -> str:
        """Another word for the same purpose."""
        slots = [slot for slot in self._slots.get(case.opcode, []) if word in slot]
        kind = self._class_of.get(word, "other")
        if kind != "other" and self._random.random() < 0.6:
            return self._pick([other for other in self._modifiers if self._class_of[other] == kind])
        rivals = [other for slot in slots for other in slot if other != word]
        return self._pick(rivals or self._pick(self._all_slots))

    def add_modifier(self, case: Case) -> Case:
        own = self._slots.get(case.opcode)
        slots = own if own and self._random.random() < 0.4 else self._all_slots
        return replace(case, modifiers=self._insert(case.modifiers, self._pick(self._pick(slots))))

    def drop_modifier(self, case: Case) -> Case:
        return self._change_word(case, lambda _: [])

    def swap_modifier(self, case: Case) -> Case:
        return self._change_word(case, lambda word: [self._rival(case, word)])

    def duplicate_modifier(self, case: Case) -> Case:
        return self._change_word(case, lambda word: [word, word])

    def conflicting_modifier(self, case: Case) -> Case:
        return self._change_word(case, lambda word: [word, self._rival(case, word)])

    def reorder_modifiers(self, case: Case) -> Case:
        name, *words = *case.opcode.split("."), *case.modifiers
        if len(words) < 2:
            return case
        moved = words.pop(self._random.randrange(len(words)))
        changed = _renamed(case, name, self._insert(words, moved))
        return case if changed.instruction == case.instruction else changed

    def _retype(self, case: Case, registers: bool) -> Case:
        places = [i for i, word in enumerate(case.modifiers) if word in self._bits]
        if not places:
            return case
        i = self._pick(places)
        new = self._pick(list(PREFIXES if self._random.random() < 0.7 else self._bits))
        old_bits = self._bits[case.modifiers[i]]
        prefix = PREFIXES.get(new) or PREFIXES.get(f"b{self._bits[new]}", "r")

        def follow(register: re.Match[str]) -> str:
            follows = registers and self._bits[TYPES[register[1]]] == old_bits
            return f"%{prefix}{register[2]}" if follows else register[0]

        operands = tuple(o if o[0] == "[" else REGISTER.sub(follow, o) for o in case.operands)
        return replace(case, modifiers=self._splice(case.modifiers, i, 1, new), operands=operands)

    def other_type(self, case: Case) -> Case:
        return self._retype(case, registers=False)

    def other_type_and_registers(self, case: Case) -> Case:
        return self._retype(case, registers=True)

    def _change(
        self, case: Case, pattern: str | re.Pattern[str], change: Callable[[re.Match[str]], str]
    ) -> Case:
        """Rewrites one match of the pattern, in one of the operands that have any."""
        places = [i for i, text in enumerate(case.operands) if re.search(pattern, text)]
        if not places:
            return case
        i = self._pick(places)
        text = case.operands[i]
        match = self._pick(list(re.finditer(pattern, text)))
        changed = text[: match.start()] + change(match) + text[match.end() :]
        return replace(case, operands=self._splice(case.operands, i, 1, changed))

    def _rewrite(self, case: Case, pattern: str | re.Pattern[str], *templates: str) -> Case:
        return self._change(case, pattern, lambda match: match.expand(self._pick(templates)))

    def _other_register(self, case: Case, same_width: bool) -> Case:
        """Changes one register, or all those of one vector."""

        def change(match: re.Match[str]) -> str:
            bits = self._bits[TYPES[REGISTER.findall(match[0])[0][0]]]
            names = [name for name in PREFIXES if (self._bits[name] == bits) == same_width]
            return REGISTER.sub(rf"%{PREFIXES[self._pick(names)]}\2", match[0])

        whole = rf"\{{{REGISTER.pattern}[^}}]*\}}|{REGISTER.pattern}"
        return self._change(case, self._pick((whole, REGISTER.pattern)), change)

    def register_class(self, case: Case) -> Case:
        return self._other_register(case, same_width=True)

    def register_width(self, case: Case) -> Case:
        return self._other_register(case, same_width=False)

    def immediate_for_register(self, case: Case) -> Case:
        literals = "0", "1", "4", "32", "-1", "1.0", "0f3F800000", "0d3FF0000000000000"
        return self._rewrite(case, REGISTER, *literals)

    def register_for_immediate(self, case: Case) -> Case:
        return self._rewrite(case, LITERAL, "%r0", "%r0", "%rd0", "%rs0", "%p0")

    def immediate_value(self, case: Case) -> Case:
        def change(match: re.Match[str]) -> str:
            old = int(match[0], 0)
            return str(self._pick((old - 1, old + 1, old * 2, *self._random.sample(VALUES, 3))))

        return self._change(case, LITERAL, change)

    def drop_operand(self, case: Case) -> Case:
        if not case.operands:
            return case
        i = self._random.randrange(len(case.operands))
        return replace(case, operands=self._splice(case.operands, i, 1))

    def extra_operand(self, case: Case) -> Case:
        extra = self._pick(("0", "%r0", "%rd0", "%p0", *case.operands[-1:]))
        return replace(case, operands=(*case.operands, extra))

    def swap_operands(self, case: Case) -> Case:
        if len(case.operands) < 2:
            return case
        i = self._random.randrange(len(case.operands) - 1)
        swapped = self._splice(case.operands, i, 2, case.operands[i + 1], case.operands[i])
        return replace(case, operands=swapped)

    def non_register_operand(self, case: Case) -> Case:
        others = "%laneid", "%tid.x", "WARP_SZ", "svar", "gvar", "[gvar]", r"\g<0>+4"
        return self._rewrite(case, REGISTER, *others)

    def sink(self, case: Case) -> Case:
        return self._rewrite(case, REGISTER, "_")

    def negate_operand(self, case: Case) -> Case:
        return self._rewrite(case, REGISTER, r"-\g<0>", r"!\g<0>")

    def selector(self, case: Case) -> Case:
        selectors = "x", "b0", "b3", "b4", "h0", "h1", "h2", "h10", "h04", "b3210", "b7654", "b20"
        pattern = rf"({REGISTER.pattern})(\.\w+)?"
        return self._rewrite(case, pattern, *(rf"\1.{selector}" for selector in selectors))

    def predicate_pair(self, case: Case) -> Case:
        if not case.operands:
            return case
        first, bar, _ = case.operands[0].partition("|")
        return replace(case, operands=(first if bar else first + "|%p0", *case.operands[1:]))

    def guard(self, case: Case) -> Case:
        return replace(case, guard=self._pick(("@%p0", "@!%p0", "@%p1", "@!%p1", "@%r0")))

    def braces(self, case: Case) -> Case:
        if self._random.random() < 0.5:
            return self._rewrite(case, REGISTER, r"{\g<0>}")
        return self._rewrite(case, r"\{([^,}]*)[^}]*\}", r"\1", r"\1", "%pair", "%quad")

    def vector_length(self, case: Case) -> Case:
        def change(match: re.Match[str]) -> str:
            items = match[1].split(", ")
            length = self._pick((len(items) - 1, len(items) + 1, len(items) // 2, len(items) * 2))
            return "{" + ", ".join((items * 2)[: max(length, 1)]) + "}"

        return self._change(case, r"\{([^}]*)\}", change)

    def address_form(self, case: Case) -> Case:
        forms = r"\1", r"[\1-8]", r"[\1+1]", r"[\1+%r0]", "[256]", "gvar[1]", "svar[%r0]"
        return self._rewrite(case, r"\[(%?\w+)[^],]*\]", *forms, *(f"[{s}]" for s in SYMBOLS[:4]))

    def other_symbol(self, case: Case) -> Case:
        return self._rewrite(case, rf"\b(?:{'|'.join(SYMBOLS)}|samp0|here)\b", *SYMBOLS)


def _renamed(case: Case, name: str, words: tuple[str, ...]) -> Case:
    """Keeps the opcode, by which misses are grouped, as long as the words still begin with it."""
    rest = tuple(case.opcode.split(".")[1:])
    if words[: len(rest)] == rest:
        return replace(case, modifiers=words[len(rest) :])
    return replace(case, opcode=name, modifiers=words)
