"""`ptxtool link`: its verdicts, beside nvlink's where that is installed, and its results, run."""

import itertools
import unittest
from pathlib import Path

from scripts import BUILD, HEADER, NVCC, NVLINK, PTXAS, ToolTest, main

USES_G = ".visible .entry k { st.global.u32 [g], 1; }"
CALLS_F = ".visible .entry k { call f; }"
IDLE = ".visible .entry k { ret; }"
MISMATCH = "conflicting-declaration"


def passing(declared, defined):
    call = f".visible .entry k {{ .param {declared}; call f, (a); }}"
    return f".extern .func f(.param {declared}); {call}", f".visible .func f(.param {defined}) {{}}"


def sharing(own, other):
    return f"{own}; {USES_G}", f"{other};"


# The code of the error, or None, and the modules.
VERDICTS = [
    (None, *passing(".u32 a", ".s32 a")),
    (None, *passing(".b64 a", ".u64 a")),
    (MISMATCH, *passing(".b32 a", ".f32 a")),
    (MISMATCH, *passing(".b32 a", ".b64 a")),
    (MISMATCH, *passing(".b32 a", ".align 2 .b8 a[2]")),
    (MISMATCH, *passing(".b64 a", ".align 8 .b8 a[8]")),
    (MISMATCH, *passing(".align 4 .b8 a[8]", ".align 4 .b8 a[12]")),
    (MISMATCH, ".extern .func f;" + CALLS_F, ".visible .func (.param .b32 r) f {}"),
    (MISMATCH, ".extern .func f;" + CALLS_F, ".visible .entry f {}"),
    (MISMATCH, ".weak .func f {}" + CALLS_F, ".weak .func f(.param .b32 a) {}"),
    (None, ".extern .func f(.param .b32 a);" + IDLE, ".visible .func f {}"),
    (None, ".extern .func f;" + CALLS_F, ".visible .func f .noreturn { trap; }"),
    (None, ".extern .func f;" + CALLS_F, ".visible .func h {} .visible .func f; .alias f, h;"),
    (None, *sharing(".extern .global .u32 g[]", ".visible .global .u32 g[2] = {1, 2}")),
    (None, *sharing(".extern .global .u32 g[2]", ".visible .global .f64 g")),
    (None, *sharing(".common .global .u32 g[2]", ".common .global .u32 g[4]")),
    (None, *sharing(".common .global .u32 g[2]", ".weak .global .u32 g[2]")),
    (MISMATCH, *sharing(".extern .global .u32 g[2]", ".visible .global .u32 g[4]")),
    (MISMATCH, *sharing(".common .global .u32 g[2]", ".visible .global .u32 g[4]")),
    (MISMATCH, *sharing(".weak .global .u32 g[2]", ".weak .global .u32 g[4]")),
    (MISMATCH, *sharing(".extern .global .u32 g", ".visible .const .u32 g")),
    (MISMATCH, *sharing(".extern .global .u32 g", ".visible .global .attribute(.managed) .u32 g")),
    ("duplicate", *sharing(".visible .global .u32 g", ".visible .global .u32 g")),
    ("duplicate", IDLE, IDLE),
    (None, IDLE, ".entry k { exit; }"),
    (None, ".weak .entry k {}", ".weak .entry k {}"),
    ("unresolved", *sharing(".extern .global .u32 g", ".global .u32 g")),
    ("unresolved", ".extern .func f;" + CALLS_F, ".func f {}"),
    ("unresolved", ".extern .func f; .visible .global .u64 t = f;", IDLE),
    (None, ".extern .func f; .visible .func dead { call f; }", IDLE),
    (None, ".extern .shared .b8 s[]; .entry j { st.shared.u8 [s], 1; }", IDLE),
]


def storing(body):
    return f""".visible .entry k(.param .u64 out) {{ .reg .b64 p, q; .reg .b32 x, y;
        ld.param.u64 p, [out]; {body} st.global.v2.u32 [p], {{x, y}}; }}"""


class Link(ToolTest):
    def files(self, *texts):
        return [
            self.write(f"{i}.ptx", text if text.startswith(".version") else HEADER + text).name
            for i, text in enumerate(texts)
        ]

    def results(self, files, count=2, ptxas=PTXAS):
        self.tool("link", *files, "-o", "all.ptx")
        if ptxas:
            self.command(ptxas, "-arch=sm_90", "all.ptx")
        arguments = ["--block=1", "--print=r", f"r=zeros:s32:{count}"]
        return self.json("run", "all.ptx", *arguments)[0]["buffers"][0]["values"]

    def assert_computes(self, expected, *texts):
        for files in itertools.permutations(self.files(*texts)):
            self.assertEqual(self.results(files), expected, files)

    def test_verdicts_in_either_order(self):
        for code, *texts in VERDICTS:
            for files in itertools.permutations(self.files(*texts)):
                with self.subTest(texts, files=files):
                    done = self.tool("link", *files, status=1 if code else 0)
                    if not code:
                        self.tool("check", "-", input=done.stdout)
                        continue
                    self.assertEqual((done.stdout, done.stderr.count(f"[{code}]")), ("", 1))
                    for file in files if code != "unresolved" else ["0.ptx"]:
                        self.assertIn(f"{file}:4:", done.stderr)

    @unittest.skipUnless(PTXAS and NVLINK, "there is no ptxas and nvlink; set PTXAS")
    def test_nvlink_gives_those_verdicts(self):
        for code, *texts in VERDICTS:
            with self.subTest(texts):
                for file in self.files(*texts):
                    self.command(PTXAS, "-c", "-arch=sm_80", file, "-o", f"{file}.cubin")
                command = [NVLINK, "-arch=sm_80", "0.ptx.cubin", "1.ptx.cubin", "-o", "all.cubin"]
                self.command(*command, status=(1, 255) if code else 0)

    def test_a_func_with_a_language_can_be_declared_early(self):
        header = ".version 9.2\n.target sm_80\n.address_size 64\n"
        files = self.files(
            header + ".extern .func (.reg .b32 r) f;" + storing("call (x), f; mov.u32 y, x;"),
            header + '.visible .func (.reg .b32 r) f() .language "ptx" { mov.u32 r, 5; }',
        )
        for order in itertools.permutations(files):
            self.assertEqual(self.results(order, ptxas=None), [5, 5])  # It may predate ISA 9.2.

    def test_strong_wins_and_internal_names_stay_apart(self):
        function = "{} .func (.reg .b32 r) f {{ ld.global.u32 r, [own]; }}"
        self.assert_computes(
            [2, 1],
            ".global .u32 own = 1;"
            + function.format(".weak")
            + storing("call (x), f; ld.global.u32 y, [own];"),
            ".global .u32 own = 2;" + function.format(".visible"),
            ".visible .global .u32 own = 3; .global .u32 own$1;" + function.format(".weak"),
        )

    def test_modules_may_refer_to_each_other(self):
        count = """.extern .func (.reg .b32 r) {1}(.reg .b32 n);
            .visible .func (.reg .b32 r) {0}(.reg .b32 n) {{ .reg .pred z; .reg .b32 m;
            mov.u32 r, 0; setp.eq.u32 z, n, 0; @z bra {2}; sub.u32 m, n, 1; call (r), {1}, (m);
            add.u32 r, r, 1; {2}: ret; }}"""
        self.assert_computes(
            [5, 9],
            count.format("even", "odd", "k") + ".extern .global .u32 g[];"
            ".visible .global .u64 link = g + 4;",
            count.format("odd", "even", "done") + ".visible .global .u32 g[] = {8, 9};",
            ".extern .global .u64 link; .extern .func (.reg .b32 r) odd(.reg .b32 n);"
            + storing("call (x), odd, (5); ld.global.u64 q, [link]; ld.global.u32 y, [q];"),
        )

    def test_the_largest_size_and_alignment_hold(self):
        texts = [".common .global .align 64 .b8 g[4];", ".common .global .align 4 .b8 g[12];"]
        for files in itertools.permutations(self.files(*texts)):
            self.assertIn(".align 64 .b8 g[12];", self.tool("link", *files).stdout)

    def test_the_header_is_the_highest(self):
        header = ".version {}\n.target {}\n.address_size 64\n".format
        files = self.files(header("8.5", "sm_70"), header("8.0", "sm_90a"), header("8.0", "sm_90"))
        self.assertIn(header("8.5", "sm_90a"), self.tool("link", *files).stdout)
        files = self.files(header("8.0", "sm_90a"), header("8.6", "sm_100"))
        self.assertIn("[link-header]", self.tool("link", *files, status=1).stderr)

    def test_every_fault_is_reported_and_no_file_is_lost(self):
        files = self.files(".extern .func f; .extern .global .u32 g;" + CALLS_F, IDLE)
        done = self.tool("link", *files, "-o", files[0], status=1)
        self.assertEqual(done.stderr.count("error:"), 3)
        self.tool("link", "-c", files[0], "-o", files[0])
        self.assertIn(".extern .func f()", (self.folder / files[0]).read_text())
        self.tool("link", files[1], "-o", "/dev/full", status=2)

    def test_only_what_named_kernels_reach_is_kept(self):
        files = self.files(
            ".extern .func f; .extern .func absent; .entry j { call absent; }" + CALLS_F,
            ".global .u32 spare; .visible .func f {} .visible .func other {}",
        )
        text = self.tool("link", "--kernel", "k", *files).stdout
        self.assertNotRegex(text, "spare|other|absent")
        self.assertIn("nothing", self.tool("link", "-k", "nothing", *files, status=1).stderr)

    def test_an_index_must_count_the_same_elements(self):
        indexing = ".extern .global .u32 g[2]; .entry k { st.global.u32 g[1], 1; }"
        files = self.files(indexing, ".visible .global .b8 g[8];")
        self.assertIn("indexed", self.tool("link", *files, status=1).stderr)

    @unittest.skipUnless(NVCC, "there is no nvcc")
    def test_built_and_compiled_functions_call_each_other(self):
        source = Path(__file__).parent / "interop.cu"
        self.write("built.ptx", self.command(BUILD / "tests/link/interop").stdout)
        for debug in "-lineinfo", "-G":
            self.command(NVCC, "-rdc=true", "-ptx", "-arch=sm_80", debug, source, "-o", "cuda.ptx")
            for files in itertools.permutations(["built.ptx", "cuda.ptx"]):
                self.assertEqual(self.results(files, 4), [39997 - 2**16, 2481, 254 + 7481, 11])
        for file in files if PTXAS and NVLINK else []:
            self.command(PTXAS, "-c", "-arch=sm_80", file, "-o", f"{file}.cubin")
        if PTXAS and NVLINK:
            self.command(NVLINK, "-arch=sm_80", *(f"{f}.cubin" for f in files), "-o", "all.cubin")


main()
