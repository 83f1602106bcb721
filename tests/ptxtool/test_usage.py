"""Help, the version, and mistakes on the command line."""

import re

from scripts import BUILD, EXAMPLE, ROOT, ToolTest, main


class Usage(ToolTest):
    def verbs(self):
        table = self.tool("--help").stdout.split("Verbs:\n")[1].split("\n\n")[0]
        return [row.split()[0] for row in table.splitlines()]

    def test_every_verb_has_help_with_an_example(self):
        self.assertIn("check", self.verbs())
        for verb in self.verbs():
            self.assertRegex(self.tool(verb, "--help").stdout, rf"Example:\n  .*ptxtool {verb} ")

    def test_the_manual_names_every_verb_and_option(self):
        manual = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md"))
        for verb in self.verbs():
            options = re.findall(r"^ +(?:-\w, )?(--[\w-]+)", self.tool(verb, "-h").stdout, re.M)
            self.assertEqual(
                [word for word in [f"ptxtool {verb}", *options] if word not in manual], []
            )

    def test_the_man_page_has_every_verb(self):
        page = (BUILD / "packaging/ptxtool.1").read_text()
        self.assertEqual(re.findall(r"^\.SS ptxtool (\w+)", page, re.M), self.verbs())

    def test_the_version(self):
        self.assertRegex(
            self.tool("--version").stdout, r"^ptxtool \d+\.\d+\.\d+ \(PTX ISA 1.0 to 9"
        )

    def test_mistakes_exit_2_and_say_what_is_wrong(self):
        for arguments, words in [
            ([], "a verb is needed"),
            (["chekc"], "not a verb"),
            ([EXAMPLE], "a verb must come first"),
            (["check"], "needs FILE"),
            (["check", "--bogus", EXAMPLE], "--bogus"),
            (["check", EXAMPLE, "--arch"], "--arch"),
            (["check", "--arch", "sm_7", EXAMPLE], "such as sm_80"),
            (["check", "--max-version", "8", EXAMPLE], "such as 8.5"),
            (["check", "--max-version", "8.5x", EXAMPLE], "such as 8.5"),
            (["check", "--limit", "-1", EXAMPLE], "a number"),
            (["check", "--format", "xml", EXAMPLE], "text, json or sarif"),
            (["ls", "--format", "sarif", EXAMPLE], "text or json"),
            (["requires", EXAMPLE, "more"], "'more' follows"),
            (["fmt", "--check", "-i", EXAMPLE], "not both"),
            (["fmt", "-i", "-"], "standard input"),
            (["bindgen", "--prefix", "a b", EXAMPLE], "C identifier"),
            (["explain", "nothing"], "not an opcode"),
        ]:
            with self.subTest(arguments):
                done = self.tool(*arguments, status=2)
                self.assertIn(words, done.stderr)
                self.assertEqual(done.stdout, "")

    def test_explain_covers_opcodes_and_every_code(self):
        self.assertIn(".sat", self.tool("explain", "add").stdout)
        codes = self.tool("explain").stdout.split()
        self.assertIn("undeclared", codes)
        self.assertEqual(len(codes), len(set(codes)))
        for code in codes:
            self.assertGreater(len(self.tool("explain", code).stdout), len(code) + 20)


main()
