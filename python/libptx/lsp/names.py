"""Where names stand in the text, and what they mean."""

from __future__ import annotations

import bisect
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .. import Function, Instruction, Operand, Statement, Symbol
from .document import Document


@dataclass(frozen=True)
class Name:
    """One mention of a symbol. That of %r7 covers the index, but its symbol is the range."""

    symbol: Symbol
    spelling: str
    start: int
    end: int
    is_declaration: bool = False

    @property
    def stem_end(self) -> int:
        """Where the symbol's own name ends, before any index."""
        return self.start + len(self.symbol.name)


def _last_at(statements: list[Statement], offset: int) -> Statement | None:
    """Comments are left out, since one within a statement is listed beside it."""
    code = [each for each in statements if type(each) is Instruction or each.kind != "comment"]
    index = bisect.bisect(code, offset, key=lambda each: each.extent.offset)
    return code[index - 1] if index else None


def function_at(document: Document, offset: int) -> Function | None:
    """The function around an offset. One that lacks its closing brace runs on."""
    statement = _last_at(document.module.statements, offset)
    if not statement or not statement.function:
        return None
    end = statement.extent.end
    is_open = statement.function.is_defined and document.text[end - 1 : end] != b"}"
    return statement.function if offset <= end or is_open else None


def heading(function: Function) -> list[Statement]:
    declared = function.results + function.parameters
    return [each for symbol in declared if (each := symbol.statement)] + function.directives


def statement_at(document: Document, offset: int) -> Statement | None:
    """The innermost one that begins at or before an offset."""
    function = function_at(document, offset)
    inner = function and _last_at(heading(function) + function.body, offset)
    return inner or _last_at(document.module.statements, offset)


def _operands(statement: Statement) -> Iterator[Operand]:
    roots = statement.operands
    if isinstance(statement, Instruction):
        roots += filter(None, [statement.guard])
    elif statement.symbol and (variable := statement.symbol.variable):
        roots += filter(None, [variable.initializer])
    for root in roots:
        yield from root.walk()


def _declared(symbol: Symbol) -> Name:
    start = symbol.location.offset
    return Name(symbol.definition, symbol.name, start, start + len(symbol.name), True)


def _mention(document: Document, operand: Operand, symbol: Symbol) -> Name | None:
    place, stem = operand.location, re.escape(symbol.name.encode())
    whole = re.compile(rb"(?<![\w$%%])%b\d*(?![\w$])" % stem)
    found = whole.search(document.text, place.offset, place.end)
    return Name(symbol.definition, operand.name or "", *found.span()) if found else None


def names_in(
    document: Document, statements: Iterable[Statement], only: Symbol | None = None
) -> Iterator[Name]:
    """Those of the statements themselves, and not of a function's parts."""
    for statement in statements:
        declared = None if type(statement) is Instruction else statement.symbol
        if declared and only in (None, declared.definition):
            yield _declared(declared)
        for operand in _operands(statement):
            symbol = operand.symbol
            is_wanted = symbol and symbol != declared and only in (None, symbol.definition)
            if symbol and is_wanted and (name := _mention(document, operand, symbol)):
                yield name


def all_statements(statements: Iterable[Statement]) -> Iterator[Statement]:
    """These, and the parts of the functions among them."""
    for statement in statements:
        yield statement
        if type(statement) is not Instruction and (function := statement.function):
            yield from heading(function)
            yield from all_statements(function.body)


def name_at(document: Document, offset: int) -> Name | None:
    statement, function = statement_at(document, offset), function_at(document, offset)
    names = list(names_in(document, [statement] if statement else []))
    names += [_declared(function.symbol)] if function else []  # A func's results come before it.
    return next((name for name in names if name.start <= offset <= name.end), None)


def mentions(document: Document, symbol: Symbol) -> list[Name]:
    """Every mention of a symbol, in the order of the text."""
    scope = symbol.owner and symbol.owner.symbol.statement
    statements = all_statements([scope] if scope else document.module.statements)
    return sorted(names_in(document, statements, symbol), key=lambda name: name.start)


def symbols_in_scope(document: Document, offset: int) -> list[Symbol]:
    """Those of the module, and then of each block around the offset, outermost first."""
    blocks = [[symbol for each in document.module.statements if (symbol := each.symbol)]]
    if function := function_at(document, offset):
        blocks.append(function.results + function.parameters)
        closed = 0  # How deep the walk is in blocks that open after the offset.
        for statement in (each for each in function.body if type(each) is not Instruction):
            kind, is_before = statement.kind, statement.location.offset < offset
            if kind == "open" and is_before:
                blocks.append([])
            elif kind == "close" and is_before:
                del blocks[max(len(blocks) - 1, 2) :]
            elif kind in ("open", "close"):
                closed = max(closed + (1 if kind == "open" else -1), 0)
            elif statement.symbol and (is_before or (kind == "label" and not closed)):
                blocks[-1].append(statement.symbol)
    return [symbol for block in blocks for symbol in block]
