"""The typed layer refuses mistakes at compile time, under each compiler that is installed."""

import re
import shutil
import unittest

from scripts import BUILD, ROOT, STRICT, ToolTest, main

FLAGS = [*STRICT, "-Wpedantic", "-fsyntax-only", f"-I{ROOT}/include", f"-I{BUILD}/include"]
PROLOGUE = """#include <ptx/typed.h>
void build(ptx_builder *b, ptx_u32 i, ptx_s32 n, ptx_u64 w, ptx_b32 bits, ptx_f32 x, ptx_pred p) {
    (void)i, (void)n, (void)w, (void)bits, (void)x, (void)p;
"""
# Each mistake beside the nearest call that is right.
PAIRS = [
    ("ptx_add_s32(b, n, n, x)", "ptx_add_s32(b, n, n, i)"),
    ("ptx_add_f32(b, x, x, n)", "ptx_add_f32(b, x, x, bits)"),
    ("ptx_add_u32(b, i, i, w)", "ptx_add_u64(b, w, w, w)"),
    ("ptx_mul_wide_u32(b, i, i, 4)", "ptx_mul_wide_u32(b, w, i, 4)"),
    ("ptx_ld_u64(b, i, ptx_at(b, w, 0))", "ptx_ld_u8(b, i, ptx_at(b, w, 0))"),
    ("ptx_add_s32(b, 1, n, n)", "ptx_add_s32(b, n, 1, n)"),
    ("ptx_add_s32(b, n, n, 1.0)", "ptx_add_s32(b, n, n, 1)"),
    ("ptx_add_f32(b, x, x, 1)", "ptx_add_f32(b, x, x, 1.0)"),
    ("ptx_setp_u32(b, i, i, 0, PTX_EQ)", "ptx_setp_u32(b, p, i, 0, PTX_EQ)"),
    ("ptx_ld_f32(b, x, w)", "ptx_ld_f32(b, x, ptx_at(b, w, 0))"),
    ("ptx_fma_f32(b, x, x, x, PTX_RN)", "ptx_fma_f32(b, x, x, x, x, PTX_RN)"),
    ("ptx_begin_if(b, i)", "ptx_begin_if(b, p)"),
]
WRONG_COUNTS = ["ptx_add_s32(b, n, n)", "ptx_add_s32(b, n, n, n, n)"]


def cases(compiler, *language):
    @unittest.skipUnless(shutil.which(compiler), f"{compiler} is not installed")
    class Typed(ToolTest):
        def check(self, calls, status):
            source = self.write("case", PROLOGUE + "".join(f"{c};\n" for c in calls) + "}\n")
            return self.command(compiler, *language, *FLAGS, source, status=status).stderr

        def test_what_is_right_compiles(self):
            self.check([right for _, right in PAIRS], 0)
            self.command(compiler, *language, *FLAGS, ROOT / "tests/builder/sampler.c")

        def test_each_wrong_type_does_not(self):
            for wrong, _ in PAIRS:
                with self.subTest(wrong):
                    self.assertIn("wrong type for the instruction", self.check([wrong], 1))

        def test_a_wrong_number_of_operands_does_not(self):
            for wrong in WRONG_COUNTS:
                with self.subTest(wrong):
                    self.check([wrong], 1)

    Typed.__qualname__ = compiler
    return Typed


Gcc = cases("gcc", "-xc", "-std=c11")
Clang = cases("clang", "-xc", "-std=c11")
Gxx = cases("g++", "-xc++", "-std=c++11")
Clangxx = cases("clang++", "-xc++", "-std=c++11")


class Names(ToolTest):
    def test_no_generated_call_takes_a_name_of_the_api(self):
        generated = (BUILD / "include/ptx/typed_calls.h").read_text()
        written = "".join(path.read_text() for path in ROOT.glob("include/ptx/*.h"))
        code = re.sub(r"/\*.*?\*/", "", written, flags=re.S)
        calls = set(re.findall(r"#define (ptx_\w+)", generated))
        self.assertIn("ptx_add_s32", calls)
        self.assertEqual(calls & set(re.findall(r"ptx_\w+", code)), set())

    @unittest.skipUnless(shutil.which("g++"), "g++ is not installed")
    def test_the_headers_can_be_wrapped_in_extern_c(self):
        wrapped = 'extern "C" {\n#include <ptx/ptx.h>\n#include <ptx/typed.h>\n}\n'
        source = self.write("case.cc", f"{wrapped}{PROLOGUE}{PAIRS[0][1]};}}\n")
        self.command("g++", *FLAGS, source)

    @unittest.skipUnless(shutil.which("g++"), "g++ is not installed")
    def test_c_and_cpp_build_the_same_ptx(self):
        sampler = ROOT / "tests/builder/sampler.c"
        in_c = self.command(self.compile(sampler, "-DSAMPLER_MAIN")).stdout
        in_cpp = self.command(self.compile(sampler, "-DSAMPLER_MAIN", compiler="g++")).stdout
        self.assertIn(".entry", in_c)
        self.assertEqual(in_c, in_cpp)


if __name__ == "__main__":
    main()
