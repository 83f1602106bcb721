"""What the tests that run programs share. meson passes the paths in the environment."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("PTX_BUILD", ROOT / "build")).resolve()
RUNNER = shlex.split(os.environ.get("PTX_RUNNER", ""))  # Runs the programs of a cross build.
PTXTOOL = BUILD / os.environ.get("PTX_TOOL", "tools/ptxtool/ptxtool")
PTXAS = shutil.which(os.environ.get("PTXAS", "ptxas"))
NVLINK, NVCC = (
    shutil.which(name, path=Path(PTXAS or ".").parent) or shutil.which(name)
    for name in ("nvlink", "nvcc")
)
EXAMPLE = ROOT / "examples/demo/scale.ptx"
FAULTY = ROOT / "examples/demo/faulty.ptx"
HEADER = ".version 8.0\n.target sm_80\n.address_size 64\n"
STRICT = ["-Wall", "-Wextra", "-Werror"]
SKIPPED = 77  # To meson.


def run(*command, env=None, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run(
        [str(word) for word in command],
        env={**os.environ, **(env or {})},
        encoding="utf-8",
        errors="surrogateescape",
        **options,
    )


class ToolTest(unittest.TestCase):
    """A test with an empty folder of its own, in which its commands run."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, text):
        path = self.folder / name
        path.write_bytes(text.encode("utf-8", "surrogateescape"))
        return path

    def command(self, *command, status=0, **options):
        done = run(*command, cwd=self.folder, **options)
        allowed = status if isinstance(status, tuple) else (status,)
        self.assertIn(done.returncode, allowed, f"{command}\n{done.stdout}\n{done.stderr}")
        return done

    def tool(self, *arguments, **options):
        return self.command(*RUNNER, PTXTOOL, *arguments, **options)

    def json(self, verb, *arguments, **options):
        output = self.tool(verb, "--format", "json", *arguments, **options).stdout
        return [json.loads(line) for line in output.encode().splitlines()]

    def compile(self, source, *flags, compiler=None):
        """Builds a program against the library of this build, and returns its path."""
        program = self.folder / "program"
        self.command(
            *shlex.split(compiler or os.environ["PTX_CC"]),
            *STRICT,
            f"-I{ROOT}/include",
            f"-I{BUILD}/include",
            *flags,
            source,
            "-o",
            program,
            *shlex.split(os.environ["PTX_LINK"]),
        )
        return program


def main():
    """Runs the script's tests, and counts as skipped if all of them were."""
    result = unittest.main(exit=False, verbosity=2).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(SKIPPED if len(result.skipped) >= result.testsRun else 0)
