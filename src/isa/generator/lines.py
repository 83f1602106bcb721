"""Description files as logical lines: comments dropped, macros expanded, continuations joined."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

PLACE_END = "\x02"


class DescriptionError(Exception):
    """A fault in the description, with its file and line."""


@dataclass
class Line:
    place: str
    keyword: str
    text: str


def _physical_lines(path: Path) -> Iterator[tuple[str, str]]:
    for number, raw in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        text = re.sub(r'("[^"]*")|(?:^|\s)#.*', lambda m: m[1] or "", raw).strip()
        if text:
            yield f"{path.name}:{number}", text


def _expand(place: str, text: str, macros: dict[str, str]) -> str:
    try:
        return re.sub(r"\$(\w+)", lambda m: macros[m[1]], text)
    except KeyError as error:
        raise DescriptionError(f"{place}: ${error.args[0]} is not defined") from error


def _placed(place: str, text: str) -> Iterator[tuple[str, str]]:
    """The lines of an expansion. Those from a macro carry the place where they are defined."""
    for line in text.splitlines():
        own_place, _, rest = line.rpartition(PLACE_END)
        if rest.strip():
            yield own_place.rpartition(PLACE_END)[2].strip() or place, rest.strip()


def _first_word(text: str) -> str:
    return re.split(r"[\s(]", text, maxsplit=1)[0]


def _expanded_lines(
    path: Path, keywords: Collection[str], macros: dict[str, str]
) -> Iterator[tuple[str, str]]:
    defining, until_end = None, False
    for place, raw in _physical_lines(path):
        text = _expand(place, raw, macros)
        start = re.fullmatch(r"define\s+(\w+)\s*(=?)\s*(.*)", text, re.S)
        if defining and until_end:
            macros[defining] += "" if text == "end" else f"{place}{PLACE_END}{text}\n"
            defining = None if text == "end" else defining
        elif start:
            defining, until_end = start[1], not start[2]
            macros[start[1]] = start[3]
        elif defining and _first_word(text) not in keywords:
            macros[defining] += " " + text
        else:
            defining = None
            yield from _placed(place, text)


def read_lines(path: Path, keywords: Collection[str], macros: dict[str, str]) -> list[Line]:
    """Adds the file's macros to `macros`."""
    lines: list[Line] = []
    for place, text in _expanded_lines(path, keywords, macros):
        word = _first_word(text)
        if word in keywords:
            lines.append(Line(place, word, text[len(word) :].strip()))
        elif lines:
            lines[-1].text = f"{lines[-1].text} {text}".strip()
        else:
            raise DescriptionError(f"{place}: `{word}` is not a keyword")
    return lines


def split_outside(text: str, separator: str) -> list[str]:
    """Splits at a separator that no bracket encloses, and drops empty parts."""
    parts, depth, start = [], 0, 0
    for mark in re.finditer(r"[][(){}]|" + re.escape(separator), text):
        if mark[0] != separator:
            depth += 1 if mark[0] in "([{" else -1
        elif depth == 0:
            parts.append(text[start : mark.start()])
            start = mark.end()
    if depth:
        raise ValueError(f"the brackets of `{text}` do not match")
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]
