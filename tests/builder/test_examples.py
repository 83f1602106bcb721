"""The examples print PTX that libptx and ptxas accept."""

import os
import shutil
import unittest

from scripts import BUILD, EXAMPLE, PTXTOOL, ROOT, ToolTest, main

PTXAS = shutil.which(os.environ.get("PTXAS", "ptxas"))
# With something that each must contain.
EXAMPLES = {
    "saxpy": "fma.rn.f32",
    "exprc": "cvt.rn.f32.s64",
    "directive_scan": ".entry scan_words",
    "calls": ".callprototype",
    "hopper_gemm": "wgmma.mma_async",
    "instrument": "@%odd red.global.add.u64 [load_counts+8], 1;",
}


class Examples(ToolTest):
    def example(self, name, *arguments, **options):
        return self.command(BUILD / "examples" / name, *arguments, **options)

    def test_each_prints_the_same_valid_ptx_every_time(self):
        for name, expected in EXAMPLES.items():
            with self.subTest(name):
                text = self.example(name).stdout
                self.assertIn(expected, text)
                self.assertEqual(text, self.example(name).stdout)
                self.tool("check", "--arch", "sm_90a", self.write("out.ptx", text))

    @unittest.skipUnless(PTXAS, "there is no ptxas; set PTXAS")
    def test_ptxas_assembles_each_and_every_composed_sequence(self):
        sampler = self.compile(ROOT / "tests/builder/sampler.c", "-DSAMPLER_MAIN")
        for program in [sampler, *(BUILD / "examples" / name for name in EXAMPLES)]:
            with self.subTest(program.name):
                self.command(
                    PTXAS, "-arch=sm_90a", self.write("out.ptx", self.command(program).stdout)
                )

    def test_each_computes_what_the_host_does(self):
        """On the CPU device where there is no GPU, and through the driver back end."""
        for name in EXAMPLES:
            for launcher in [], [PTXTOOL, "exec", "--"]:
                with self.subTest(name, launcher=launcher):
                    done = self.command(*launcher, BUILD / "examples" / name, "--run")
                    self.assertRegex(done.stdout, r"\b([1-9]\d*) of \1 results on the .* match")

    def test_bad_usage(self):
        for name in EXAMPLES:
            self.assertIn("usage", self.example(name, "--nonsense", status=2).stderr)

    def test_exprc_compiles_other_expressions(self):
        for source in [
            "1",
            "bool(x) + f64(i) / 3",
            "let y = i64(x) % 7 in if y then -y else x < 2",
        ]:
            with self.subTest(source):
                self.tool("check", self.write("out.ptx", self.example("exprc", source).stdout))

    def test_exprc_explains_bad_expressions(self):
        cases = {
            "x + y": "not defined",
            "x % 2": "integers",
            "if x then 1": "`else`",
            "(" * 500: "too deeply",
            "1" + "+1" * 500: "too long",
        }
        for source, message in cases.items():
            self.assertIn(message, self.example("exprc", source, status=1).stderr)

    def test_instrument_counts_each_load_of_a_file(self):
        text = self.example("instrument", EXAMPLE).stdout
        self.assertGreater(text.count("ld.global"), 0)
        self.assertEqual(text.count("red.global"), text.count("ld.global"))


if __name__ == "__main__":
    main()
