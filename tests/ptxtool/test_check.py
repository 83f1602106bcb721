"""check and requires, in each format."""

import os
import pty
from unittest import skipIf

from scripts import EXAMPLE, FAULTY, HEADER, RUNNER, ToolTest, main


def kernel(*lines):
    """The first line of the body is line 5."""
    return HEADER + ".entry k() {\n" + "\n".join(lines) + "\n}\n"


class Check(ToolTest):
    def test_a_valid_module_passes_in_silence(self):
        done = self.tool("check", EXAMPLE)
        self.assertEqual(done.stdout + done.stderr, "")

    def test_text_goes_to_standard_error(self):
        done = self.tool("check", "-", input=FAULTY.read_text(), status=1)
        self.assertEqual(done.stdout, "")
        self.assertRegex(done.stderr, r"^<stdin>:15:26: error: .*\n +15 \| .*\n +\| +\^~{5}\n")

    def test_json_has_a_line_for_each_file(self):
        good, bad, missing = self.json("check", EXAMPLE, FAULTY, "missing", status=2)
        self.assertEqual(good, {"file": str(EXAMPLE), "ok": True, "diagnostics": []})
        self.assertEqual([d["line"] for d in bad["diagnostics"]], [15, 16, 17])
        first = bad["diagnostics"][0]
        self.assertEqual((bad["ok"], first["function"]), (False, "add_pixels"))
        self.assertEqual(first["notes"][0]["line"], 10)
        self.assertEqual((missing["ok"], missing["error"]), (False, "No such file or directory"))

    @skipIf("wine" in RUNNER, "Windows has no such names")
    def test_json_survives_any_file_name(self):
        self.write('a"\\\n\udcff.ptx', "?")
        (report,) = self.json("check", 'a"\\\n\udcff.ptx', status=1)
        self.assertEqual(report["file"], 'a"\\\n\ufffd.ptx')

    def test_sarif_is_one_log_for_all_files(self):
        self.write("a b.ptx", kernel("/* é */ mov.b32 x, 1;"))
        (log,) = self.json("check", "--format", "sarif", "a b.ptx", EXAMPLE, FAULTY, status=1)
        (run,) = log["runs"]
        errors = [result for result in run["results"] if result["level"] == "error"]
        self.assertEqual((log["version"], len(errors)), ("2.1.0", 4))
        place = errors[0]["locations"][0]["physicalLocation"]
        self.assertEqual(place["artifactLocation"]["uri"], "a%20b.ptx")
        self.assertEqual(
            place["region"], {"startLine": 5, "endLine": 5, "startColumn": 17, "endColumn": 18}
        )
        rules = {rule["id"] for rule in run["tool"]["driver"]["rules"]}
        self.assertEqual(rules, {result["ruleId"] for result in run["results"]})

    def test_what_was_read_is_validated_after_a_syntax_error_and_sorted(self):
        text = kernel("mov.b32 x, 1;", "ret ) ;", "mov.b32 y, 1;")
        (report,) = self.json("check", "-", input=text, status=1)
        found = [(d["line"], d["code"]) for d in report["diagnostics"]]
        self.assertEqual(found, [(5, "undeclared"), (6, "syntax"), (7, "undeclared")])

    def test_the_limit_bounds_the_output_and_not_the_verdict(self):
        (report,) = self.json("check", "--limit", "0", FAULTY, status=1)
        self.assertEqual((report["ok"], report["diagnostics"], report["omitted"]), (False, [], 3))

    def test_the_options_reach_the_validator(self):
        self.tool("check", "-arch=sm_90", "-", input=kernel())
        self.tool("check", "--arch", "sm_75", "-", input=kernel(), status=1)
        self.tool("check", "--max-version", "7.8", "-", input=kernel(), status=1)
        unresolved = HEADER + ".extern .func f();\n.entry k() { call f; }\n"
        self.tool("check", "--arch", "sm_80", "-", input=unresolved, status=1)
        self.tool("check", "--arch", "sm_80", "-c", "-", input=unresolved)

    @skipIf("wine" in RUNNER, "Wine draws its console with escapes of its own")
    def test_colour_is_for_terminals(self):
        self.assertNotIn("\033", self.tool("check", FAULTY, status=1).stderr)
        self.assertIn("\033", self.tool("check", "--color", "always", FAULTY, status=1).stderr)
        for no_color in ("", "1"):
            screen, terminal = pty.openpty()
            environment = {"TERM": "xterm", "NO_COLOR": no_color}
            self.tool("check", FAULTY, stderr=terminal, env=environment, status=1)
            self.assertEqual(b"\033" in os.read(screen, 4096), not no_color)
            os.close(screen)
            os.close(terminal)


class Requires(ToolTest):
    TEXT = kernel(".reg .u32 a;", "redux.sync.add.u32 a, a, -1;")

    def test_it_names_the_cause(self):
        lines = self.tool("requires", "-", input=self.TEXT).stdout.splitlines()
        self.assertRegex(lines[0], r"^\.version 7\.0  // ")
        self.assertRegex(lines[1], r"^\.target sm_80  // line 6: redux\.sync\.add\.u32")

    def test_json_with_a_least_target(self):
        (report,) = self.json("requires", "--arch", "sm_90", "-", input=self.TEXT)
        self.assertEqual((report["version"], report["target"]), ("7.8", "sm_90"))

    def test_a_syntax_error_gives_no_answer(self):
        self.assertEqual(self.tool("requires", "-", input=kernel("ret );"), status=1).stdout, "")


main()
