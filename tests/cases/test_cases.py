"""Runs every file of cases. README.md has their format."""

import re
import unittest
from collections import defaultdict

from cases.casefile import all_cases
from scripts import BUILD, ROOT, RUNNER, ToolTest, main


def meets(diagnostic, expected, text):
    said = [diagnostic["message"], diagnostic.get("help") or ""]
    said += [note["message"] for note in diagnostic["notes"]]
    return (
        (diagnostic["line"], diagnostic["severity"], diagnostic["code"]) == expected[:3]
        and text.startswith(expected.at, diagnostic["offset"])
        and any(expected.words in words for words in said)
    )


def faults(case, report):
    """How a report differs from what the case expects."""
    found, expected = report["diagnostics"], case.expectations
    if case.header:  # A name's declaration may be refused along with the instruction that uses it.
        found = [each for each in found if each["line"] == case.text.count("\n") - 2]
    for diagnostic in found:
        if not any(meets(diagnostic, each, case.text) for each in expected):
            yield "unexpected, line {line}: {severity} {code}: {message}".format(**diagnostic)
    for each in expected:
        if not any(meets(diagnostic, each, case.text) for diagnostic in found):
            yield f"missing: {each}"
    if len(found) != len(expected):
        yield f"{len(found)} diagnostics, not {len(expected)}"
    if case.cause_lines - {note.get("line") for each in found for note in each["notes"]}:
        yield "no note is at the cause"
    if report["ok"] == any(each.severity == "error" for each in expected):
        yield "the verdict is wrong"


class Cases(ToolTest):
    def write_all(self, cases):
        return [self.write(f"{i}.ptx", case.text).name for i, case in enumerate(cases)]

    def check(self, cases):
        self.assertTrue(cases)
        by_command = defaultdict(list)
        for case in cases:
            by_command[case.command].append(case)
        failures = []
        for command, group in by_command.items():
            reports = self.json(*command, *self.write_all(group), status=(0, 1))
            for case, report in zip(group, reports, strict=True):
                failures += [f"{case.place}: {fault}" for fault in faults(case, report)]
        self.assertFalse(len(failures), "\n" + "\n".join(failures))

    def test_instructions(self):
        self.check(all_cases("instructions/*.cases"))

    def test_each_side_of_each_rule(self):
        self.check(all_cases("rules/*.cases"))

    def test_modules(self):
        self.check(all_cases("modules/*.cases"))

    def test_lints(self):
        self.check(all_cases("lints/*.cases"))

    def check_runs(self, *options):
        failures = []
        for case in all_cases("runs/*.cases"):
            file = self.write("case.ptx", case.text).name
            arguments = [*case.command, *options, "--print", "data", file, "seq:u32:4096", "64"]
            (report,) = self.json(*arguments, status=(0, 1))
            failures += [f"{case.place}: {fault}" for fault in faults(case, report)]
            if case.values:
                values = [each["values"][: len(case.values)] for each in report.get("buffers", [])]
                if values != [[value % 2**32 for value in case.values]]:
                    failures.append(f"{case.place}: gives {values}")
        self.assertFalse(len(failures), "\n" + "\n".join(failures))

    def test_runs(self):
        self.check_runs("--jobs", "1")

    def test_runs_on_several_threads(self):
        self.check_runs("--jobs", "3")

    def test_lint_twins_are_quiet_under_every_warning(self):
        twins = [case for case in all_cases("lints/*.cases") if not case.expectations]
        self.tool("lint", *self.write_all(twins))

    def test_each_lint_has_a_case(self):
        rules = (ROOT / "src/support/codes/lint.def").read_text()
        codes = set(re.findall(r'(?m)^RULE\(\w+, "(.*?)"', rules))
        shown = {each.code for case in all_cases("lints/*.cases") for each in case.expectations}
        self.assertEqual(codes - shown, {"analysis-limit"})  # It takes more than a small kernel.

    @unittest.skipIf(RUNNER, "a cross build leaves that program out")
    def test_any_allocation_may_fail(self):
        self.write_all(all_cases("modules/*.cases") + all_cases("lints/*.cases"))
        self.command(BUILD / "tests/cases/fail_allocations")


if __name__ == "__main__":
    main()
