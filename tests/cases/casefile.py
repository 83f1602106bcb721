"""Reads the files of cases. README.md has their format."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cases.frames import around_body, around_instructions, around_module

FOLDER = Path(__file__).resolve().parent
TITLE = re.compile(r"=== .*?(?:\[(.*)\])?")
INSTRUCTION = re.compile(r"(\d\.\d sm_\w+): (.*)")
EXPECTATION = re.compile(
    r"// (error|warning|note) ([a-z-]+)(?: at ([^:]+?))?(?:: (.*?))?(?= +//|$)"
)


class Expectation(NamedTuple):
    line: int
    severity: str
    code: str
    at: str  # The text that the diagnostic points at begins with this.
    words: str  # Its message, its help or a note has these.


class Case(NamedTuple):
    place: str
    text: str
    command: tuple[str, ...] = ("check",)
    header: str = ""  # Of a case that is one instruction.
    values: tuple[int, ...] = ()  # What the buffer of a run must begin with afterwards.

    @property
    def expectations(self) -> list[Expectation]:
        return [
            Expectation(number, *found)
            for number, line in enumerate(self.text.splitlines(), 1)
            for found in EXPECTATION.findall(line)
        ]

    @property
    def cause_lines(self) -> set[int]:
        return {n for n, line in enumerate(self.text.splitlines(), 1) if "// cause" in line}


def _twins(place: str, command: tuple[str, ...], lines: list[str]) -> Iterator[Case]:
    """The faulty kernel, if it has one, and the quiet twin."""
    values = tuple(int(word, 0) for line in lines if line[:2] == "= " for word in line.split()[1:])
    lines = [line for line in lines if line[:2] != "= "]
    faulty = [line.removeprefix("-") for line in lines if not line.startswith("+")]
    quiet = [line.removeprefix("+").partition("//")[0] for line in lines if line[:1] != "-"]
    if any(map(EXPECTATION.search, faulty)):
        yield Case(place, around_body(faulty), command)
    yield Case(place + " (the quiet twin)", around_body(quiet), command, values=values)


def _titled(place: str, options: list[str], lines: list[str]) -> Iterator[Case]:
    if options[:1] == ["lint"]:
        yield from _twins(place, ("lint", "--disable", "all", "--enable", options[1]), lines)
    elif options[:1] == ["run"]:
        yield from _twins(place, ("run", "--block", "64", *options[1:]), lines)
    else:
        yield Case(place, around_module(lines), ("check", *options))


def read_cases(path: Path) -> Iterator[Case]:
    titled: list[tuple[str, list[str], list[str]]] = []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        place = f"{path.relative_to(FOLDER)}:{number}"
        if title := TITLE.fullmatch(line):
            titled.append((place, (title[1] or "").split(), []))
        elif titled:
            titled[-1][2].append(line)
        elif instruction := INSTRUCTION.fullmatch(line):
            header, text = instruction.groups()
            yield Case(place, around_instructions(header, [text])[0], header=header)
        elif line and not line.startswith("#"):
            raise ValueError(f"{place}: expected a title, or a version, a target and a colon")
    for place, options, lines in titled:
        yield from _titled(place, options, lines)


def all_cases(pattern: str = "*/*.cases") -> list[Case]:
    return [case for path in sorted(FOLDER.glob(pattern)) for case in read_cases(path)]
