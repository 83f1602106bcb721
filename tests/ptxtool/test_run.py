"""`ptxtool run`. What a run finds is tested in tests/cases/runs."""

import signal
import struct
import subprocess

from scripts import EXAMPLE, HEADER, PTXTOOL, ROOT, RUNNER, ToolTest, main

SCALE = ["run", EXAMPLE, "--block", "4"]
STRIDED = (
    HEADER
    + """.file 1 "user.cu"
.entry k(.param .u64 data) .reqntid 32 {
    .reg .b32 t, a; .reg .b64 g; .reg .pred p; .shared .b32 s[1024];
    ld.param.u64 g, [data]; mov.u32 t, %tid.x; mov.u32 a, s; mad.lo.u32 a, t, 128, a;
    st.shared.u32 [a], t;
    mad.wide.u32 g, t, 32, g;
    .loc 1 12 3
    st.global.u32 [g], t;
}"""
)


def npy(code, shape, data, fortran=False):
    header = f"{{'descr': '{code}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data


class Run(ToolTest):
    def scaled(self, buffer, *options):
        (report,) = self.json(*SCALE, "--print", "data", *options, buffer, "2", "4")
        return report["buffers"][0]["values"]

    def save(self, name, *values):
        (self.folder / name).write_bytes(npy("<f4", (4,), struct.pack("<4f", *values)))

    def test_each_kind_of_buffer(self):
        self.save("in.npy", 1, 2, 3, 4)
        (self.folder / "in.raw").write_bytes(struct.pack("<4f", 1, 2, 3, 4))
        for buffer in "in.npy", "raw:f32:in.raw", "list:f32:1,2,3,4":
            self.assertEqual(self.scaled(buffer), [2, 4, 6, 8])
        self.assertEqual(self.scaled("seq:f32:2x2"), [0, 2, 4, 6])
        self.assertEqual(self.scaled("zeros:f32:4"), [0] * 4)
        self.assertEqual(self.scaled("fill:f32:4:-0.25"), [-0.5] * 4)
        self.assertEqual(self.scaled("random:f32:4:7"), self.scaled("random:f32:4:7"))
        self.assertNotEqual(self.scaled("random:f32:4:7"), self.scaled("random:f32:4:8"))

    def test_results_are_saved_and_compared(self):
        self.scaled("seq:f32:4", "--save", "data=out.npy")
        self.assertEqual(self.scaled("out.npy"), [0, 4, 8, 12])
        self.save("near.npy", 0, 2, 4, 6.01)
        command = [*SCALE, "--expect", "data=near.npy", "seq:f32:4", "2", "4"]
        done = self.tool(*command, status=1)
        self.assertIn("6.01", done.stdout + done.stderr)
        self.tool(*command, "--rtol", "0.01")

    def test_arguments_are_held_to_the_signature(self):
        (self.folder / "short.npy").write_bytes(npy("<f4", (4,), b"abc"))
        for arguments, words in [
            (["seq:f32:4", "2"], "takes 3 arguments"),
            (["seq:f32:4", "2", "1.5"], "1.5"),
            (["seq:f32:4", "2", "4294967296"], "4294967296"),
            (["seq:f32:4", "seq:f32:4", "4"], "factor"),
            (["seq:f33:4", "2", "4"], "type"),
            (["absent.npy", "2", "4"], "absent.npy"),
            (["short.npy", "2", "4"], "short.npy"),
        ]:
            with self.subTest(arguments):
                self.assertIn(words, self.tool(*SCALE, *arguments, status=2).stderr)

    def test_a_finding_has_the_users_line_in_every_format(self):
        command = ["run", self.write("k.ptx", STRIDED), "zeros:u32:8"]
        self.assertIn("user.cu:12", self.tool(*command, status=1).stderr)
        (report,) = self.json(*command, status=1)
        self.assertEqual(report["diagnostics"][0]["source"]["line"], 12)
        self.assertIn('"out-of-bounds"', self.tool(*command, "--format=sarif", status=1).stdout)

    def test_the_profile_counts_conflicts_and_sectors(self):
        (report,) = self.json("run", self.write("k.ptx", STRIDED), "zeros:u32:256", "--profile")
        lines = {each["line"]: each for each in report["profile"]}
        self.assertEqual((lines[8]["bank_conflicts"], lines[11]["sectors"]), (31, 32))

    def test_the_trace_shows_one_threads_values(self):
        done = self.tool(*SCALE, "--trace", "3", "seq:f32:4", "2.5", "4")
        self.assertRegex(done.stdout, r"mul.*7\.5")

    def test_ctrl_c_says_where_it_was(self):
        if PTXTOOL.suffix == ".exe":
            self.skipTest("Wine gives Ctrl-C only to a program that has a console")
        endless = HEADER + ".entry k { .reg .b32 i; mov.u32 i, 0;\nl: add.u32 i, i, 1; bra l; }"
        command = [
            *RUNNER,
            PTXTOOL,
            "run",
            "--block=32",
            f"--max-instructions={2**60}",
            "--trace=0",
        ]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen([*command, self.write("k.ptx", endless)], **pipes) as child:
            child.stdout.readline()  # The launch has begun.
            child.send_signal(signal.SIGINT)
            self.assertRegex(child.communicate()[1], r"k.ptx:5:.*\[interrupted\]")
        self.assertEqual(child.returncode, 130)

    def test_the_manual_lists_what_does_not_run(self):
        self.command("python3", "-B", ROOT / "src/isa/generate.py", "unsupported.md")
        pages = self.folder / "unsupported.md", ROOT / "docs/unsupported.md"
        self.assertEqual(pages[0].read_text(), pages[1].read_text())


main()
