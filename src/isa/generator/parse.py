"""Parses the description files. `load()` is the way in."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from .description import (
    LITERALS,
    Block,
    Clauses,
    Description,
    Form,
    Gate,
    Registers,
    Rule,
    Semantics,
    Slot,
    Target,
    Type,
)
from .expression import OPERAND_FACTS, parse_expression
from .lines import DescriptionError, read_lines, split_outside
from .operands import parse_operands, parse_values, split_condition

FOLDER = Path(__file__).resolve().parent.parent / "description"
# An opcode's forms are tried in the order of their files, so the commonest come first.
FIRST_FILES = ("common", "targets", "integer", "float")
KEYWORDS = (
    *("op", "form", "register", "type", "class", "ordered", "repeatable", "target", "versions"),
    *("ignorable", "release"),
    *("about", "takes", "needs", "removed", "require", "undocumented", "effect", "check"),
    *("registers", "runs"),
    *("vector", "also", "varies", "values"),
)


def description_files() -> list[Path]:
    first = [FOLDER / f"{name}.isa" for name in FIRST_FILES]
    found = sorted(FOLDER.glob("*.isa"))
    return [path for path in first if path in found] + [path for path in found if path not in first]


def load() -> Description:
    """The whole description. Raises DescriptionError."""
    parser = _Parser()
    common: dict[str, str] = {}
    for path in description_files():
        parser.family = path.stem
        for line in read_lines(path, KEYWORDS, common if path.stem == "common" else dict(common)):
            parser.place = line.place
            try:
                getattr(parser, "on_" + line.keyword)(line.text)
            except ValueError as error:
                raise DescriptionError(f"{line.place}: {error}") from error
    _check_names(parser.description)
    return parser.description


def parse_version(text: str) -> int:
    major, minor = text.split(".")
    return int(major) * 100 + int(minor)


def _spelled_out(word: str) -> list[str]:
    """`x<2..6/2>` is x2, x4 and x6, and `x<2>` is x0 and x1."""
    span = re.fullmatch(r"(.*)<(.*)>(.*)", word)
    if not span:
        return [word]
    ((low, high, step),) = parse_values(span[2])
    numbers = range(low, high + 1, step) if ".." in span[2] else range(low)
    return [f"{span[1]}{number}{span[3]}" for number in numbers]


def _slot(text: str) -> Slot:
    match = re.fullmatch(r"(?:(\w+):)?(?:\.([\w:]+)|\{([^{}]+)\})(\??)", text)
    if not match:
        raise ValueError(f"`{text}` is not a slot")
    words = tuple(dict.fromkeys(word.lstrip(".") for word in (match[2] or match[3]).split()))
    members = dict.fromkeys(member for word in words for member in _spelled_out(word))
    return Slot(match[1], words, tuple(members), bool(match[4]))


def _split_message(text: str) -> tuple[str, str]:
    match = re.fullmatch(r'([^"]*)((?:"[^"]*"\s*)+)', text)
    if not match:
        raise ValueError("the line must end with a message in double quotes")
    return match[1].strip(), " ".join(part.strip() for part in re.findall(r'"([^"]*)"', match[2]))


class _Parser:
    """A method for each keyword. They raise ValueError."""

    def __init__(self) -> None:
        self.description = Description()
        self.family = ""
        self.place = ""
        self.clauses = Clauses()  # Where the next clause goes.

    def on_op(self, text: str) -> None:
        self.description.blocks.append(Block(self.family, text.split()))
        self.clauses = self.description.blocks[-1].shared

    def on_form(self, text: str) -> None:
        block = self.description.blocks[-1]
        self.clauses = Clauses()
        slots = [_slot(word) for word in split_outside(text, " ")]
        block.forms.append(Form(self.place, slots, self.clauses, block.shared))

    def on_register(self, text: str) -> None:
        type_name, *words = text.split()
        names = [name for word in words for name in _spelled_out(word)]
        self.description.registers.append(Registers(type_name, names))
        self.clauses = self.description.registers[-1].clauses

    def on_type(self, text: str) -> None:
        match = re.fullmatch(r"(\w+) (\d+)( signed)? (\w+):(.*?)(?: undocumented\((.*)\))?", text)
        if not match:
            raise ValueError("expected `type NAME BITS [signed] KIND: HOLDER...`")
        name, bits, signed, kind, holders, tolerated = match.groups()
        undocumented = tuple((tolerated or "").split())
        lanes = int(name[-1]) if name[-2] == "x" else 1
        self.description.types[name] = Type(
            int(bits), kind, bool(signed), lanes, (*holders.split(), *undocumented), undocumented
        )

    def on_class(self, text: str) -> None:
        name, _, words = text.partition(":")
        members = self.description.classes.setdefault(name.strip(), [])
        members += [member for word in words.split() for member in _spelled_out(word)]

    def on_ordered(self, text: str) -> None:
        self.description.ordered.update(text.split())

    def on_repeatable(self, text: str) -> None:
        self.description.repeatable.update(text.split())

    def on_ignorable(self, text: str) -> None:
        self.description.ignorable.update(text.split())

    def on_target(self, text: str) -> None:
        match = re.fullmatch(r"(sm_(\d+)([af]?))\s+(\S+)(?: family (\d+))?(?: as sm_(\d+))?", text)
        if not match:
            raise ValueError("expected `target NAME VERSION [family N] [as NAME]`")
        name, number, suffix, version, family, gpu = match.groups()
        self.description.targets[name] = Target(
            name,
            parse_version(version),
            int(number),
            suffix,
            int(family or number),
            int(gpu or number),
        )

    def on_versions(self, text: str) -> None:
        self.description.versions += map(parse_version, text.split())

    def on_about(self, text: str) -> None:
        self.clauses.about = text

    def on_takes(self, text: str) -> None:
        self.clauses.operands = parse_operands(text, self.description.types)

    def on_check(self, text: str) -> None:
        self.clauses.checks += text.split()

    def on_release(self, text: str) -> None:
        release, newest = text.split()
        self.description.releases[release] = parse_version(newest)

    def on_registers(self, text: str) -> None:
        self.clauses.registers = parse_expression(text, False)

    def on_runs(self, text: str) -> None:
        head, _, exceptions = text.partition(" unless ")
        names = tuple(head.split())
        if len(names) not in (1, len(self.description.blocks[-1].opcodes)):
            raise ValueError("`runs` takes one name, or one for each opcode")
        self.clauses.semantics = Semantics(names, tuple(exceptions.split()))

    def _add(self, rule: Rule) -> None:
        self.clauses.rules.append(replace(rule, place=self.place))

    def on_needs(self, text: str) -> None:
        head, condition = split_condition(text)
        self._add(Rule("needs", text, condition, tuple(map(self._gate, head.split("|")))))

    def on_removed(self, text: str) -> None:
        rest, advice = _split_message(text)
        head, condition = split_condition(rest)
        self._add(Rule("removed", rest, condition, (self._gate(head),), advice))

    def on_require(self, text: str) -> None:
        rest, message = _split_message(text)
        self._add(Rule("require", rest, parse_expression(rest, True), (), message))

    def on_undocumented(self, text: str) -> None:
        rest, advice = _split_message(text)
        match = re.fullmatch(r"(?:in (?:(\S+)\.\.)?(\S+))?\s*(?:if (.*))?", rest)
        if not match or not {match[1], match[2]} <= {None, *self.description.releases}:
            raise ValueError('expected `undocumented [in RELEASE..RELEASE] [if C] "advice"`')
        first, last, condition_text = match.groups()
        condition = parse_expression(condition_text, True) if condition_text else None
        releases = f"ptxas {first} to {last}" if first else f"ptxas {last}"
        who = f"only {releases} takes it" if last else "ptxas takes it by accident"
        self._add(Rule("undocumented", rest, condition, (), f"{who}; {advice}"))
        if last:
            # No assembler takes both the form and a .version that came after those releases.
            newer = min(v for v in self.description.versions if v > self.description.releases[last])
            reason = f"{who}, which knows no such version; {advice}"
            self._add(Rule("removed", rest, condition, (Gate(newer, ()),), reason))

    def on_effect(self, text: str) -> None:
        head, condition = split_condition(text)
        self._add(Rule("effect", text, condition, effects=tuple(head.split())))

    def on_vector(self, _: str) -> None:
        self.description.registers[-1].vector = True

    def on_also(self, text: str) -> None:
        self.description.registers[-1].legacy_types = text.strip("()").split()

    def on_varies(self, text: str) -> None:
        self.description.registers[-1].varies = text

    def on_values(self, text: str) -> None:
        ((low, high, _),) = parse_values(text.strip("()"))
        self.description.registers[-1].values = low, high

    def _gate(self, text: str) -> Gate:
        targets = [word for word in text.split() if word.startswith("sm_")]
        versions = [parse_version(word) for word in text.split() if word not in targets]
        for name in (end for word in targets for end in word.split("..")):
            if name not in self.description.targets:
                raise ValueError(f"{name} is not a target")
        if len(versions) > 1 or not set(versions) <= set(self.description.versions):
            raise ValueError(f"a gate has at most one version, and one that exists: `{text}`")
        return Gate(max(versions, default=0), tuple(targets))


def _check_names(description: Description) -> None:
    """Catches misspellings, which would otherwise be conditions that never hold."""
    modifiers = set(description.modifiers())
    holders = {*description.types, *LITERALS}
    forms = [form for block in description.blocks for form in block.forms]
    slots = {slot.name for form in forms for slot in form.slots if slot.name}
    operands = {operand.name for form in forms for operand in form.all_operands}
    for form in forms:
        unknown: set[str] = set()
        for expression in form.expressions():
            unknown |= set(expression.root.words_of("modifier", "written", "in")) - modifiers
            unknown |= set(expression.root.words_of("slot")) - slots
            unknown |= set(expression.root.words_of("has", *OPERAND_FACTS)) - operands
        for operand in form.all_operands:
            for name in ("also", "undocumented", "except", "only"):
                unknown |= set(operand.lists.get(name, [])) - holders
            unknown |= set(operand.lists.get("spaces", [])) - modifiers
            if operand.size_operand:
                unknown |= {operand.size_operand} - {other.name for other in form.operands}
        if unknown:
            raise DescriptionError(f"{form.place}: unknown names: {' '.join(sorted(unknown))}")
