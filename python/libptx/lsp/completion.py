"""Completion. It reads the line up to the cursor, which is seldom yet a statement."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator

from lsprotocol import types
from lsprotocol.types import CompletionItemKind as Kind

from .. import Directive, SpecialRegister, Symbol, Target
from ..isa import directive_spelling, modifiers_of, next_words
from .document import Document
from .names import function_at, symbols_in_scope
from .navigation import declaration_text

MOST_OF_A_RANGE = 200
Choice = tuple[str, Kind, str | None]

_COMMENT = re.compile(r'"[^"\n]*"|(//.*|/\*(?:.*?\*/|.*))')
# Whatever can come before a mnemonic: other statements, braces, labels and a guard.
_BEFORE_MNEMONIC = re.compile(r"(?:.*;)?(?:[\s{}]|[\w$%]+:(?!:))*(?:@!?[\w$%]+\s+)?")
_KINDS = {"function": Kind.Function, "label": Kind.Reference}
_DECLARATORS = ["entry", "func", "visible", "extern", "weak", "common", "align", "v2", "v4"]


def _directives() -> Iterator[Choice]:
    words = [name[1:] for name in map(directive_spelling, Directive) if name.startswith(".")]
    words += [*_DECLARATORS, *modifiers_of("space"), *modifiers_of("type")]
    return ((str(word), Kind.Keyword, None) for word in words)


def _spellings(symbol: Symbol, typed: str) -> Iterable[str]:
    count = symbol.variable.range if symbol.variable else None
    if count is None:
        return [symbol.name]
    digits = typed.removeprefix(symbol.name)
    first = int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 10 else 0
    # The numbers that begin with those digits: 7, 70 to 79, 700 to 799.
    spans = [range(first * 10**n, min((first + 1) * 10**n, count)) for n in range(10)]
    indices = itertools.chain(*spans) if first else range(count)
    return [f"{symbol.name}{i}" for i in itertools.islice(indices, MOST_OF_A_RANGE)]


def _names(document: Document, offset: int, typed: str) -> Iterator[Choice]:
    for register in SpecialRegister:
        yield register.value, Kind.Constant, None
    for symbol in symbols_in_scope(document, offset):
        kind, detail = _KINDS.get(symbol.kind, Kind.Variable), declaration_text(document, symbol)
        yield from ((spelling, kind, detail) for spelling in _spellings(symbol, typed))


def _choices(document: Document, offset: int, statement: str, typed: str) -> Iterable[Choice]:
    before, module = statement.removesuffix(typed), document.module
    if before.startswith(".target") and not before.endswith("."):
        return ((target.value, Kind.EnumMember, None) for target in Target)
    if before.startswith("."):
        return _directives() if before.endswith(".") else _names(document, offset, typed)
    if re.fullmatch(r"(\w[\w.:]*\.)?", before):
        if not function_at(document, offset):
            return []
        words = next_words(before[:-1], module.target, module.version)
        return ((word, Kind.Property if before else Kind.Function, None) for word in words)
    if before.endswith("."):
        return ((axis, Kind.Field, None) for axis in "xyzw")
    return _names(document, offset, typed)


def complete(document: Document, offset: int) -> types.CompletionList:
    line = document.slice(document.line_starts[document.line_of(offset)], offset)
    comments = [found for found in _COMMENT.finditer(line) if found[1]]
    if comments and comments[-1].end() == len(line) and not line.endswith("*/"):
        return types.CompletionList(is_incomplete=False, items=[])
    skipped = _BEFORE_MNEMONIC.match(_COMMENT.sub(" ", line))
    statement = skipped.string[skipped.end() :] if skipped else line
    typed = re.split(r"[^\w$%:]", statement, flags=re.ASCII)[-1]
    where = document.range(offset - len(typed), offset)
    items = {
        word: types.CompletionItem(
            word, kind=kind, detail=detail, text_edit=types.TextEdit(where, word)
        )
        for word, kind, detail in _choices(document, offset, statement, typed)
    }
    # A long range of registers is cut short, and typing on brings others.
    return types.CompletionList(is_incomplete=len(items) > MOST_OF_A_RANGE, items=[*items.values()])
