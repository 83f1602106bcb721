"""Conversions of narrow floats, against the CUDA toolkit's host functions."""

import os
import shlex
from pathlib import Path

from scripts import BUILD, ROOT, ToolTest, main

HERE = Path(__file__).parent


class Toolkit(ToolTest):
    def test_conversions(self):
        include = Path(os.environ.get("CUDA_INCLUDE", "none"))
        if not (include / "cuda_fp4.h").exists():
            self.skipTest("there is no toolkit with cuda_fp4.h; set -Dtoolkit")
        includes = [f"-I{ROOT}/include", f"-I{BUILD}/include"]
        self.command(*shlex.split(os.environ["PTX_CC"]), "-c", *includes, HERE / "sweep.c")
        source = HERE / "toolkit_conversions.cpp"
        program = self.compile(source, "-isystem", include, "sweep.o", compiler="c++")
        self.assertEqual(self.command(program).stdout.count("agrees"), 16)


main()
