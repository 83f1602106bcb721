"""Diagnostics and their quick fixes, as the protocol has them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from lsprotocol import types

from .. import Diagnostic, check, lint
from .document import Document

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}
_PROBE = ".version 7.0\n.target sm_50\n"


@dataclass(frozen=True)
class Settings:
    """The client's initializationOptions, which are those of `ptxtool lint`."""

    arch: str | None = None
    relocatable: bool = False
    enable: Sequence[str] = ()
    disable: Sequence[str] = ()

    @classmethod
    def of(cls, options: Any) -> Settings:
        """Raises for a key, a target or a rule that does not exist."""
        settings = cls(**(options or {}))
        check(_PROBE, settings.arch)
        lint(_PROBE, enable=settings.enable, disable=settings.disable)
        return settings


def errors(document: Document, settings: Settings) -> list[Diagnostic]:
    module = document.module
    return module.diagnostics + module.check(settings.arch, relocatable=settings.relocatable)


def lints(document: Document, settings: Settings) -> list[Diagnostic]:
    return document.module.lint(enable=settings.enable, disable=settings.disable)


def for_protocol(document: Document, found: Diagnostic) -> types.Diagnostic:
    notes = [
        types.DiagnosticRelatedInformation(
            types.Location(document.uri, document.range_of(note.location)), note.message
        )
        for note in found.notes
    ]
    return types.Diagnostic(
        document.range_of(found.location),
        message=f"{found.message}\nhelp: {found.help}" if found.help else found.message,
        severity=_SEVERITIES[found.severity],
        code=found.code,
        source="libptx",
        related_information=notes or None,
    )


def quick_fixes(
    document: Document, diagnostics: Sequence[Diagnostic], where: types.Range
) -> Iterator[types.CodeAction]:
    """Those of the diagnostics on the lines of a range."""
    for found in diagnostics:
        if (
            found.fix
            and where.start.line <= document.line_of(found.location.offset) <= where.end.line
        ):
            edits = [
                types.TextEdit(document.range_of(each.location), each.text) for each in found.fix
            ]
            yield types.CodeAction(
                _title(document, found),
                types.CodeActionKind.QuickFix,
                [for_protocol(document, found)],
                is_preferred=True,
                edit=types.WorkspaceEdit({document.uri: edits}),
            )


def _title(document: Document, found: Diagnostic) -> str:
    changes = []
    for each in found.fix:
        old, new = document.slice(each.location.offset, each.location.end), each.text.strip()
        changes.append(f"change {old!r} to {each.text!r}" if old else f"add {new!r}")
    title = ", and ".join(changes)
    return title[0].upper() + title[1:]
