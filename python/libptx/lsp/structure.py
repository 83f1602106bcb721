"""The outline, folding and semantic highlighting."""

from __future__ import annotations

import bisect
import re
from collections.abc import Iterator

from lsprotocol import types
from lsprotocol.types import SymbolKind as Kind

from .. import Opcode, Statement, Symbol
from ..isa import modifiers_of
from .document import Document
from .names import all_statements, heading, names_in
from .navigation import declaration_text

# Each is one of the protocol's standard types, which themes have colours for.
TOKEN_TYPES = ["comment", "string", "number", "keyword", "operator", "modifier", "type"]
TOKEN_TYPES += ["variable", "parameter", "function", "label", "macro"]
_TOKEN = re.compile(
    rb"""(?P<comment>//[^\r\n]*|/\*.*?(?:\*/|\Z))|(?P<string>"[^"\r\n]*"?)|(?P<number>\d[\w.]*)
    |(?P<dotted>\.\w+(?:::\w+)*)|(?P<word>[\w$%]+)|(?P<brace>[{}])""",
    re.S | re.X,
)
_SYMBOL_TOKENS = {"function": "function", "label": "label", "special_register": "macro"}
_OPCODES = {opcode.partition(".")[0].encode() for opcode in Opcode}
_TYPES = {f".{each}".encode() for each in modifiers_of("type")}


def _outline_entry(document: Document, statement: Statement) -> types.DocumentSymbol | None:
    symbol, function = statement.symbol, statement.function
    if not symbol or (symbol.variable and symbol.variable.space == "reg"):
        return None
    inside = heading(function) + function.body if function else []
    name, extent = symbol.location, statement.extent
    return types.DocumentSymbol(
        name=symbol.name,
        kind=Kind.Function if function else Kind.Variable if symbol.variable else Kind.Key,
        range=document.range(min(extent.offset, name.offset), max(extent.end, name.end)),
        selection_range=document.range_of(name),
        detail=declaration_text(document, symbol).partition(symbol.name)[0].strip(),
        children=outline(document, inside) or None,
    )


def outline(document: Document, statements: list[Statement]) -> list[types.DocumentSymbol]:
    """Functions and variables, with the parameters, arrays and labels of each function."""
    return [entry for each in statements if (entry := _outline_entry(document, each))]


def folds(document: Document) -> Iterator[types.FoldingRange]:
    """Braces and comments, from the text alone. The line of a closing brace stays in view."""
    opened = []
    for token in _TOKEN.finditer(document.text):
        if token[0] == b"{":
            opened.append(document.line_of(token.start()))
        elif token[0] == b"}" and opened:
            first, last = opened.pop(), document.line_of(token.start()) - 1
            if first < last:
                yield types.FoldingRange(first, last)
        elif token.lastgroup == "comment":
            first, last = document.line_of(token.start()), document.line_of(token.end())
            if first < last:
                yield types.FoldingRange(first, last, kind=types.FoldingRangeKind.Comment)


def _symbol_token(symbol: Symbol) -> str:
    variable = symbol.variable
    is_parameter = variable and variable.space == "param"
    return "parameter" if is_parameter else _SYMBOL_TOKENS.get(symbol.kind, "variable")


def _names_between(document: Document, start: int, end: int) -> dict[int, str]:
    def overlapping(statements: list[Statement]) -> list[Statement]:
        return [s for s in statements if s.extent.offset < end and s.extent.end > start]

    statements = overlapping(list(all_statements(overlapping(document.module.statements))))
    tokens: dict[Symbol, str] = {}
    return {
        name.start: tokens.get(name.symbol)
        or tokens.setdefault(name.symbol, _symbol_token(name.symbol))
        for name in names_in(document, document.while_current(statements))
    }


def _tokens(document: Document, start: int, end: int) -> Iterator[tuple[int, int, str]]:
    """The text gives the tokens, and the model what each name is, so a broken line has some too."""
    names, mnemonic_end = _names_between(document, start, end), -1
    for token in document.while_current(_TOKEN.finditer(document.text, 0, end)):
        kind, at = token.lastgroup or "", token.start()
        if token.end() <= start or kind == "brace":
            continue
        if kind == "word":
            kind = names.get(at) or ("operator" if token[0] in _OPCODES else "variable")
        elif kind == "dotted":
            kind = "type" if token[0] in _TYPES else "modifier" if at == mnemonic_end else "keyword"
        mnemonic_end = token.end() if kind == "operator" or at == mnemonic_end else -1
        yield at, token.end(), kind


def semantic_tokens(document: Document, start: int, end: int) -> types.SemanticTokens:
    data: list[int] = []
    starts, last_line, last_at = document.line_starts, 0, 0
    for at, stop, kind in _tokens(document, start, end):
        line = bisect.bisect(starts, at, last_line) - 1
        for piece in document.text[at:stop].splitlines(keepends=True):  # A token is on one line.
            column = document.units(last_at if line == last_line else starts[line], at)
            length = document.units(at, at + len(piece.rstrip(b"\r\n")))
            if length:
                data += line - last_line, column, length, TOKEN_TYPES.index(kind), 0
                last_line, last_at = line, at
            line, at = line + 1, at + len(piece)
    return types.SemanticTokens(data)
