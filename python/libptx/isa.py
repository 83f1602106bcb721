"""Facts about the instruction set."""

from __future__ import annotations

from collections.abc import Iterable

from ._calls import Output, Version, c_string, decode, number, target_number, version_number
from ._native import ffi, lib
from .diagnostics import raise_for
from .enums import Directive, Modifier, ModifierClass, Opcode


def explain(name: str) -> str:
    """Describes an opcode, a mnemonic, a whole instruction, a special register or a diagnostic
    code. Raises KeyError for anything else."""
    output = Output()
    status = lib.ptx_explain(c_string(name), output.writer)
    if status == lib.PTX_ERROR_NOT_FOUND:
        raise KeyError(name)
    raise_for(status)
    return output.take()


def next_words(start: str, target: str | None = None, version: Version | None = None) -> list[str]:
    """The words that can follow the start of a mnemonic, such as "ld.global", and still lead to an
    instruction that is legal for the target and the version. After "" come the opcodes."""
    limits = version_number(version), target_number(target)
    modifiers = ffi.new("ptx_modifier[]", lib.PTX_MAX_MODIFIERS)
    mnemonic = ffi.new("ptx_mnemonic *")

    def viable(texts: Iterable[str]) -> Iterable[str]:
        for text in texts:
            status = lib.ptx_read_mnemonic(
                c_string(text), modifiers, len(modifiers), ffi.NULL, mnemonic
            )
            if not status and lib.ptx_mnemonic_can_be_legal(mnemonic[0], *limits):
                yield text

    prefix = f"{start}." if start else ""
    longer = [opcode.value for opcode in Opcode if opcode.startswith(prefix)]
    longer += [prefix + modifier.value for modifier in Modifier if start]
    return sorted({text.removeprefix(prefix).partition(".")[0] for text in viable(longer)})


def modifiers_of(modifier_class: str) -> list[Modifier]:
    """The modifiers of a ModifierClass, such as "type" or "space"."""
    wanted = number(ModifierClass, modifier_class)
    return [m for m in Modifier if lib.ptx_modifier_class_of(number(Modifier, m)) == wanted]


def directive_spelling(directive: Directive) -> str:
    return decode(lib.ptx_directive_name(number(Directive, directive)))
