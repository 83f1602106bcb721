"""Writes the tables that src/isa/tables.h declares, and the expressions that they refer to."""

from __future__ import annotations

import re
from collections.abc import Iterable

from .description import LITERALS, OPAQUE, Description, Form, Gate, Operand, Registers, Rule
from .expression import Expression, Translator, count_of, doubled, parse_expression, shape_part
from .headers import NOTICE, named_checks
from .ids import Ids, constant
from .lines import DescriptionError
from .operands import ATTRIBUTES, MEMORY_KINDS
from .pools import Pool, Strings, array, hash_table, row

ACCESS = {"out": 2, "inout": 3, "load": 5, "store": 9}  # ptx_access bits.
LARGEST = (1 << 63) - 1


def bit_set(bits: Iterable[int]) -> str:
    return hex(sum(1 << bit for bit in set(bits))) + "U"


def selector_pattern(text: str) -> str:
    """`b3#<4` as the selector .b30, the digits that are free, and their limit."""
    match = re.fullmatch(r"([bh])([\d#]{1,4})(?:<(\d))?", text)
    if not match:
        raise DescriptionError(f"`{text}` is not a selector")
    unit = "PTX_SELECT_BYTES" if match[1] == "b" else "PTX_SELECT_HALVES"
    selector = f"PTX_SELECTOR({unit}, {len(match[2])}, 0x{match[2].replace('#', '0')})"
    free = "".join("F" if digit == "#" else "0" for digit in match[2])
    return row(selector, "0x" + free, match[3] or 8)


class Tables:
    def __init__(self, description: Description, ids: Ids) -> None:
        self.description = description
        self.ids = ids
        self.modifier_ids = ids.values["modifier"]
        self.checks = named_checks(description)
        self.semantics = [None, *description.semantics()]
        self.expressions = {"1": 0}
        self.gate_rows: dict[Gate, str] = {}
        self.strings = Strings("char ptxi_strings")
        self.words = Pool("uint16_t ptxi_words")
        self.slots = Pool("ptxi_slot ptxi_slots")
        self.specs = Pool("ptxi_operand_spec ptxi_operand_specs")
        self.spans = Pool("ptxi_value_span ptxi_value_spans")
        self.selectors = Pool("ptxi_selector_pattern ptxi_selector_patterns")
        self.gates = Pool("ptxi_gate ptxi_gates")
        self.rules = Pool("ptxi_rule ptxi_rules")
        self.forms = Pool("ptxi_form ptxi_forms")
        self.parts = [self._opcodes(), self._modifiers(), self._targets(), self._registers()]

    def source(self) -> str:
        vocabularies = [self._vocabulary(k) for k in ("opcode", "modifier", "target", "register")]
        classes = array(
            "uint16_t ptxi_class_names", [0, *map(self.strings.add, self.ids.values["class"])]
        )
        versions = array("uint16_t ptxi_versions", [*sorted(self.description.versions)[::-1], 0])
        pools = self.words, self.slots, self.specs, self.spans, self.selectors, self.gates
        arrays = [pool.c() for pool in (*pools, self.rules, self.forms)] + [self.strings.c()]
        head = f'{NOTICE}#include "isa/tables.h"\n'
        return "\n".join([head, *self.parts, *vocabularies, classes, versions, *arrays])

    def cases(self) -> str:
        return NOTICE + "".join(f"case {n}: return {c};\n" for c, n in self.expressions.items())

    def _vocabulary(self, kind: str) -> str:
        values = self.ids.values[kind]
        buckets = hash_table(values)
        names = [row(0, 0), *(row(self.strings.add(name), len(name)) for name in values)]
        fields = f"{kind}_buckets", f"{kind}_names", len(buckets) - 1, len(names)
        return (
            f"static {array(f'uint16_t {kind}_buckets', buckets)}"
            f"static {array(f'ptxi_spelling {kind}_names', names)}"
            f"const ptxi_vocabulary ptxi_{kind}_vocabulary = {row(*fields)};\n"
        )

    def _holders(self, names: Iterable[str]) -> str:
        return bit_set(
            29 + LITERALS.index(n) if n in LITERALS else self._type_bit(n) for n in names
        )

    def _type_bit(self, name: str) -> int:
        if self.modifier_ids[name] > self.modifier_ids["surfref"]:
            raise DescriptionError(f"no variable has the type {name}, so it cannot be a holder")
        return self.modifier_ids[name]

    def wider_holders(self, name: str) -> list[str]:
        """A wider register is judged as the type of its own width, but floats never widen."""
        types = self.description.types
        if not re.fullmatch(r"[busf]\d+", name):
            return []
        kin = [t for t in types if re.fullmatch(f"[b{name[0]}]" + r"\d+", t)]
        wider = [t for t in kin if max(types[name].bits, 7) < types[t].bits <= 128]
        if name[0] == "f":
            return [t for t in wider if t[0] == "b"]
        own = [t for t in wider if t[0] == name[0] or types[t].bits == 128]
        return [h for t in own for h in types[t].holders if h not in LITERALS]

    def _modifier(self, name: str) -> str:
        description = self.description
        declared = description.types.get(name)
        modifier_class = description.class_of(name)
        return row(
            self._holders(declared.holders if declared else []),
            self._holders(self.wider_holders(name) if declared else []),
            self._holders(self._undocumented_holders(name) if declared else []),
            declared.bits if declared else 0,
            self.modifier_ids.get(doubled(name) or "", 0),
            min(count_of(name), 0xFFFF),
            row(*(shape_part(name, part) for part in "mnk")),
            constant("class", modifier_class),
            int(modifier_class in description.ordered),
            int(name in description.repeatable),
            int(name in description.ignorable),
            f"PTX_TYPE_{declared.kind.upper()}" if declared else 0,
            int(declared.is_signed) if declared else 0,
            declared.lanes if declared else 0,
        )

    def _undocumented_holders(self, name: str) -> list[str]:
        """An integer type takes .f16x2 registers by accident, as a wider register too."""
        types = self.description.types
        kin = [other for other in types.values() if other.kind == types[name].kind]
        registers = [h for other in kin for h in other.undocumented if h not in LITERALS]
        return [*registers, *types[name].undocumented]

    def _modifiers(self) -> str:
        rows = ["{.count = 1}", *map(self._modifier, self.modifier_ids)]
        return array("ptxi_modifier_info ptxi_modifiers", rows)

    def _targets(self) -> str:
        targets = [self.description.targets[name] for name in self.ids.values["target"]]
        rows = [row(t.version, t.number, t.family, t.gpu, ord(t.suffix or "\0")) for t in targets]
        return array("ptxi_target_info ptxi_target_infos", ["{0}", *rows])

    def _gate(self, gate: Gate) -> str:
        if gate not in self.gate_rows:
            targets = [self.ids.values["target"][n] for n in self.description.targets_of(gate)]
            self.gate_rows[gate] = row(bit_set(targets), gate.version)
        return self.gate_rows[gate]

    def _register(self, block: Registers) -> str:
        if len(block.clauses.rules) > 1:
            raise DescriptionError(f"{block.names[0]} can have only one `needs`")
        gates = block.clauses.rules[0].gates if block.clauses.rules else [Gate(0, ())]
        return row(
            *(f"{value}U" for value in block.values),
            self._holders(block.legacy_types),
            self.gates.add(map(self._gate, gates)),
            self.modifier_ids[block.type],
            f"PTXI_VARIES_{block.varies.upper()}",
            int(block.vector),
        )

    def _registers(self) -> str:
        blocks = {name: block for block in self.description.registers for name in block.names}
        rows = [self._register(blocks[name]) for name in self.ids.values["register"]]
        return array("ptxi_special_info ptxi_specials", ["{0}", *rows])

    def _opcodes(self) -> str:
        rows = [
            self.forms.add(
                self._form(form, block.semantics_of(name, form))
                for block in self.description.blocks
                if name in block.opcodes
                for form in block.forms
            )
            for name in self.ids.values["opcode"]
        ]
        return array("ptxi_rows ptxi_opcode_forms", ["{0}", *rows])

    def _form(self, form: Form, semantics: str | None) -> str:
        terms = Translator(
            self.modifier_ids,
            {slot.name: at for at, slot in enumerate(form.slots) if slot.name},
            {operand.name: at for at, operand in enumerate(form.all_operands)},
        )
        members = [[self.modifier_ids[m] for m in slot.members] for slot in form.slots]
        slots = [row(bit_set(m % 64 for m in ids), self.words.add(ids)) for ids in members]
        rules = [
            [self._rule(rule, terms) for rule in form.rules if _rule_stage(rule) == stage]
            for stage in ("modifiers", "effects", "gates", "operands")
        ]
        return row(
            bit_set(m % 64 for ids in members for m in ids),
            bit_set(at for at, slot in enumerate(form.slots) if not slot.optional),
            self.slots.add(slots),
            self._operands(form.operands, form, terms),
            *map(self.rules.add, rules),
            self.words.add(map(self.checks.index, form.checks)),
            self._expression(form.registers, terms),
            self._expression(form.semantics.condition if form.semantics else None, terms),
            self.semantics.index(semantics),
        )

    def _expression(self, expression: Expression | None, terms: Translator) -> int:
        code = terms.c(expression.root) if expression else "1"
        return self.expressions.setdefault(code, len(self.expressions))

    def _rule(self, rule: Rule, terms: Translator) -> str:
        return row(
            " | ".join(f"PTX_EFFECT_{name.upper()}" for name in rule.effects) or 0,
            self.gates.add(map(self._gate, rule.gates)),
            self._expression(rule.condition, terms),
            self.strings.add(_with_slot_markers(rule.message, terms)),
            f"PTXI_RULE_{rule.kind.upper()}",
            int(_rule_stage(rule) == "operands"),
        )

    def _operands(self, operands: list[Operand], form: Form, terms: Translator) -> str:
        return self.words.add(
            [self.specs.index(self._operand(one, form, terms)) for one in operands]
        )

    def removed_holders(self, operand: Operand, form: Form) -> set[str]:
        last = self.modifier_ids["surfref"]
        variables = {name for name in self.description.types if self.modifier_ids[name] <= last}
        removed = set(operand.lists.get("except", []))
        if "only" in operand.lists:
            removed |= {*variables, *LITERALS} - set(operand.added_holders)
        if operand.flags & {"reg", "out", "inout"}:
            removed |= set(LITERALS)
        if "const" in operand.flags:
            removed |= variables - set(OPAQUE)
        if _has_own_integer_type(operand, form):
            removed |= {"f16x2"} - set(operand.added_holders)
        return removed

    def _operand(self, operand: Operand, form: Form, terms: Translator) -> str:
        lists = operand.lists
        attributes = [name for name in ATTRIBUTES if name in operand.flags]
        attributes += ["optional"] * operand.optional + ["spaces"] * ("spaces" in lists)
        access = 0
        for flag in operand.flags:
            access |= ACCESS.get(flag, 0)
        return row(
            self._holders(operand.added_holders),
            self._holders(self.removed_holders(operand, form)),
            self._holders(lists.get("undocumented", [])),
            " | ".join(f"PTXI_{name.upper()}" for name in attributes) or 0,
            self.strings.add(operand.name),
            self.words.add([self._expression(choice, terms) for choice in operand.types]),
            self.spans.add(row(*(min(n, LARGEST) for n in span)) for span in operand.values),
            self.selectors.add(map(selector_pattern, lists.get("select", []))),
            self.words.add(self.modifier_ids[space] for space in lists.get("spaces", [])),
            self._operands(operand.items, form, terms),
            self._expression(operand.condition, terms),
            self._expression(operand.argument, terms),
            f"PTXI_SHAPE_{operand.shape.upper()}",
            access or 1,
            next(at for at, other in enumerate(form.all_operands) if other is operand),
            self._memory(operand, terms),
        )

    def _memory(self, operand: Operand, terms: Translator) -> str:
        """A ptxi_memory_spec."""
        kind = next((name for name in MEMORY_KINDS if name in operand.flags), None)
        if not kind and operand.shape != "address":
            return "{0}"
        return row(
            self._expression(operand.extent.get("bytes"), terms),
            self._expression(operand.extent.get("align"), terms),
            self._expression(operand.extent.get("masked", parse_expression("0", True)), terms),
            terms.operands[operand.size_operand] + 1 if operand.size_operand else 0,
            f"PTX_MEMORY_{(kind or 'data').upper()}",
        )


def _has_own_integer_type(operand: Operand, form: Form) -> bool:
    """A count or a mask, say, whose type is not that of the instruction."""
    of_instruction = {slot.members for slot in form.slots}
    return bool(operand.types) and all(
        re.fullmatch(r"\.[us]\d+", choice.text) and choice.root.words not in of_instruction
        for choice in operand.types
    )


def _with_slot_markers(message: str, terms: Translator) -> str:
    """`{T}` becomes byte 1 and a letter for the slot, for validate/instruction/rules.c."""
    return re.sub(
        r"\{(\w+)\}",
        lambda m: "\x01" + chr(ord("A") + terms.slots[m[1]]) if m[1] in terms.slots else m[0],
        message,
    )


def _rule_stage(rule: Rule) -> str:
    """Which of a form's lists holds the rule; see ptxi_form."""
    if rule.condition and rule.condition.looks_at_operands:
        return "operands"
    return {"require": "modifiers", "effect": "effects"}.get(rule.kind, "gates")
