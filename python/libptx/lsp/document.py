"""One version of an open file. libptx counts bytes, and the protocol counts lines and units."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TypeVar

from lsprotocol import types

from .. import Diagnostic, Location, Module

T = TypeVar("T")
MOST_DIAGNOSTICS = 100  # Of each severity. One missing declaration can make thousands.
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def _encode(text: str, codec: str = "utf-8") -> bytes:
    return text.encode(codec, "surrogatepass")


class OutdatedError(Exception):
    """The file has been edited since the work began."""


class Document:
    """Its text never changes, so threads can share it."""

    is_outdated = False

    def __init__(self, uri: str, version: int, text: str | bytes, encoding: str) -> None:
        self.uri, self.version, self.encoding = uri, version, encoding
        self.text = _encode(text) if isinstance(text, str) else text

    def edited(self, version: int, change: types.TextDocumentContentChangeEvent) -> Document:
        text = _encode(change.text)
        if isinstance(change, types.TextDocumentContentChangePartial):
            start, end = self.offset(change.range.start), self.offset(change.range.end)
            text = self.text[:start] + text + self.text[max(start, end) :]
        return Document(self.uri, version, text, self.encoding)

    def while_current(self, items: Iterable[T]) -> Iterator[T]:
        """Ends a long walk whose answer nobody wants any more."""
        for item in items:
            if self.is_outdated:
                raise OutdatedError
            yield item

    @cached_property
    def module(self) -> Module:
        return Module(self.text, partial=True, limit=MOST_DIAGNOSTICS)

    @cached_property
    def syntax_errors(self) -> list[Diagnostic]:
        return [each for each in self.module.diagnostics if each.severity == "error"]

    @cached_property
    def line_starts(self) -> list[int]:
        """Unlike str, bytes split only where the protocol ends a line: at LF, CR and CRLF."""
        starts = [0, *itertools.accumulate(map(len, self.text.splitlines(keepends=True)))]
        return starts if self.text.endswith((b"\n", b"\r")) or not self.text else starts[:-1]

    def slice(self, start: int, end: int) -> str:
        return self.text[start:end].decode(errors="replace")

    def units(self, start: int, end: int) -> int:
        """How many of the protocol's units these bytes make."""
        piece, (codec, width) = self.text[start:end], _CODECS[self.encoding]
        if width == 1 or piece.isascii():
            return len(piece)
        return len(self.slice(start, end).encode(codec)) // width

    def line_of(self, offset: int) -> int:
        return bisect.bisect(self.line_starts, offset) - 1

    def offset(self, position: types.Position) -> int:
        """A position past the end of its line means that end."""
        if position.line >= len(self.line_starts):
            return len(self.text)
        start, end, *_ = *self.line_starts[position.line : position.line + 2], len(self.text)
        line = self.text[start:end].rstrip(b"\r\n").decode("utf-8", "surrogatepass")
        codec, width = _CODECS[self.encoding]
        before = _encode(line, codec)[: position.character * width]
        return start + len(before.decode(codec, "ignore").encode())

    def position(self, offset: int) -> types.Position:
        line = self.line_of(offset)
        return types.Position(line, self.units(self.line_starts[line], offset))

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self.position(start), self.position(end))

    def range_of(self, place: Location) -> types.Range:
        return self.range(place.offset, place.end)
