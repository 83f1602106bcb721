"""ptxtool lint and ptxtool cfg."""

import re
import shutil
import unittest

from scripts import HEADER, ROOT, ToolTest, main

SAMPLE = ROOT / "docs/sum.ptx"


class Lint(ToolTest):
    def test_a_warning_exits_1_until_its_rule_is_off(self):
        self.assertIn("[divergent-barrier]", self.tool("lint", SAMPLE, status=1).stderr)
        self.assertEqual(self.tool("lint", "--disable", "divergent-barrier", SAMPLE).stderr, "")

    def test_chatty_notes_show_in_json_and_on_request(self):
        path = self.write("k.ptx", HEADER + ".entry k() { ret; }")
        self.assertEqual(self.tool("lint", path).stderr, "")
        self.assertIn("block-size-missing", self.tool("lint", "--enable", "all", path).stderr)
        [report] = self.json("lint", path)
        self.assertEqual([d["code"] for d in report["diagnostics"]], ["block-size-missing"])
        [report] = self.json("lint", "--disable", "block-size-missing", path)
        self.assertEqual(report["diagnostics"], [])

    def test_each_kernel_is_summed_up(self):
        [report] = self.json("lint", SAMPLE, status=1)
        [kernel] = report["kernels"]
        self.assertTrue(report["ok"])
        self.assertEqual(kernel["barriers"], {"total": 1, "safe": 0, "divergent": 1, "unknown": 0})
        self.assertEqual((kernel["name"], kernel["shared_bytes"]), ("sum", 256))

    def test_the_manual_shows_real_output(self):
        shutil.copy(SAMPLE, self.folder)
        done = self.tool("lint", "--summary", SAMPLE.name, status=1)
        self.assertIn(done.stderr + done.stdout, (ROOT / "docs/lints.md").read_text())

    def test_an_invalid_module_gets_its_errors_alone(self):
        path = self.write("k.ptx", HEADER + ".entry k() { add.u32 a, b, c; }")
        [report] = self.json("lint", path, status=1)
        self.assertEqual({d["severity"] for d in report["diagnostics"]}, {"error"})

    def test_an_unknown_rule_is_a_usage_error(self):
        self.assertIn("--help", self.tool("lint", "--enable", "nope", SAMPLE, status=2).stderr)

    def test_each_rule_is_in_the_help_the_manual_and_explain(self):
        codes = re.findall(
            r'(?m)^RULE\(\w+, "(.*?)"', (ROOT / "src/support/codes/lint.def").read_text()
        )
        self.assertIn("async-wait", codes)
        for code in codes:
            self.assertIn(code, self.tool("lint", "--help").stdout)
            self.assertIn(f"`{code}`", (ROOT / "docs/lints.md").read_text())
            self.assertIn(code, self.tool("explain", code).stdout)


class Cfg(ToolTest):
    def test_edges_say_which_way_the_guard_went(self):
        graph = self.tool("cfg", SAMPLE, "sum").stdout
        self.assertIn('b2 -> b4 [label=" true"]', graph)
        self.assertEqual(graph.count("fillcolor"), 1)

    def test_an_unknown_function_is_named(self):
        self.assertIn("'nope'", self.tool("cfg", SAMPLE, "nope", status=2).stderr)

    def test_a_graph_with_too_many_edges_is_not_drawn(self):
        labels = [f"L{i}" for i in range(1500)]
        body = "".join(f"{label}: brx.idx r, T;" for label in labels)
        text = f"{HEADER}.entry k() {{ .reg .b32 r; T: .branchtargets {','.join(labels)}; {body} }}"
        done = self.tool("cfg", "-", input=text, status=2)
        self.assertEqual(done.stdout, "")
        self.assertIn("gave up on k", done.stderr)

    def test_a_graph_of_invalid_code_says_so(self):
        done = self.tool("cfg", "-", input=HEADER + ".entry k() { bra gone; }", status=1)
        self.assertIn("incomplete", done.stdout)
        self.assertIn("may lack edges", done.stderr)

    @unittest.skipUnless(shutil.which("dot"), "Graphviz is not installed")
    def test_graphviz_takes_long_blocks_and_odd_text(self):
        body = "$a: mov.b64 d, {r, r};" + "add.u32 r, r, 1;" * 40 + f"bra $a; {'x' * 99}: ret;"
        path = self.write("k.ptx", f"{HEADER}.entry node() {{ .reg .b32 r; .reg .b64 d; {body} }}")
        drawn = self.command("dot", "-Tsvg", input=self.tool("cfg", path).stdout)
        self.assertEqual(drawn.stderr, "")
        self.assertIn("18 more", drawn.stdout)


if __name__ == "__main__":
    main()
