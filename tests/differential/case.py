"""One instruction under one header, and the module that holds it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from generator.description import Target, version_text

# A register's name gives its type, so a case is plain text and its declarations follow from it.
PREFIXES = {
    **{"pred": "p", "b8": "rb", "b16": "rs", "b32": "r", "b64": "rd", "b128": "rq"},
    **{"u8": "ub", "u16": "us", "u32": "u", "u64": "ud"},
    **{"s8": "sb", "s16": "ss", "s32": "s", "s64": "sd"},
    **{"f16": "h", "f16x2": "hh", "f32": "f", "f64": "fd"},
}
TYPES = {prefix: name for name, prefix in PREFIXES.items()}
REGISTER = re.compile(rf"%({'|'.join(TYPES)})(\d+)\b")

MODULE_SYMBOLS = {
    "gvar": ".global .align 128 .b8 gvar[256];",
    "cvar": ".const .align 128 .b8 cvar[256];",
    "svar": ".shared .align 128 .b8 svar[256];",
    "tex0": ".global .texref tex0;",
    "surf0": ".global .surfref surf0;",
    "samp0": ".global .samplerref samp0;",
    "fn": ".func fn { ret; }",
}
BLOCK_SYMBOLS = {
    "lvar": ".local .align 128 .b8 lvar[256];",
    "argument": ".param .align 16 .b8 argument[64];",
    "%pair": ".reg .v2 .b32 %pair;",
    "%quad": ".reg .v4 .b32 %quad;",
    "here": "here:",
    "targets": "there: targets: .branchtargets there;",
}
SYMBOL = re.compile(r"(?<![\w%.])%?[a-z]\w*")


class Header(NamedTuple):
    version: int
    target: Target

    @property
    def arch(self) -> str:
        """The oldest GPU that ptxas knows and that runs the target."""
        old = self.target.gpu < 75
        return "sm_75" if old else f"sm_{self.target.gpu}{self.target.suffix}"

    def __str__(self) -> str:
        return f"{version_text(self.version)} {self.target.name}"


@dataclass(frozen=True)
class Case:
    place: str  # Of the form that it was drawn from.
    opcode: str
    modifiers: tuple[str, ...]
    operands: tuple[str, ...]
    header: Header
    guard: str = ""
    mutation: str = "none"

    @property
    def instruction(self) -> str:
        mnemonic = ".".join((self.opcode, *self.modifiers))
        return f"{self.guard} {mnemonic} {', '.join(self.operands)}".strip() + ";"

    @property
    def symbols(self) -> set[str]:
        return set(SYMBOL.findall(" ".join(self.operands)))

    @property
    def preamble(self) -> tuple[Header, bool]:
        """Cases that agree in this can share a module. A sampler changes the texturing mode."""
        return self.header, any("samp0" in operand for operand in self.operands)

    def block(self) -> str:
        """One line, with the declarations that the instruction needs."""
        counts: dict[str, int] = {}
        for prefix, number in REGISTER.findall(self.instruction):
            counts[prefix] = max(counts.get(prefix, 0), int(number) + 1)
        parts = [f".reg .{TYPES[prefix]} %{prefix}<{count}>;" for prefix, count in counts.items()]
        used = self.symbols
        parts += [text for name, text in BLOCK_SYMBOLS.items() if name in used]
        return "{ " + " ".join((*parts, self.instruction)) + " }"


def module_of(cases: Sequence[Case]) -> tuple[str, int]:
    """A module with a line for each case, and the number of the first such line."""
    (version, target), independent = cases[0].preamble
    used = set().union(*(case.symbols for case in cases))
    lines = [
        f".version {version_text(version)}",
        f".target {target.name}" + (", texmode_independent" if independent else ""),
        *([".address_size 64"] if version >= 203 else []),
        *(text for name, text in MODULE_SYMBOLS.items() if name in used),
        ".entry k" + ("(.param .align 64 .b8 kparam[128])" if "kparam" in used else ""),
        "{",
    ]
    return "\n".join((*lines, *map(Case.block, cases), "exit;", "}\n")), len(lines) + 1
