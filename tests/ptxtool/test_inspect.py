"""ls, extract, bindgen and load."""

import os
import re
import shutil
from pathlib import Path

from scripts import BUILD, EXAMPLE, HEADER, ToolTest, main

HERE = Path(__file__).parent
LIBRARY = (
    HEADER
    + """.extern .func (.param .b32 r) outside(.param .b32 a);
.global .u32 used, unused;
.func (.reg .u32 a, .reg .f32 b)
  pair( // } is no end
    .reg .u32 c)
{ /* { */
  { ld.global.u32 a, [used]; }
}
.visible .entry first(.param .u8 flag, .param .align 8 .b8 bytes[12]) .maxntid 64, 2
{ .reg .u32 a; .reg .f32 b; call (a, b), pair, (a); }
.entry second() { ret; }
"""
)


class List(ToolTest):
    def test_text(self):
        lines = self.tool("ls", "-", input=LIBRARY).stdout.splitlines()
        self.assertEqual(
            [re.sub(r" [0-9a-f]{32} ", " ", line) for line in lines],
            [
                "<stdin>:4-4: extern func outside(b32) -> b32;",
                "<stdin>:6-11: internal func pair(u32) -> u32, f32",
                "<stdin>:12-13: visible entry first(u8, b8[12])",
                "<stdin>:14-14: internal entry second()",
            ],
        )

    def test_json(self):
        (report,) = self.json("ls", "--text", "-", input=LIBRARY)
        outside, pair, first, second = report["functions"]
        self.assertEqual((outside["kind"], outside["defined"]), ("func", False))
        self.assertEqual((pair["start_line"], pair["end_line"], len(pair["results"])), (6, 11, 2))
        self.assertEqual([(p["size"], p["offset"]) for p in first["params"]], [(1, 0), (12, 8)])
        self.assertEqual(first["maxntid"], [64, 2, 1])
        self.assertEqual(second["text"], ".entry second() { ret; }")

    def test_the_checksum_is_fnv_1a_of_the_compact_text(self):
        text = HEADER + ".entry second() { ret; }"
        compact = self.tool("fmt", "--compact", "-", input=text).stdout
        state = 0x6C62272E07BB014262B821756295C58D
        for byte in compact[compact.index(".entry") :].encode():
            state = (state ^ byte) * (2**88 + 0x13B) % 2**128
        (report,) = self.json("ls", "-", input=text)
        self.assertEqual(report["functions"][0]["checksum"], f"{state:032x}")

    def test_a_broken_file_is_listed_as_far_as_it_can_be(self):
        broken = LIBRARY.replace("[used];", "[used;") + ".entry cut() {\n ret;\n"
        (report,) = self.json("ls", "-", input=broken, status=1)
        names = [function["name"] for function in report["functions"]]
        self.assertEqual(names, ["outside", "pair", "first", "second", "cut"])
        self.assertEqual(report["functions"][-1]["start_line"], 15)


class Extract(ToolTest):
    def test_it_keeps_what_is_reached_and_no_more(self):
        text = self.tool("extract", "-", "first", input=LIBRARY).stdout
        self.tool("check", "-", input=text)
        names = set(re.findall(r"\w+", text))
        self.assertLessEqual({"first", "pair", "used"}, names)
        self.assertFalse({"second", "outside", "unused"} & names)

    def test_an_unknown_name(self):
        done = self.tool("extract", "-", "first", "third", input=LIBRARY, status=2)
        self.assertEqual(done.stdout, "")
        self.assertIn("third", done.stderr)


class Bindings(ToolTest):
    def test_they_pack_and_launch_from_c_and_cpp(self):
        header = self.tool("bindgen", "--embed", "--prefix", "gpu", HERE / "bound.ptx").stdout
        self.write("bound.h", header)
        flags = ["-I.", "-pedantic"]
        languages = {None: ("use.c", "-std=c11"), "c++": ("use.cpp", "-std=c++11")}
        for compiler, (name, standard) in languages.items():
            with self.subTest(name):
                if compiler and not shutil.which(compiler):
                    self.skipTest("there is no C++ compiler")
                source = self.write(name, (HERE / "use_bindings.c.in").read_text())
                program = self.compile(source, standard, *flags, compiler=compiler)
                done = self.command(program)
                compact = self.tool("fmt", "--compact", HERE / "bound.ptx").stdout
                self.assertEqual(done.stdout, compact)

    def test_a_long_embedded_module_is_pedantically_clean(self):
        text = HEADER + ".entry k() { .reg .b32 r;" + "mov.b32 r, 1;" * 9000 + "}"
        self.write("long.h", self.tool("bindgen", "--embed", "-", input=text).stdout)
        source = self.write("use.c", '#include "long.h"\nint main(void) { return 0; }\n')
        self.command(self.compile(source, "-std=c11", "-Wpedantic"))

    def test_a_module_with_no_kernels_still_compiles(self):
        self.write("empty.h", self.tool("bindgen", "-", input=HEADER).stdout)
        source = self.write("use.c", '#include "empty.h"\nint main(void) { return 0; }\n')
        self.command(self.compile(source, "-pedantic"))


class Load(ToolTest):
    def load(self, *arguments, failure="", **options):
        driver = ["--driver", os.environ["FAULTY_CUDA"]]
        return self.tool(
            "load", *driver, *arguments, env={"FAULTY_CUDA_FAILURE": failure}, **options
        )

    def test_it_prints_the_figures_of_each_kernel(self):
        output = self.load(EXAMPLE).stdout
        self.assertRegex(output, r"loads on libptx CPU device \(sm_90; CUDA 13.\d, PTX ISA up to 9")
        self.assertRegex(output, r"\n +\d+ +0 +0 +1024  scale\n")

    def test_json(self):
        (report,) = self.json("load", "--driver", os.environ["FAULTY_CUDA"], EXAMPLE)
        self.assertEqual(
            (report["device"]["arch"], report["kernels"][0]["name"]), ("sm_90", "scale")
        )

    def test_exit_statuses(self):
        self.load(EXAMPLE, failure="cuModuleLoadDataEx:218", status=1)
        self.assertIn("[no-device]", self.load(EXAMPLE, failure="cuInit:100", status=3).stderr)
        self.assertIn("number 1", self.load("--device", "1", EXAMPLE, status=3).stderr)
        missing = self.tool("load", "--driver", BUILD / "missing.so", EXAMPLE, status=3)
        self.assertIn("[no-driver]", missing.stderr)


main()
