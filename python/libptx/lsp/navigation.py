"""Hover, definitions, references and renaming."""

from __future__ import annotations

import contextlib
import re

from lsprotocol import types

from .. import Error, Instruction, Symbol, explain
from .document import Document
from .names import Name, mentions, name_at, statement_at

_WORD = re.compile(rb"[\w$%.]+(?:::[\w$.]+)*")


def declaration_text(document: Document, symbol: Symbol) -> str:
    """As it is written, without a body or an initializer."""
    statement = symbol.statement
    if not statement:
        return symbol.name
    text = document.slice(
        statement.extent.offset, min(statement.extent.end, symbol.location.end + 4000)
    )
    if symbol.variable and not text.startswith("."):  # The second name of a declaration.
        text = f".{symbol.variable.space} .{symbol.variable.type} {text}"
    return re.split(r"[{=;]", text, maxsplit=1)[0].strip()


def _word_at(document: Document, offset: int) -> tuple[int, int]:
    start = max(document.line_starts[document.line_of(offset)], offset - 500)
    spans = (word.span() for word in _WORD.finditer(document.text, start, offset + 500))
    return next((span for span in spans if span[0] <= offset <= span[1]), (offset, offset))


def _description(document: Document, offset: int) -> tuple[str, int, int]:
    name = name_at(document, offset)
    if name and name.symbol.statement:
        return declaration_text(document, name.symbol), name.start, name.end
    start, end = _word_at(document, offset)
    statement, word = statement_at(document, offset), document.slice(start, end).rstrip(".")
    with contextlib.suppress(Error):
        if isinstance(statement, Instruction) and statement.location.offset == start:
            return statement.explain(), start, end
    with contextlib.suppress(KeyError):  # A special register, or a line that could not be read.
        return explain(word.partition(".")[0] if word.startswith("%") else word), start, end
    return "", start, end


def hover(document: Document, offset: int) -> types.Hover | None:
    text, start, end = _description(document, offset)
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    content = types.MarkupContent(types.MarkupKind.Markdown, f"{fence}\n{text.rstrip()}\n{fence}")
    return types.Hover(content, document.range(start, end)) if text else None


def definition(document: Document, offset: int) -> types.Location | None:
    name = name_at(document, offset)
    if not name or not name.symbol.statement:
        return None
    return types.Location(document.uri, document.range_of(name.symbol.location))


def references(document: Document, offset: int, with_declaration: bool) -> list[types.Location]:
    """Those of %r7 are its own, and those of the declaration %r<9> are of all nine."""
    name = name_at(document, offset)
    if not name:
        return []

    def is_wanted(other: Name) -> bool:
        if other.is_declaration:
            return with_declaration
        return name.is_declaration or other.spelling == name.spelling

    found = filter(is_wanted, mentions(document, name.symbol))
    return [types.Location(document.uri, document.range(each.start, each.end)) for each in found]


def renamed_name(document: Document, offset: int) -> Name:
    """The name that renaming would change. Raises Error, with the reason, if there is none."""
    name = name_at(document, offset)
    if not name or not name.symbol.statement:
        raise Error("there is no declared name here")
    if document.syntax_errors:
        raise Error("mend the syntax errors first: a line that cannot be read may use this name")
    return name


def rename(document: Document, offset: int, new_name: str) -> types.WorkspaceEdit:
    """A register of a range is renamed with the whole range. Raises Error for a clash."""
    symbol = renamed_name(document, offset).symbol
    trial = Document(document.uri, document.version, document.text, document.encoding)
    own = renamed_name(trial, offset).symbol
    with trial.module.edit(validate=False) as editor:  # It knows what is legal, and what clashes.
        editor.rename(own, new_name)
    found = mentions(document, symbol)
    edits = [types.TextEdit(document.range(each.start, each.stem_end), new_name) for each in found]
    return types.WorkspaceEdit({document.uri: edits})
