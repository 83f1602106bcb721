"""On a real GPU: runs every example, and loads the valid modules in the folder PTX_CORPUS."""

import os
import re
from pathlib import Path

from scripts import BUILD, EXAMPLE, ToolTest, main, run

EXAMPLES = ["saxpy", "exprc", "directive_scan", "calls", "tiled_gemm", "hopper_gemm", "instrument"]


class Gpu(ToolTest):
    def setUp(self):
        super().setUp()
        (report,) = self.json("load", EXAMPLE, status=(0, 3))
        if not report["ok"]:
            self.skipTest(report["diagnostics"][0]["message"])
        self.device = report["device"]
        self.assertNotEqual(self.device["name"], "libptx CPU device", "it hides the real driver")

    def test_examples_agree_with_the_host(self):
        for name in EXAMPLES:
            with self.subTest(name):
                if name == "hopper_gemm" and self.device["arch"] != "sm_90":
                    self.skipTest("hopper_gemm needs sm_90")
                done = run(BUILD / "examples" / name, "--run")
                self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
                # An example falls back to the CPU device, and says so.
                self.assertIn(f"on the {self.device['name']} match", done.stdout)

    def test_valid_modules_load(self):
        if "PTX_CORPUS" not in os.environ:
            self.skipTest("PTX_CORPUS is not set")
        files = sorted(Path(os.environ["PTX_CORPUS"]).rglob("*.ptx"))
        limits = ["--arch", self.device["arch"], "--max-version", self.device["max_version"]]
        valid = [r["file"] for r in self.json("check", *limits, *files, status=(0, 1)) if r["ok"]]
        # These are OpenCL's. ptxas takes them, but an H100's driver refused the module with some.
        valid = [f for f in valid if not re.search(rb"\.ptr\s*\.shared", Path(f).read_bytes())]
        self.assertTrue(valid)
        reports = self.json("load", *valid, status=(0, 1))
        self.assertEqual([report for report in reports if not report["ok"]], [])


main()
