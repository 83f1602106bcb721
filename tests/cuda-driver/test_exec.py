"""`ptxtool exec`, and that the stand-in's own declarations are those of cuda.h."""

import json
import os
import shlex

from scripts import BUILD, EXAMPLE, PTXTOOL, ROOT, ToolTest, main

# A client of the driver API.
RACE = [PTXTOOL, "run", "--gpu", ROOT / "examples/demo/racy.ptx", "seq:u32:64"]


class Exec(ToolTest):
    def test_it_exits_as_the_command_does(self):
        self.tool("exec", "--", "sh", "-c", "exit 7", status=7)
        self.tool("exec", "--", "sh", "-c", "kill -TERM $$", status=(143, -15))
        self.assertIn("absent", self.tool("exec", "--", "./absent", status=127).stderr)

    def test_a_signal_that_is_ignored_stays_so(self):
        script = 'trap "" HUP; exec "$0" exec -- sh -c \'kill -HUP $$; exit 7\''
        self.command("sh", "-c", script, PTXTOOL, status=7)

    def test_findings_fail_a_command_that_succeeds(self):
        twice = ["sh", "-c", '"$@" && "$@"', "sh", *RACE]
        done = self.tool("exec", "--report", "report", "--", *twice, status=1)
        self.assertIn("[data-race]", done.stderr)
        reports = map(json.loads, (self.folder / "report").read_text().splitlines())
        self.assertEqual([each["diagnostics"][0]["code"] for each in reports], ["data-race"] * 2)

    def test_checks_can_be_turned_off(self):
        for options in (
            ["--no-check"],
            ["--disable", "data-race", "--disable", "uninitialized-memory"],
        ):
            self.assertEqual(self.tool("exec", *options, "--", *RACE).stderr, "")

    def test_it_is_the_gpu_that_is_asked_for(self):
        done = self.tool("exec", "--arch", "sm_86", "--", PTXTOOL, "load", EXAMPLE)
        self.assertIn("libptx CPU device (sm_86", done.stdout)

    def test_cuda_h_gives_the_same_machine_code(self):
        if "CUDA_INCLUDE" not in os.environ:
            self.skipTest("there is no cuda.h of CUDA 13; set -Dtoolkit")
        command = [*shlex.split(os.environ["PTX_CC"]), "-O1", "-c", "-w", "-D_DEFAULT_SOURCE"]
        command += [f"-I{ROOT}/include", f"-I{BUILD}/include", f"-I{os.environ['CUDA_INCLUDE']}"]
        for source in (ROOT / "tools/cuda-driver").glob("*.c"):
            with self.subTest(source.name):
                listings = []
                for flags in [], ["-DWITH_CUDA_H"]:
                    self.command(*command, *flags, source, "-o", "part.o")
                    listings.append(self.command("objdump", "-s", "part.o").stdout)
                self.assertTrue(listings[0] == listings[1])


main()
