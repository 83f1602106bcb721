"""The examples print PTX that libptx and ptxas accept."""

import random
import unittest

from scripts import BUILD, EXAMPLE, PTXAS, PTXTOOL, ROOT, ToolTest, main

# With something that each must contain.
EXAMPLES = {
    "saxpy": "fma.rn.f32",
    "exprc": "cvt.rn.f32.s64",
    "directive_scan": ".entry scan_words",
    "calls": ".callprototype",
    "tiled_gemm": "ldmatrix",
    "hopper_gemm": "wgmma.mma_async",
    "instrument": "@%odd red.global.add.u64 [load_counts+8], 1;",
}


def expression(draw, depth, names):
    """A random program for exprc. It divides no integer by zero and casts no NaN to one, since PTX
    leaves those to the machine."""

    def part(*more):
        return expression(draw, depth - 1, [*names, *more])

    def number():
        return f"({part()} + 0)"

    def whole():
        return f"(let t = {number()} in if t == t then {draw.choice(['i32', 'i64'])}(t) else 7)"

    if not depth:
        return draw.choice([*names, str(draw.randrange(300)), f"{draw.random() * 9:.3f}"])
    name = f"v{depth}"
    return draw.choice(
        [
            lambda: f"({number()} {draw.choice('+-*')} {number()})",
            lambda: f"({number()} {draw.choice(['<', '<=', '>', '>=', '==', '!='])} {number()})",
            lambda: f"({draw.choice(['f32', 'f64'])}({part()}) / {number()})",
            lambda: f"({whole()} {draw.choice('/%')} {draw.randrange(1, 50)})",
            lambda: f"{draw.choice(['bool', 'f32', 'f64'])}({part()})",
            lambda: f"sqrt(f32(-{number()}))",
            lambda: f"(if {part()} then {part()} else {part()})",
            lambda: f"(let {name} = {part()} in {part(name)})",
            lambda: f"(fold {name} = f64({part()}) for k < i % 4 do {part(name, 'k')})",
        ]
    )()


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

    def test_exprc_agrees_with_its_evaluator_on_random_programs(self):
        draw = random.Random(1)
        for _ in range(150):
            self.example("exprc", "--run", expression(draw, 3, ["x", "i"]))

    def test_tiled_gemm_takes_other_tiles(self):
        for tile in "32x32x16", "32x64x64", "128x128x32", "64x32x16":
            self.example("tiled_gemm", "--run", tile)
        self.assertIn("MxNxK", self.example("tiled_gemm", "24x8", status=2).stderr)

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
