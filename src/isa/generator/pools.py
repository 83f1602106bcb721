"""C arrays under construction, whose rows other tables refer to by index."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

LIMIT = 1 << 16  # Indices are 16 bits wide.


def row(*fields: object) -> str:
    return "{" + ", ".join(map(str, fields)) + "}"


def array(declaration: str, rows: Iterable[object]) -> str:
    return f"const {declaration}[] = {{\n" + "".join(f"    {r},\n" for r in rows) + "};\n"


def characters(text: str) -> str:
    """The bytes of a string and its NUL, since C limits the length of a string literal."""
    return ",".join(map(str, [*text.encode("ascii"), 0]))


class Pool:
    """Equal runs of rows are stored once."""

    def __init__(self, declaration: str) -> None:
        self.declaration = declaration
        self.rows: list[object] = []
        self.runs: dict[tuple[object, ...], int] = {}

    def add(self, rows: Iterable[object]) -> str:
        """The ptxi_rows of the run."""
        run = tuple(rows)
        if run not in self.runs:
            self.runs[run] = len(self.rows)
            self.rows += run
        assert len(self.rows) < LIMIT, self.declaration
        return row(self.runs[run], len(run))

    def index(self, one: object) -> int:
        """Where a single row is."""
        self.add([one])
        return self.runs[(one,)]

    def c(self) -> str:
        return array(self.declaration, self.rows or ["{0}"])


class Strings:
    """NUL-terminated strings in one array. Offset 0 is the empty one."""

    def __init__(self, declaration: str) -> None:
        self.declaration = declaration
        self.offsets = {"": 0}
        self.size = 1

    def add(self, text: str) -> int:
        if text not in self.offsets:
            self.offsets[text] = self.size
            self.size += len(text) + 1
        assert self.offsets[text] < LIMIT, self.declaration
        return self.offsets[text]

    def c(self) -> str:
        return array(self.declaration, map(characters, self.offsets))


def word_hash(word: str) -> int:
    """As in src/isa/words.c."""
    value = 0
    for byte in word.encode():
        value = (value * 31 + byte) & 0xFFFFFFFF
    return (value * 0x9E3779B1 & 0xFFFFFFFF) >> 16


def hash_table(values: Mapping[str, int]) -> list[int]:
    """Open addressing with linear probing, at most a third full."""
    buckets = [0] * (1 << (3 * len(values)).bit_length())
    for word, value in values.items():
        at = word_hash(word) % len(buckets)
        while buckets[at]:
            at = (at + 1) % len(buckets)
        buckets[at] = value
    return buckets
