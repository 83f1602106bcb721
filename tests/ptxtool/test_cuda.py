"""ptxtool on what CUDA's tools give: source lines, C++ names, listings and ptxas's flags."""

import shutil
import textwrap
from unittest import skipUnless

from scripts import EXAMPLE, FAULTY, HEADER, NVCC, ToolTest, main

MANGLED = "_ZN4blur6kernelILi4EEEvPf"
NAMED = f"{HEADER}.visible .entry {MANGLED}(.param .u64 p) {{ ret; }}\n"


def compiled(body):
    """As nvcc -lineinfo gives it: line 2 of user.cu calls a function in a header."""
    return f"""{HEADER}.entry k() {{
        .reg .b16 %rs<2>; .reg .b32 %r<2>;
        .loc 1 2 3
        .loc 2 90 1, function_name $L__name, inlined_at 1 2 3
        {body}
        ret;
    }}
    .file 1 "user.cu"
    .file 2 "missing.h"
    .section .debug_str {{ $L__name: .b8 102, 0 }}
    """


def listing(*modules):
    banner = "\nFatbin ptx code:\n================\narch = sm_80\ncode version = [8,0]\n\n"
    return "\nFatbin elf code:\n================\narch = sm_80\n" + banner + banner.join(modules)


class Sources(ToolTest):
    def errors(self, text):
        self.write("user.cu", "// The first line.\n  call_the_helper();\n")
        return self.tool("check", "-", input=text, status=1).stderr

    def test_the_users_line_is_quoted_through_the_inlining(self):
        for body in ("add.u32 %r0, %r1;", "mov.u32 %r0, 1 1;"):
            shown = self.errors(compiled(body))
            self.assertRegex(shown, r"(?s)missing.h:90:1: .*user.cu:2:3: .*call_the_helper\(\);")

    def test_inline_asm_is_told_its_constraint(self):
        body = "// begin inline asm\nadd.u32 %r0, %rs0, 1;\n// end inline asm"
        self.assertIn('the constraint "r" for "h"', self.errors(compiled(body)))

    def test_an_unrolled_mistake_is_shown_once_and_counted(self):
        text = compiled("add.u32 %r0, %r1;\n" * 16)
        shown = self.errors(text)
        self.assertEqual(shown.count("error:"), 1)
        self.assertIn("16 times", shown)
        (report,) = self.json("check", "-", input=text, status=1)
        self.assertEqual(len(report["diagnostics"]), 16)

    def test_pasted_characters_are_named_once(self):
        for pasted, name in (("\u00a0", "non-breaking space"), ("&lt;", "&lt;")):
            shown = self.errors(compiled(f".reg .b32 %a{pasted}2>;\n" * 3))
            self.assertEqual(shown.count("error:"), 1, shown)
            self.assertIn(name, shown)


class Names(ToolTest):
    def setUp(self):
        super().setUp()
        if "blur::" not in self.tool("ls", "-", input=NAMED).stdout:
            self.skipTest("the system has no demangler")

    def test_they_are_shown_demangled(self):
        (report,) = self.json("ls", "-", input=NAMED)
        self.assertEqual(report["functions"][0]["demangled"], "void blur::kernel<4>(float*)")

    def test_verbs_take_the_source_name(self):
        for name in ("kernel", "blur::kernel", "blur::kernel<4>"):
            self.assertIn(MANGLED, self.tool("extract", "-", name, input=NAMED).stdout)
            self.assertIn("digraph", self.tool("cfg", "-", name, input=NAMED).stdout)
            self.tool("run", "--kernel", name, "--block", "1", "-", "zeros:f32:1", input=NAMED)

    def test_an_ambiguous_name_lists_what_it_may_be(self):
        both = NAMED + NAMED.removeprefix(HEADER).replace("Li4", "Li8")
        done = self.tool("run", "--kernel", "kernel", "-", input=both, status=2)
        self.assertIn("kernel<8>", done.stderr)


class Listings(ToolTest):
    def test_each_module_is_judged_with_the_listings_lines(self):
        text = listing(NAMED, HEADER + ".entry k() { bogus; }\n")
        for verb in ("check", "lint"):
            good, bad = self.json(verb, "-", input=text, status=1)
            self.assertEqual((good["ok"], bad["ok"], bad["module"]), (True, False, 2))
            self.assertIn("bogus", text.splitlines()[bad["diagnostics"][0]["line"] - 1])

    def test_functions_are_listed_and_extracted(self):
        text = listing(NAMED, HEADER + ".entry second() { ret; }\n")
        self.assertEqual(len(self.tool("ls", "-", input=text).stdout.splitlines()), 2)
        extracted = self.tool("extract", "-", "second", input=text).stdout
        self.assertNotIn(MANGLED, extracted)
        self.tool("check", "-", input=extracted)


class PtxasFlags(ToolTest):
    def test_the_harmless_ones_do_nothing(self):
        self.tool("check", "--gpu-name", "sm_90", "-m64", "-O3", "-v", "-o", "x.cubin", EXAMPLE)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_the_others_count(self):
        self.tool("check", "--gpu-name=sm_75", "-", input=NAMED, status=1)
        warned = HEADER + ".entry k() { .reg .f64 d; abs.number.f64 d, d; }"
        self.tool("check", "-", input=warned)
        self.tool("check", "-Werror", "-", input=warned, status=1)
        self.tool("check", "--machine", "32", EXAMPLE, status=2)


class Explain(ToolTest):
    MNEMONICS = (
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32",
        "wgmma.mma_async.sync.aligned.m64n8k16.f32.bf16.bf16",
        "ldmatrix.sync.aligned.m8n8.x4.shared.b16",
        "cp.async.cg.shared.global",
        "mbarrier.try_wait.parity.shared::cta.b64",
        "cvt.rn.satfinite.e4m3x2.f32",
        "shfl.sync.bfly.b32",
    )

    def test_a_full_mnemonic_gives_one_form(self):
        shown = self.tool("explain", self.MNEMONICS[0]).stdout
        self.assertLess(len(shown.splitlines()), 40)
        self.assertIn("b  2 .f16x2 values", shown)

    def test_each_example_is_valid(self):
        for mnemonic in self.MNEMONICS:
            example = self.tool("explain", mnemonic).stdout.split("Example:")[1].split("\n\n")[0]
            self.tool(
                "check",
                "-",
                input=f".version 8.6\n.target sm_90a\n.address_size 64\n.entry k() {{{example}}}",
            )

    @skipUnless(NVCC and shutil.which("c++"), "there is no nvcc")
    def test_nvcc_compiles_each_wrapper(self):
        wrappers = [
            self.tool("explain", name).stdout.split("In CUDA C++")[1] for name in self.MNEMONICS
        ]
        source = "".join(textwrap.dedent(text.partition("\n")[2]) for text in wrappers)
        kept = source.replace("__forceinline__", "__noinline__")
        self.command(NVCC, "-arch=sm_90a", "-rdc=true", "-cubin", self.write("wrappers.cu", kept))
        self.assertTrue((self.folder / "wrappers.cubin").stat().st_size)


class Sarif(ToolTest):
    def test_it_has_what_code_scanning_asks_for(self):
        (log,) = self.json("check", "--format", "sarif", FAULTY, "missing.ptx", status=2)
        (run,) = log["runs"]
        self.assertIn("sarif", log["$schema"])
        self.assertFalse(run["invocations"][0]["executionSuccessful"])
        for rule in run["tool"]["driver"]["rules"]:
            self.assertLessEqual({"shortDescription", "fullDescription", "help"}, set(rule))
        for result in run["results"]:
            self.assertTrue(result["partialFingerprints"])
            self.assertIn("endLine", result["locations"][0]["physicalLocation"]["region"])


main()
