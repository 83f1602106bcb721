"""NVIDIA's own libraries on a machine with no GPU: the real driver, and the toolkit's stub."""

import os
from pathlib import Path

from scripts import EXAMPLE, ToolTest, main


class RealDriver(ToolTest):
    def code_from(self, variable, **environment):
        path = os.environ.get(variable, "")
        if not Path(path).is_file():
            self.skipTest(f"{variable} names no library")
        # The driver keeps what it allocates until the process ends.
        environment["ASAN_OPTIONS"] = "detect_leaks=0:protect_shadow_gap=0"
        (report,) = self.json("load", "--driver", path, EXAMPLE, status=3, env=environment)
        (diagnostic,) = report["diagnostics"]
        return diagnostic["code"]

    def test_the_driver_with_no_device(self):
        self.assertEqual(self.code_from("CUDA_DRIVER", CUDA_VISIBLE_DEVICES=""), "no-device")

    def test_the_stub(self):
        self.assertEqual(self.code_from("CUDA_STUB"), "stub-driver")


main()
