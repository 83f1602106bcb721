"""One instruction under one header, and the module that holds it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cases.frames import around_instructions
from generator.description import Target, version_text


class Module(NamedTuple):
    text: str
    arch: str
    relocatable: bool = False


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
    def module(self) -> Module:
        return Module(module_of([self])[0], self.header.arch)

    @property
    def preamble(self) -> tuple[Header, bool]:
        """Cases that agree in this can share a module. A sampler changes the texturing mode."""
        return self.header, any("samp0" in operand for operand in self.operands)


def module_of(cases: Sequence[Case]) -> tuple[str, int]:
    """A module with a line for each case, and the number of the first such line."""
    return around_instructions(str(cases[0].header), [case.instruction for case in cases])
