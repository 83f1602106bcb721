"""The verdicts of ptxas and of ptxtool."""

from __future__ import annotations

import json
import os
import re
import signal
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from case import Case, Module, module_of
from generator.description import Description, version_text


class Verdict(NamedTuple):
    accepted: bool | None  # None if the program crashed.
    message: str = ""
    codes: tuple[tuple[int, str], ...] = ()  # Of ptxtool's diagnostics: (7, "error operand-type").


ACCEPTED = Verdict(True)
CRASHED = Verdict(None, "crashed")
SECONDS_TO_RUN = 10
PTXAS_ERROR = re.compile(r"(?:, line (\d+);|^ptxas) (error|fatal)\s*: (.*)", re.M)


def _run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    """A hang counts as a crash: ptxas loops for ever on a few instructions."""
    try:
        return subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=SECONDS_TO_RUN
        )
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, -signal.SIGKILL, "", "timed out")


class Ptxas:
    def __init__(self, program: str, description: Description) -> None:
        self._program = program
        (self.release,) = re.findall(r"release (\d+\.\d+)", _run(program, "--version").stdout)
        self.newest = description.releases.get(self.release, max(description.versions))
        self.gpus = set(map(int, re.findall(r"'sm_(\d+)", _run(program, "--help").stdout)))

    def _errors(self, text: str, arch: str, *flags: str) -> list[tuple[int, str, str]] | None:
        """The line (or 0), severity and message of each. None after a crash."""
        with tempfile.NamedTemporaryFile("w", suffix=".ptx") as file:
            file.write(text)
            file.flush()
            done = _run(self._program, f"-arch={arch}", *flags, "-o", os.devnull, file.name)
        found = [
            (int(line or 0), kind, why) for line, kind, why in PTXAS_ERROR.findall(done.stderr)
        ]
        if done.returncode == 0:
            return []
        return found if found and done.returncode > 0 and "nternal" not in done.stderr else None

    def assemble(self, module: Module) -> Verdict:
        """The verdict that counts: for a real GPU."""
        errors = self._errors(module.text, module.arch, *["-c"] * module.relocatable)
        if errors is None:
            return CRASHED
        return Verdict(False, errors[0][2]) if errors else ACCEPTED

    def parse(self, cases: Sequence[Case]) -> dict[Case, Verdict]:
        """Quick verdicts on cases that share a preamble, without code generation."""
        verdicts: dict[Case, Verdict] = {}
        # A syntax error hides the lines after it, and any error may hide a later kind of check.
        unread, unconfirmed = list(cases), list[Case]()
        while unread:
            stop = self._parse_once(unread, verdicts)
            unconfirmed += [case for case in unread[:stop] if case not in verdicts]
            unread = unread[stop:]
        return verdicts | (self.parse(unconfirmed) if unconfirmed else {})

    def _parse_once(self, cases: list[Case], verdicts: dict[Case, Verdict]) -> int:
        """Adds at least one verdict, and returns how many of the cases were read."""
        text, first = module_of(cases)
        errors = self._errors(text, cases[0].header.arch.replace("sm_", "compute_"))
        placed = [(n - first, kind, why) for n, kind, why in errors or [] if n >= first]
        if errors == []:
            verdicts.update(dict.fromkeys(cases, ACCEPTED))
        elif placed and max(placed)[0] < len(cases):
            verdicts.update({cases[i]: Verdict(False, why) for i, _, why in reversed(placed)})
            return min((i + 1 for i, kind, _ in placed if kind == "fatal"), default=len(cases))
        elif len(cases) == 1:
            verdicts[cases[0]] = Verdict(False, errors[0][2]) if errors else CRASHED
        else:
            half = len(cases) // 2
            verdicts.update(self.parse(cases[:half]) | self.parse(cases[half:]))
        return len(cases)


class Ptxtool:
    def __init__(self, program: str, newest: int) -> None:
        self._command = program, "check", "--format", "json", "--max-version", version_text(newest)

    def check(self, modules: Sequence[Module]) -> dict[Module, Verdict]:
        groups = defaultdict(list)
        for module in modules:
            groups[module.arch, module.relocatable].append(module)
        return {m: v for group in groups.values() for m, v in self._check_alike(group).items()}

    def _check_alike(self, modules: list[Module]) -> dict[Module, Verdict]:
        flags = "--arch", modules[0].arch, *["-c"] * modules[0].relocatable
        with tempfile.TemporaryDirectory() as folder:
            files = [Path(folder, f"{i}.ptx") for i in range(len(modules))]
            for file, module in zip(files, modules, strict=True):
                file.write_text(module.text, encoding="utf-8")
            done = _run(*self._command, *flags, *files)
        reports = done.stdout.splitlines()
        if done.returncode in (0, 1) and len(reports) == len(modules):
            return dict(zip(modules, map(_verdict, reports), strict=True))
        if len(modules) == 1:
            return {
                modules[0]: Verdict(None, f"exit status {done.returncode}: {done.stderr[:200]}")
            }
        half = len(modules) // 2
        return self._check_alike(modules[:half]) | self._check_alike(modules[half:])


def _verdict(report: str) -> Verdict:
    diagnostics = json.loads(report)["diagnostics"]
    errors = [found["message"] for found in diagnostics if found["severity"] == "error"]
    codes = tuple((found["line"], f"{found['severity']} {found['code']}") for found in diagnostics)
    return Verdict(not errors, errors[0] if errors else "", codes)
