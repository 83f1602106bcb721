"""The verdicts of ptxas and of ptxtool."""

from __future__ import annotations

import json
import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from case import Case, module_of
from generator.description import version_text


class Verdict(NamedTuple):
    accepted: bool | None  # None if the program crashed.
    message: str = ""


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
    def __init__(self, program: str) -> None:
        self._program = program
        versions = re.findall(r"(\d+)\.(\d+)", _run(program, "--list-version").stdout)
        self.newest = max(int(major) * 100 + int(minor) for major, minor in versions)
        self.gpus = set(map(int, re.findall(r"\d+", _run(program, "--list-arch").stdout)))

    def _errors(self, text: str, arch: str) -> list[tuple[int, str, str]] | None:
        """The line (or 0), severity and message of each. None after a crash."""
        with tempfile.NamedTemporaryFile("w", suffix=".ptx") as file:
            file.write(text)
            file.flush()
            done = _run(self._program, f"-arch={arch}", "-o", os.devnull, file.name)
        found = [
            (int(line or 0), kind, why) for line, kind, why in PTXAS_ERROR.findall(done.stderr)
        ]
        if done.returncode == 0:
            return []
        return found if found and done.returncode > 0 and "nternal" not in done.stderr else None

    def assemble(self, case: Case) -> Verdict:
        """The verdict that counts: on the case alone, for a real GPU."""
        errors = self._errors(module_of([case])[0], case.header.arch)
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

    def check(self, cases: Sequence[Case]) -> dict[Case, Verdict]:
        """Verdicts on cases that share a preamble, each in a module of its own."""
        with tempfile.TemporaryDirectory() as folder:
            files = {str(Path(folder, f"{i}.ptx")): case for i, case in enumerate(cases)}
            for name, case in files.items():
                Path(name).write_text(module_of([case])[0], encoding="utf-8")
            done = _run(*self._command, "--arch", cases[0].header.arch, *files)
        reports = done.stdout.splitlines()
        if done.returncode in (0, 1) and len(reports) == len(cases):
            return {files[r["file"]]: _verdict(r["diagnostics"]) for r in map(json.loads, reports)}
        if len(cases) == 1:
            return {cases[0]: Verdict(None, f"exit status {done.returncode}: {done.stderr[:200]}")}
        half = len(cases) // 2
        return self.check(cases[:half]) | self.check(cases[half:])


def _verdict(diagnostics: list[dict[str, str]]) -> Verdict:
    errors = [found["message"] for found in diagnostics if found["severity"] == "error"]
    return Verdict(False, errors[0]) if errors else ACCEPTED
