"""Writes the text of `ptxtool explain` for each opcode and special register."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Mapping
from itertools import accumulate, chain

from .description import Block, Clauses, Description, Form, Registers, Rule, Slot, version_text
from .headers import NOTICE
from .ids import Ids
from .pools import array, characters

# Stands for the opcode, so that opcodes with one block share one text.
OPCODE = "\x01"
# Attributes that only track what ptxas tolerates, and would not help a reader.
FINE_PRINT = re.compile(
    r" (?:bare|wide|indexed|mixed|exact|padded|absolute|pair_sink|masked"
    r"|(?:also|undocumented|except|bytes|align|masked)\((?:[^()]|\([^()]*\))*\))(?=[], ]|$)"
)
UNSUPPORTED_PAGE = """\
# What the CPU device does not run

A module that holds one of these loads. A thread that reaches it stops the launch with the error
`unsupported`, at its line. `src/isa/generate.py docs/unsupported.md` writes this page from the ISA
description.

| Family | Instructions that do not run |
|---|---|
{}

| Instruction | Modifiers with which it does not run |
|---|---|
{}
"""
VARIATION = {
    "launch": "It is the same for every thread of a launch.",
    "time": "Two reads may give different values.",
    "thread": "Each thread has its own value.",
}


def _wrapped(text: str, indent: int) -> str:
    margin = " " * indent
    if indent + len(text) <= 96:
        return margin + text
    return textwrap.fill(
        text, 96, initial_indent=margin, subsequent_indent=margin + "    ", break_on_hyphens=False
    )


def _slot(slot: Slot) -> str:
    members = " ".join("." + word for word in slot.words)
    choice = members if len(slot.members) == 1 else "{" + members + "}"
    return (f"{slot.name}:" if slot.name else "") + choice + "?" * slot.optional


def _rule(rule: Rule) -> str:
    gates = ", or ".join(
        " and ".join(
            [f"PTX {version_text(gate.version)}"] * bool(gate.version)
            + ["|".join(gate.targets)] * bool(gate.targets)
        )
        for gate in rule.gates
    )
    condition = f" if {rule.condition.text}" if rule.condition else ""
    return {
        "needs": f"needs {gates}{condition}",
        "removed": f"refused from {gates}{condition}: {rule.message}",
        "require": f"rule: {rule.message}",
        "undocumented": f"undocumented{condition}: {rule.message}",
        "effect": f"effects: {' '.join(rule.effects)}{condition}",
    }[rule.kind]


def _clauses(clauses: Clauses, indent: int) -> list[str]:
    lines = [clauses.about] * bool(clauses.about) + [_rule(rule) for rule in clauses.rules]
    return [_wrapped(line, indent) for line in dict.fromkeys(lines)]


def _form(form: Form) -> list[str]:
    syntax = _wrapped(" ".join([OPCODE, *map(_slot, form.slots)]), 2)
    operands = [_wrapped(FINE_PRINT.sub("", operand.text), 8) for operand in form.operands]
    return ["", syntax, *operands, *_clauses(form.own, 4), *_on_cpu(form)]


def _summary(form: Form) -> str:
    return " ".join(filter(None, [form.shared.about, form.own.about]))


def _on_cpu(form: Form) -> list[str]:
    if not form.semantics:
        return ["    the CPU device does not run this form"]
    words = _exceptions(form)
    return [_wrapped(f"the CPU device does not run it with {words}", 4)] if words else []


def _exceptions(form: Form) -> str:
    words = form.semantics.exceptions if form.semantics else ()
    return " ".join(f".{word}" for slot in form.slots for word in slot.members if word in words)


def unsupported_page(description: Description) -> str:
    """The page of the manual that lists what the CPU device does not run."""
    whole: dict[str, list[str]] = {}
    parts: dict[str, dict[str, None]] = {}
    for opcode, forms in description.forms_by_opcode().items():
        if not any(form.semantics for form in forms):
            family = next(b.family for b in description.blocks if opcode in b.opcodes)
            whole.setdefault(family.replace("_", " "), []).append(f"`{opcode}`")
            continue
        for word in (word for form in forms for word in _exceptions(form).split()):
            parts.setdefault(opcode, {})[f"`{word}`"] = None
    return UNSUPPORTED_PAGE.format(_table(whole), _table(parts))


def _table(rows: Mapping[str, Iterable[str]]) -> str:
    return "\n".join(f"| {name} | {', '.join(items)} |" for name, items in rows.items())


def _block(block: Block) -> str:
    lines = [f"{OPCODE} ({block.family.replace('_', ' ')})", *_clauses(block.shared, 2)]
    return "\n".join(lines + [line for form in block.forms for line in _form(form)]) + "\n"


def _registers(block: Registers) -> str:
    lines = [f"{OPCODE}: {'.v4 ' * block.vector}.{block.type}", *_clauses(block.clauses, 2)]
    lines.append("  " + VARIATION.get(block.varies, f"It is the same within a {block.varies}."))
    if block.values[1]:
        lines.append("  Its values are {} to {}.".format(*block.values))
    return "\n".join(lines) + "\n"


def manual_source(description: Description, ids: Ids) -> str:
    pages: dict[str, list[str]] = {}
    for block in description.blocks:
        for opcode in block.opcodes:
            pages.setdefault(opcode, []).append(_block(block))
    for registers in description.registers:
        pages |= {name: [_registers(registers)] for name in registers.names}
    forms = description.forms_by_opcode()
    summaries = [[_summary(form) for form in forms[name]] for name in ids.values["opcode"]]
    in_order = list(chain.from_iterable(summaries))
    offsets, size = {}, 0
    for text in dict.fromkeys([*("\n".join(parts) for parts in pages.values()), *in_order]):
        offsets[text] = size
        size += len(text) + 1
    indices = [
        array(f"uint32_t ptxi_{kind}_pages", [0, *(offsets["\n".join(pages[n])] for n in names)])
        for kind, names in ids.values.items()
        if kind in ("opcode", "register")
    ]
    indices += [
        array("uint32_t ptxi_summaries", [offsets[text] for text in in_order]),
        array("uint16_t ptxi_first_summaries", [0, 0, *accumulate(map(len, summaries))]),
    ]
    texts = array("char ptxi_manual", map(characters, offsets))
    return "\n".join([f'{NOTICE}#include "isa/tables.h"\n', texts, *indices])
